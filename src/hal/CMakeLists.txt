aclprof_module(hal NEUTRAL aclprof_collector aclprof_analysis)
add_subdirectory(ascend)
