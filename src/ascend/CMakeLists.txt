aclprof_module(ascend aclprof_records)
add_subdirectory(join)
add_subdirectory(directory)
