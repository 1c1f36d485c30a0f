aclprof_module(hal aclprof_capture aclprof_collector ${CMAKE_DL_LIBS} FOLDERS ascend)
