aclprof_module(ascend_backend aclprof_hal aclprof_join ${CMAKE_DL_LIBS})
