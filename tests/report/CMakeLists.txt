aclprof_test(report_test aclprof_report)

# The program that the Python tests profile.
add_executable(report_serve serve.c)
target_include_directories(report_serve PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(report_serve PRIVATE aclprof aclsim Threads::Threads)
set_target_properties(report_serve PROPERTIES OUTPUT_NAME serve
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
