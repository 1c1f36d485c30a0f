aclprof_test(reliability_test aclprof aclsim aclprof_join aclprof_capture aclprof_control_socket
             ${CMAKE_DL_LIBS})

add_executable(dlopen_host dlopen_host.c)
target_link_libraries(dlopen_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(dlopen_host PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(dlopen_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(reliability_test dlopen_host)
