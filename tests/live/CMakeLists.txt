aclprof_test(live_test aclprof aclsim aclprof_join aclprof_capture)
add_subdirectory(programs)
