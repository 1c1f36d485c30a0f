find_package(benchmark REQUIRED)

function(aclprof_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} floor.cc ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE aclprof_base benchmark::benchmark_main ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
endfunction()

aclprof_benchmark(aclprof_benchmark SOURCES stamps.cc devices.cc LIBRARIES aclprof aclsim)

pkg_check_modules(lttng QUIET IMPORTED_TARGET lttng-ust)
if(lttng_FOUND)
  aclprof_benchmark(lttng_benchmark SOURCES peers/lttng.cc LIBRARIES PkgConfig::lttng)
endif()

find_package(Tracy QUIET)
if(Tracy_FOUND)
  aclprof_benchmark(tracy_benchmark SOURCES peers/tracy.cc LIBRARIES Tracy::TracyClient aclprof)
endif()

add_executable(launch_loop launch_loop.cc)
target_link_libraries(launch_loop PRIVATE aclprof_base aclprof aclsim)
set_target_properties(launch_loop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
