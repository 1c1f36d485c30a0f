find_package(Protobuf REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/sim/model/model.pb.cc ${generated}/sim/model/model.pb.h
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/src --cpp_out=${generated} sim/model/model.proto
  DEPENDS model/model.proto)

# The simulator's insides. They keep default visibility because the stand-ins for CANN's libraries
# reach them in a shared library; exports.map hides them in libaclsim.so.
file(GLOB sources CONFIGURE_DEPENDS *.cc device/*.cc host/*.cc model/*.cc)
add_library(aclsim_core OBJECT ${sources} ${generated}/sim/model/model.pb.cc)
set_target_properties(aclsim_core PROPERTIES CXX_VISIBILITY_PRESET default)
target_compile_options(aclsim_core PRIVATE -fno-semantic-interposition)
target_include_directories(aclsim_core SYSTEM PRIVATE ${generated})
target_link_libraries(aclsim_core PUBLIC aclprof_base PRIVATE protobuf::libprotobuf aclprof_csv)

# The vendor's symbols, grouped by the library of CANN that has them.
foreach(part ascendcl driver profapi profapi_9 runtime)
  file(GLOB sources CONFIGURE_DEPENDS api/${part}.cc api/${part}/*.cc)
  add_library(aclsim_${part} OBJECT ${sources})
  target_include_directories(aclsim_${part} PRIVATE ${PROJECT_SOURCE_DIR}/include/sim)
  target_link_libraries(aclsim_${part} PRIVATE aclprof_base)
  list(APPEND parts aclsim_${part})
endforeach()

# It never unloads: its thread and the hooks it holds outlive any dlclose.
add_library(aclsim SHARED)
target_link_libraries(aclsim PRIVATE aclsim_core ${parts})
target_include_directories(aclsim PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/sim>)
target_link_options(aclsim PRIVATE LINKER:-z,nodelete LINKER:--as-needed
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(aclsim PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
