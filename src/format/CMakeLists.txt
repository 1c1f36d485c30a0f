aclprof_module(format aclprof_base)
add_subdirectory(capture)
add_subdirectory(vendor)
