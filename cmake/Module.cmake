# aclprof_module(<name> [<dependency>...])
# Builds the sources of the current folder as the internal library aclprof_<name>.
function(aclprof_module name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_library(aclprof_${name} STATIC ${sources})
  target_include_directories(aclprof_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(aclprof_${name} PUBLIC ${ARGN})
endfunction()
