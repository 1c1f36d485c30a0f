aclprof_test(sim_test aclsim)
