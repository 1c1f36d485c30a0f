find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(aclprof_cli ${sources})
set_target_properties(aclprof_cli PROPERTIES OUTPUT_NAME aclprof)
target_compile_definitions(aclprof_cli PRIVATE ACLPROF_VERSION="${PROJECT_VERSION}")
target_link_libraries(aclprof_cli PRIVATE aclprof_report aclprof_prof_export aclprof_options aclprof_control_socket aclprof_ascend_backend
                      CLI11::CLI11)
# Nothing here is hot, and this halves its time to build.
target_compile_options(aclprof_cli PRIVATE $<$<CONFIG:Release>:-Os>)
# Optimising CLI11 takes longer than all its runs ever will.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)
