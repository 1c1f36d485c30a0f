add_executable(aclprof_soak soak.cc)
target_link_libraries(aclprof_soak PRIVATE aclprof aclsim aclprof_base)
target_compile_definitions(aclprof_soak PRIVATE MODEL="${PROJECT_SOURCE_DIR}/examples/models/resnet50.pbtxt")
set_target_properties(aclprof_soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
if(NOT ACLPROF_SANITIZE) # Their own memory would be most of it.
  add_test(NAME Soak.ShortForm COMMAND aclprof_soak 6000000)
  set_tests_properties(Soak.ShortForm PROPERTIES TIMEOUT 600)
endif()
