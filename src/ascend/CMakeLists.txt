aclprof_module(ascend aclprof_records FOLDERS samples)
add_subdirectory(join)
add_subdirectory(directory)
