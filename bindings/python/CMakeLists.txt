# Outside a wheel, the package is built where Python's headers and nanobind are found, as
# python/aclprof in the build folder.
if(SKBUILD)
  set(required REQUIRED)
elseif(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
find_package(Python 3.10 ${required} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir ERROR_QUIET
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_package(nanobind CONFIG QUIET ${required})
endif()
if(NOT nanobind_FOUND)
  message(STATUS "Not building the Python package: it needs Python's headers and nanobind")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
# Linking the exporters for this would bring protobuf into the user's process.
list(APPEND sources ${PROJECT_SOURCE_DIR}/src/export/wording.cc)
nanobind_add_module(aclprof_python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(aclprof_python PRIVATE aclprof aclprof_input)
target_include_directories(aclprof_python SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
target_link_options(aclprof_python PRIVATE LINKER:--as-needed LINKER:--exclude-libs,ALL)

set(package ${PROJECT_BINARY_DIR}/python/aclprof)
set_target_properties(aclprof_python PROPERTIES OUTPUT_NAME _native UNITY_BUILD ON
                      LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)
# nanobind's own sources are not ours to lint, nor made to be joined.
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/aclprof_hooks ${package}_hooks SYMBOLIC)
file(GLOB files CONFIGURE_DEPENDS aclprof/*.py aclprof/*.pyi aclprof/py.typed aclprof/_fleet)
foreach(target ${files} ${PROJECT_BINARY_DIR}/lib ${PROJECT_BINARY_DIR}/bin
        ${PROJECT_SOURCE_DIR}/examples/models)
  cmake_path(GET target FILENAME name)
  file(CREATE_LINK ${target} ${package}/${name} SYMBOLIC)
endforeach()
