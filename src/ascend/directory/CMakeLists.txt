find_path(RAPIDJSON_INCLUDE_DIR rapidjson/document.h REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8cpp/utf8.h REQUIRED)
aclprof_module(directory aclprof_ascend)
target_include_directories(aclprof_directory SYSTEM PUBLIC ${RAPIDJSON_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR})
