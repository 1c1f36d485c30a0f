# In dependency order: a folder uses only those before it.
add_subdirectory(options)
add_subdirectory(engine)
add_subdirectory(features)

# The C entry points, for whichever backend they are linked with.
file(GLOB sources CONFIGURE_DEPENDS process/*.cc api/*.cc interop/*.cc *.cc)
add_library(aclprof_entry_points OBJECT ${sources})
target_include_directories(aclprof_entry_points SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
target_include_directories(aclprof_entry_points PRIVATE ${PROJECT_SOURCE_DIR}/bindings/cpp)
target_compile_definitions(aclprof_entry_points PRIVATE ACLPROF_NEUTRAL
                           ACLPROF_VERSION="${PROJECT_VERSION}")
target_link_libraries(aclprof_entry_points PUBLIC aclprof_features)
# An entry point that straddles two cache lines can double the cost of a call that does nothing.
target_compile_options(aclprof_entry_points PRIVATE -falign-functions=64)

add_library(aclprof SHARED api/cann/kernel_range_api.cc)
add_library(aclprof::aclprof ALIAS aclprof)
target_include_directories(aclprof PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(aclprof PRIVATE aclprof_entry_points aclprof_ascend_backend)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(aclprof PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1
                      LINK_DEPENDS ${exports})
# nodelete: CANN keeps our hooks, and threads our key's destructor, past any dlclose.
target_link_options(aclprof PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete
                    LINKER:--as-needed LINKER:-Bsymbolic-functions)
