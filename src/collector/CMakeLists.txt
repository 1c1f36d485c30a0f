aclprof_module(collector NEUTRAL aclprof_capture FOLDERS threads)
