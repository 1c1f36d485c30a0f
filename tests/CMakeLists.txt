find_package(GTest REQUIRED)
include(GoogleTest)

add_library(aclprof_test_support INTERFACE)
target_include_directories(aclprof_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(aclprof_test_support INTERFACE
                           ACLPROF_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           ACLPROF_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(aclprof_test_support INTERFACE aclprof_base GTest::gmock GTest::gtest_main)

add_custom_target(cpp_tests)

# aclprof_test(<name> [<dependency>...] [PROPERTIES <property> <value>...])
# Builds the sources of the current folder as one program. Each test runs in a process of its own.
function(aclprof_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" PROPERTIES)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE aclprof_test_support ${test_UNPARSED_ARGUMENTS})
  # Always one unit: GoogleTest is most of the cost of a test file, so pay it once.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${name} PRIVATE -Og)
  add_dependencies(cpp_tests ${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 120 ${test_PROPERTIES})
endfunction()

set(ACLPROF_TEST_FOLDERS * CACHE STRING "The folders of tests to build")
list(TRANSFORM ACLPROF_TEST_FOLDERS APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
file(GLOB folders CONFIGURE_DEPENDS ${patterns})
foreach(folder ${folders})
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
