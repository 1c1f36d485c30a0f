add_executable(mspti_client mspti_client.c)
target_link_libraries(mspti_client PRIVATE aclprof_mspti aclsim Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(mspti_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(cpp_tests mspti_client)
# This much also runs under the sanitizers. test_mspti.py checks what it prints.
add_test(NAME MsptiClient.Runs COMMAND mspti_client)
