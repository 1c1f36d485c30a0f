# The test compiles this against the vendor's header. Here it is built against ours.
add_executable(baseline_client baseline_client.c)
target_include_directories(baseline_client PRIVATE ${PROJECT_SOURCE_DIR}/include/acl)
target_link_libraries(baseline_client PRIVATE aclprof aclsim)
set_target_properties(baseline_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
