# A driver and CANN that replay a real capture. LD_LIBRARY_PATH chooses them: tests/replay in the
# build has their sonames, which are empty libraries that depend on the one with all the symbols.
add_library(replay_stack SHARED recording.cc stack.cc)
target_include_directories(replay_stack PUBLIC ..)
target_link_libraries(replay_stack PUBLIC Threads::Threads)
set_target_properties(replay_stack PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(replay_subscriber subscriber.c)
target_link_libraries(replay_subscriber PRIVATE aclprof replay_stack)
set_target_properties(replay_subscriber PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/tests)

file(CONFIGURE OUTPUT empty.c CONTENT "")
foreach(name ascend_hal profapi runtime)
  add_library(replay_${name} SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  target_link_libraries(replay_${name} PRIVATE replay_stack)
  target_link_options(replay_${name} PRIVATE LINKER:--no-as-needed)
  set_target_properties(replay_${name} PROPERTIES OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(replay_subscriber replay_${name})
endforeach()
