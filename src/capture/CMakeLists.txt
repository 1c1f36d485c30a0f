aclprof_module(capture aclprof_ascend PkgConfig::zstd)
target_include_directories(aclprof_capture SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR})
target_compile_definitions(aclprof_capture PUBLIC XXH_INLINE_ALL)
