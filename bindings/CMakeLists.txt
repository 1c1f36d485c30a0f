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

# A sanitizer's runtime cannot be loaded into Python.
if(SKBUILD OR (ACLPROF_BUILD_TESTS AND NOT ACLPROF_SANITIZE AND NOT CMAKE_CROSSCOMPILING))
  add_subdirectory(python)
endif()
