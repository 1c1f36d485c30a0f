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
  if(module_NEUTRAL)
    target_compile_definitions(aclprof_${name} PRIVATE ACLPROF_NEUTRAL)
  endif()
endfunction()
