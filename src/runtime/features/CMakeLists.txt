aclprof_module(features NEUTRAL aclprof_engine aclprof_control_socket
               FOLDERS call_stacks capture control counters flight mspti statistics subscriptions)
target_link_libraries(aclprof_features PRIVATE ${HTTP_PARSER_LIBRARY})
target_include_directories(aclprof_features SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})

# Apart, because the command links it without the rest.
add_subdirectory(control/socket)
