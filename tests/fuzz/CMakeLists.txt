# The getters come without the rest of the library, so that the target can fill their catalog.
#
# The fuzzers of captures, wire records, subscription records and models. They need Clang and its
# libFuzzer (libclang-rt-14-dev). A program of the release build records their seeds:
#
#   for chip in 910B 910A 310P; do ACLSIM_CHIP=$chip build/tests/fuzz_seeds build/corpus; done
#   cmake --preset fuzz && cmake --build --preset fuzz
#   build-fuzz/bin/fuzz_wire build/corpus/wire -max_total_time=600
#
# Keep an input that found a fault in findings/TARGET/. The ordinary tests replay those and the
# seeds.
set(getters api/op_getters.cc engine/errors.cc features/subscriptions/op_catalog.cc
    features/subscriptions/op_record.cc ../collector/memory_budget.cc)
list(TRANSFORM getters PREPEND ${PROJECT_SOURCE_DIR}/src/runtime/)
add_library(fuzz_getters_target STATIC getters_target.cc ${getters})
target_include_directories(fuzz_getters_target PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(fuzz_getters_target PUBLIC aclprof_capture)

add_library(fuzz_records_target STATIC records_targets.cc)
target_link_libraries(fuzz_records_target PUBLIC aclprof_join aclprof_capture)

add_library(fuzz_model_target STATIC model_target.cc)
target_link_libraries(fuzz_model_target PUBLIC aclsim_core)

add_executable(fuzz_seeds seeds.cc)
target_link_libraries(fuzz_seeds PRIVATE aclprof aclsim aclprof_capture)
target_compile_definitions(fuzz_seeds PRIVATE ACLPROF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(fuzz_seeds PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

set_target_properties(fuzz_getters_target PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
foreach(target fuzz_getters_target fuzz_records_target fuzz_model_target fuzz_seeds)
  target_compile_options(${target} PRIVATE -Og)
endforeach()
add_subdirectory(replay)

function(aclprof_fuzzer name function library)
  add_executable(fuzz_${name} main.cc)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZ_TARGET=${function})
  target_link_libraries(fuzz_${name} PRIVATE ${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

if(ACLPROF_SANITIZE MATCHES fuzzer)
  aclprof_fuzzer(capture FuzzCapture fuzz_records_target)
  aclprof_fuzzer(wire FuzzWire fuzz_records_target)
  aclprof_fuzzer(getters FuzzGetters fuzz_getters_target)
  aclprof_fuzzer(model FuzzModel fuzz_model_target)
endif()
