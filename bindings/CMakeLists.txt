# The C++ header comes with the library.
target_include_directories(aclprof INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/cpp>)

# It is only ever preloaded, and brings libaclprof.so with it.
add_library(aclprof_dlsym MODULE dlsym/dlsym.c)
target_compile_options(aclprof_dlsym PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
target_link_libraries(aclprof_dlsym PRIVATE aclprof ${CMAKE_DL_LIBS})
target_link_options(aclprof_dlsym PRIVATE LINKER:--no-as-needed)

# `aclprof run` preloads this through the link libaclprof_mstx.so. torch_npu looks for a real path
# that ends in libmspti.so, while mspti must not find that name in the text of LD_PRELOAD.
add_library(aclprof_mstx MODULE mstx_gate/mstx_gate.c)
target_compile_options(aclprof_mstx PRIVATE -fno-sanitize=all)
target_link_libraries(aclprof_mstx PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(aclprof_mstx PROPERTIES OUTPUT_NAME aclprof_not_libmspti)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK libaclprof_not_libmspti.so ${PROJECT_BINARY_DIR}/lib/libaclprof_mstx.so SYMBOLIC)

# lib/aclprof holds what would shadow the vendor's or Python's own files, and so is used only when
# `aclprof run` or `aclprof stand-in` puts it on a path.
set(opt_in ${PROJECT_BINARY_DIR}/lib/aclprof)

add_library(aclprof_mspti SHARED mspti/mspti.c)
target_include_directories(aclprof_mspti PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(aclprof_mspti PRIVATE aclprof ${CMAKE_DL_LIBS})
set_target_properties(aclprof_mspti PROPERTIES OUTPUT_NAME mspti LIBRARY_OUTPUT_DIRECTORY ${opt_in})

configure_file(msprof/msprof ${opt_in}/tools/profiler/bin/msprof COPYONLY)
# torch_npu only checks that this exists.
file(CONFIGURE OUTPUT ${opt_in}/tools/profiler/profiler_tool/analysis/msprof/msprof.py CONTENT "")

file(GLOB hooks CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python
     python/aclprof_hooks/*.py python/aclprof_hooks/*.cc python/aclprof_hooks/py.typed
     python/startup/*.py)
foreach(file ${hooks})
  configure_file(python/${file} ${opt_in}/python/${file} COPYONLY)
endforeach()
# By these vLLM finds its plug-in, even if the Python package is not installed.
set(metadata ${opt_in}/python/aclprof_hooks-${PROJECT_VERSION}.dist-info)
file(CONFIGURE OUTPUT ${metadata}/METADATA
     CONTENT "Metadata-Version: 2.1\nName: aclprof-hooks\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT ${metadata}/entry_points.txt
     CONTENT "[vllm.general_plugins]\naclprof = aclprof_hooks.vllm:register\n")

# A sanitizer's runtime cannot be loaded into Python.
if(SKBUILD OR (ACLPROF_BUILD_TESTS AND NOT ACLPROF_SANITIZE AND NOT CMAKE_CROSSCOMPILING))
  add_subdirectory(python)
endif()
