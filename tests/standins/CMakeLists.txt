# The simulator behind CANN's sonames, to test the Ascend backend. Link the target standin_ascendcl,
# and choose a folder of build/tests/standins with LD_LIBRARY_PATH:
# - `9` is CANN 9.x: hooks act at once, hook 16 replays open devices, and MsprofId2Str exists.
# - In `8.5`, hooks stay inert unless profRegCtrlCallback precedes aclInit, and type names also need
#   profRegReporterCallback. The device hook is 1, with no replay.
# - `missing_symbol` is 9.x with a driver that lacks prof_channel_poll.
#
# Each also has a libmsprofiler.so whose aclprof* functions fail, a libhccl.so that reports a
# collective through dlsym, a libmspti.so that takes the hooks for names when it is loaded, and a
# libtorch_npu.so with torch_npu's mstx gate.
add_subdirectory(libs)
aclprof_test(standins_test ${CMAKE_DL_LIBS})
target_include_directories(standins_test PRIVATE ${PROJECT_SOURCE_DIR}/include/sim)
add_dependencies(standins_test standins)
