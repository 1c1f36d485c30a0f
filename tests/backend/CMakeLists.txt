# The runtime, linked with a toy backend in place of Ascend's.
add_executable(toy_program toy_backend.cc toy_program.cc)
target_include_directories(toy_program PRIVATE ..)
target_compile_definitions(toy_program PRIVATE ACLPROF_NEUTRAL)
target_compile_options(toy_program PRIVATE -Og)
target_link_libraries(toy_program PRIVATE aclprof_entry_points)
set_target_properties(toy_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
