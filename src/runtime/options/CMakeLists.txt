aclprof_module(options aclprof_collector)
target_include_directories(aclprof_options PUBLIC ${PROJECT_SOURCE_DIR}/include)
