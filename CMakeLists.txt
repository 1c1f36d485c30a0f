cmake_minimum_required(VERSION 3.25)
project(aclprof VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "An embeddable profiling runtime with the C ABI of Ascend's acl_prof.h")

option(ACLPROF_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(ACLPROF_BUILD_TESTS "Build the tests" OFF)
option(ACLPROF_BUILD_BENCHMARKS "Build the benchmarks" OFF)
set(ACLPROF_SANITIZE "" CACHE STRING "Sanitizers to build with, as given to -fsanitize=")

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Module.cmake)

# In dependency order: a module uses only those before it.
foreach(module base format analysis hal collector subscribe live runtime export report cli sim)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${module}/CMakeLists.txt)
    add_subdirectory(src/${module})
  endif()
endforeach()
add_subdirectory(bindings)
include(cmake/Install.cmake)

if(ACLPROF_BUILD_EXAMPLES AND EXISTS ${PROJECT_SOURCE_DIR}/examples/CMakeLists.txt)
  add_subdirectory(examples)
endif()
if(ACLPROF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ACLPROF_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
