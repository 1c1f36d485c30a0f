find_package(SQLite3 REQUIRED)

aclprof_module(input aclprof_analysis aclprof_capture aclprof_vendor)
target_link_libraries(aclprof_input PRIVATE aclprof_csv SQLite::SQLite3)
