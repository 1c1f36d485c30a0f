add_subdirectory(libs)
aclprof_test(standins_test ${CMAKE_DL_LIBS})
target_include_directories(standins_test PRIVATE ${PROJECT_SOURCE_DIR}/include/sim)
add_dependencies(standins_test standins)
