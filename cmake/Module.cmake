# aclprof_module(<name> [NEUTRAL] [<dependency>...] [FOLDERS <subfolder>...])
# Builds the sources of the current folder as the internal library aclprof_<name>. A NEUTRAL one
# knows no vendor: it does not compile if it includes Ascend's layouts, directly or not.
function(aclprof_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module NEUTRAL "" FOLDERS)
  list(TRANSFORM module_FOLDERS APPEND /*.cc)
  file(GLOB sources CONFIGURE_DEPENDS *.cc ${module_FOLDERS})
  add_library(aclprof_${name} STATIC ${sources})
  target_include_directories(aclprof_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(aclprof_${name} PUBLIC ${module_UNPARSED_ARGUMENTS})
  # GCC's generic tuning clears and copies a Task with `rep`, which takes longer to start than the
  # C library takes to finish. This tuning calls the library, and uses no other instructions.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(aclprof_${name} PRIVATE -mtune=znver2)
  endif()
  if(module_NEUTRAL)
    target_compile_definitions(aclprof_${name} PRIVATE ACLPROF_NEUTRAL)
  endif()
endfunction()
