# For the tests in this folder and in cli, which pytest runs.
add_executable(profile_model profile_model.c)
target_link_libraries(profile_model PRIVATE aclprof aclsim Threads::Threads)
set_target_properties(profile_model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
