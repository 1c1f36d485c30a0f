aclprof_module(ascend_backend aclprof_hal aclprof_join ${CMAKE_DL_LIBS})
target_sources(aclprof_ascend_backend PRIVATE ../device_plan.cc)
