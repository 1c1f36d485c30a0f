# The simulator behind the sonames of CANN's libraries. Each of the folders 9, 8.5 and missing_symbol
# under tests/standins in the build is a whole installation, chosen with LD_LIBRARY_PATH. Programs
# link standin_ascendcl, and perhaps standin_hccl; the target `standins` builds everything.
set(root ${PROJECT_BINARY_DIR}/tests/standins)
file(MAKE_DIRECTORY ${root}/8.5 ${root}/missing_symbol)
add_custom_target(standins)

# standin(<target> <folder> <soname> [<dependency>...])
function(standin target folder name)
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include/sim)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:--no-as-needed)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${root}/${folder})
  add_dependencies(standins ${target})
endfunction()

standin(standin_core . standin_core aclsim_core)
standin(standin_hal 9 ascend_hal aclsim_driver standin_core)
standin(standin_profapi 9 profapi aclsim_profapi aclsim_profapi_9 standin_core)
standin(standin_runtime 9 runtime aclsim_runtime standin_core standin_hal standin_profapi)
standin(standin_msprofiler 9 msprofiler standin_profapi)
standin(standin_ascendcl 9 ascendcl aclsim_ascendcl standin_core standin_runtime standin_msprofiler)
standin(standin_hccl 9 hccl standin_ascendcl aclprof_base ${CMAKE_DL_LIBS})
standin(standin_mspti 9 mspti standin_profapi)
standin(standin_torch_npu 9 torch_npu ${CMAKE_DL_LIBS})
standin(standin_profapi_85 8.5 profapi aclsim_profapi standin_core aclprof_base)
standin(standin_hal_without_poll missing_symbol ascend_hal aclsim_driver standin_core)

target_sources(standin_msprofiler PRIVATE msprofiler.c)
target_sources(standin_mspti PRIVATE mspti.c)
target_sources(standin_torch_npu PRIVATE torch_npu.c)
target_sources(standin_hccl PRIVATE hccl.cc)
target_sources(standin_profapi_85 PRIVATE profapi_85.cc)
target_link_options(standin_hal_without_poll PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/without_poll.map)

# The rest of each installation is that of 9.
set(links 8.5/ascend_hal missing_symbol/profapi)
foreach(name runtime msprofiler ascendcl hccl mspti torch_npu)
  list(APPEND links 8.5/${name} missing_symbol/${name})
endforeach()
foreach(link ${links})
  cmake_path(GET link PARENT_PATH folder)
  cmake_path(GET link FILENAME name)
  file(CREATE_LINK ../9/lib${name}.so ${root}/${folder}/lib${name}.so SYMBOLIC)
endforeach()
