# A user's project: it finds an installed aclprof, or fetches it from -DACLPROF_URL=.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(ACLPROF_URL)
  include(FetchContent)
  FetchContent_Declare(aclprof GIT_REPOSITORY ${ACLPROF_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(aclprof)
  get_directory_property(options COMPILE_OPTIONS)
  if(options OR CMAKE_CXX_STANDARD OR CMAKE_RUNTIME_OUTPUT_DIRECTORY OR TARGET runtime_test)
    message(FATAL_ERROR "aclprof changed this project's settings, or added its tests")
  endif()
else()
  find_package(aclprof 1.0 REQUIRED)
endif()

add_executable(timings timings.c)
target_link_libraries(timings PRIVATE aclprof::aclprof aclprof::sim)
