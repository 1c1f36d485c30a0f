# For the tests in this folder, which pytest runs.
add_executable(capture_ranks capture_ranks.c)
target_link_libraries(capture_ranks PRIVATE aclprof aclsim Threads::Threads)
set_target_properties(capture_ranks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
