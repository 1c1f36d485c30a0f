# What the Python tests run.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(live_unaware unaware.c)
target_link_libraries(live_unaware PRIVATE aclsim)

add_executable(live_server server.c)
target_link_libraries(live_server PRIVATE aclprof aclsim)
target_compile_options(live_server PRIVATE -g -O0)

add_executable(live_main_exits main_exits.c)
target_link_libraries(live_main_exits PRIVATE aclprof Threads::Threads)

add_library(live_thrower MODULE thrower.cc)
target_link_libraries(live_thrower PRIVATE ${CMAKE_DL_LIBS})
