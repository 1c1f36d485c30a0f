aclprof_module(records NEUTRAL aclprof_base)
