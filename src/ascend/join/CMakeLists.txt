aclprof_module(join aclprof_ascend aclprof_analysis FOLDERS collectives device host)
