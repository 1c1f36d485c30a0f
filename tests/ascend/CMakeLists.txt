aclprof_test(ascend_test aclprof_ascend_backend)

# The programs that the Python tests here drive.
function(ascend_client name)
  add_executable(${name} client.c)
  target_include_directories(${name} PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE ${ARGN} standin_hccl Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE LINKER:--no-as-needed)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(${name} aclprof aclprof_mstx standins)
endfunction()

ascend_client(ascend_client aclprof standin_ascendcl)
# By its path, or CMake would move it behind the libraries that depend on it.
ascend_client(ascend_client_misordered $<TARGET_FILE:standin_msprofiler> aclprof standin_ascendcl)
ascend_client(ascend_client_late standin_ascendcl)
target_compile_definitions(ascend_client_late PRIVATE LATE ACLPROF_LIBRARY="$<TARGET_FILE:aclprof>")
