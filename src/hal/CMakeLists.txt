aclprof_module(hal aclprof_ascend ${CMAKE_DL_LIBS})
