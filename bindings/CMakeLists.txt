# The C++ header comes with the library.
target_include_directories(aclprof INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/cpp>)

# It is only ever preloaded, and brings libaclprof.so with it.
add_library(aclprof_dlsym MODULE dlsym/dlsym.c)
target_compile_options(aclprof_dlsym PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all)
target_link_libraries(aclprof_dlsym PRIVATE aclprof ${CMAKE_DL_LIBS})
target_link_options(aclprof_dlsym PRIVATE LINKER:--no-as-needed)

# A sanitizer's runtime cannot be loaded into Python.
if(SKBUILD OR (ACLPROF_BUILD_TESTS AND NOT ACLPROF_SANITIZE AND NOT CMAKE_CROSSCOMPILING))
  add_subdirectory(python)
endif()
