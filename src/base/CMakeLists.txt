aclprof_module(base absl::status absl::statusor absl::strings absl::str_format absl::time
               absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::cleanup absl::function_ref
               Threads::Threads ${CMAKE_DL_LIBS})
if(ACLPROF_BUILD_TOOLS)
  add_subdirectory(csv)
endif()
target_include_directories(aclprof_base SYSTEM PUBLIC ${XXHASH_INCLUDE_DIR})
target_compile_definitions(aclprof_base PUBLIC XXH_INLINE_ALL)
