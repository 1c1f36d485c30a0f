aclprof_test(counters_test aclprof aclsim)

find_library(PAPI_LIBRARY papi)
if(PAPI_LIBRARY)
  add_executable(papi_client papi_client.c)
  target_link_libraries(papi_client PRIVATE aclsim ${PAPI_LIBRARY})
  set_target_properties(papi_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
