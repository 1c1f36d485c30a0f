# What `cmake --install`, CPack and the wheel get.
if(ACLPROF_BUILD_TOOLS)
  add_library(aclprof::sim ALIAS aclsim)
  add_executable(aclprof::command ALIAS aclprof_cli)
endif()

option(ACLPROF_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
if(NOT ACLPROF_INSTALL)
  if(NOT PROJECT_IS_TOP_LEVEL)
    # The parent builds only what it uses.
    set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
  endif()
  return()
endif()

set_target_properties(aclprof_dlsym PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(aclprof_mspti PROPERTIES INSTALL_RPATH $ORIGIN/..)

function(aclprof_install_opt_in lib)
  install(TARGETS aclprof_mspti LIBRARY DESTINATION ${lib}/aclprof)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/aclprof/python ${PROJECT_BINARY_DIR}/lib/aclprof/tools
          DESTINATION ${lib}/aclprof USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
endfunction()

if(SKBUILD)
  # A wheel cannot hold links, and a second copy of a library could be loaded beside the first.
  set_target_properties(aclprof aclsim PROPERTIES VERSION 1)
  install(TARGETS aclprof aclsim aclprof_dlsym aclprof_cli
          LIBRARY DESTINATION aclprof/lib NAMELINK_SKIP RUNTIME DESTINATION aclprof/bin)
  install(FILES $<TARGET_FILE:aclprof_mstx> DESTINATION aclprof/lib RENAME libaclprof_mstx.so)
  aclprof_install_opt_in(aclprof/lib)
  install(TARGETS aclprof_python LIBRARY DESTINATION aclprof)
  install(DIRECTORY examples/models DESTINATION aclprof)
  return()
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Libraries; `aclprof run` looks for them in ../lib")
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(DIRECTORY include/acl bindings/cpp/acl TYPE INCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

install(TARGETS aclprof EXPORT aclprof INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS aclprof_dlsym aclprof_mstx LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES ${PROJECT_BINARY_DIR}/lib/libaclprof_mstx.so DESTINATION ${CMAKE_INSTALL_LIBDIR})

aclprof_install_opt_in(${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY monitoring DESTINATION ${CMAKE_INSTALL_DATADIR}/aclprof)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/aclprof)
install(EXPORT aclprof NAMESPACE aclprof:: FILE aclprofConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(aclprofConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/aclprofConfigVersion.cmake DESTINATION ${package_dir})

# Paths are relative to the file, so that an installation can be moved.
function(aclprof_pkg_config name description include_dir)
  cmake_path(ABSOLUTE_PATH include_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH include_dir BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR})
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
aclprof_pkg_config(aclprof "${PROJECT_DESCRIPTION}" ${CMAKE_INSTALL_INCLUDEDIR})

if(ACLPROF_BUILD_TOOLS)
  # The simulator's acl/acl.h has a root of its own, so it is found only by those who ask for it.
  set(sim_include_dir ${CMAKE_INSTALL_INCLUDEDIR}/aclsim)
  install(DIRECTORY include/sim/acl DESTINATION ${sim_include_dir})
  install(DIRECTORY examples/models DESTINATION ${CMAKE_INSTALL_DATADIR}/aclprof)
  set_target_properties(aclsim PROPERTIES EXPORT_NAME sim)
  set_target_properties(aclprof_cli PROPERTIES EXPORT_NAME command)
  install(TARGETS aclsim EXPORT aclprof INCLUDES DESTINATION ${sim_include_dir})
  install(TARGETS aclprof_cli EXPORT aclprof)
  aclprof_pkg_config(aclsim "A simulated Ascend NPU, linked in place of CANN" ${sim_include_dir})
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Debian.cmake)
endif()
