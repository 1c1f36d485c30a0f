find_package(Threads REQUIRED)

foreach(example subscribe capture)
  add_executable(example_${example} ${example}.c)
  # aclprof comes first, as it would ahead of CANN.
  target_link_libraries(example_${example} PRIVATE aclprof aclsim Threads::Threads)
  set_target_properties(example_${example} PROPERTIES OUTPUT_NAME ${example}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()
