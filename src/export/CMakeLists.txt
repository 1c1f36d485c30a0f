find_package(Protobuf REQUIRED)
find_package(SQLite3 REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)

protobuf_generate_cpp(proto_source proto_header timeline/perfetto_trace.proto scopes/pprof.proto)
add_library(aclprof_export_protos STATIC ${proto_source})
target_include_directories(aclprof_export_protos SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(aclprof_export_protos PUBLIC protobuf::libprotobuf-lite)

file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *)
list(FILTER folders EXCLUDE REGEX "^prof$|[.]")
aclprof_module(export NEUTRAL aclprof_input FOLDERS ${folders})
target_link_libraries(aclprof_export PRIVATE aclprof_export_protos SQLite::SQLite3 PkgConfig::dw
                      ${CSV_LIBRARY})
add_subdirectory(prof)
