aclprof_module(hal aclprof_format ${CMAKE_DL_LIBS})
