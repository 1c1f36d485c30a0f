# With that clock, stamps follow a TestClock too.
aclprof_test(live_test aclprof aclsim aclprof_join aclprof_capture
             PROPERTIES ENVIRONMENT ACLPROF_CLOCK=monotonic)
add_subdirectory(programs)
