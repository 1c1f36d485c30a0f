aclprof_test(export_test aclprof_export ${CMAKE_DL_LIBS})
