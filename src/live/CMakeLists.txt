aclprof_module(live aclprof_join aclprof_collector ${CMAKE_DL_LIBS})
target_include_directories(aclprof_live PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(aclprof_live SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
