# Apart from the rest of base, so that libaclprof.so does not need libcsv.
find_library(CSV_LIBRARY csv REQUIRED)
aclprof_module(csv aclprof_base)
target_link_libraries(aclprof_csv PRIVATE ${CSV_LIBRARY})
