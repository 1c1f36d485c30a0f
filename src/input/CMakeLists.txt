find_package(SQLite3 REQUIRED)

aclprof_module(input aclprof_join aclprof_capture aclprof_directory FOLDERS torch)
target_link_libraries(aclprof_input PRIVATE aclprof_csv SQLite::SQLite3)
