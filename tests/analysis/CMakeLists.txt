aclprof_test(analysis_test aclprof_join)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/document.h REQUIRED)
target_include_directories(analysis_test SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
