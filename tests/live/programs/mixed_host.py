"""A host with a protobuf of its own and C++ exceptions: mixed_host.py BUILD profiler|host"""

import ctypes
import sys
from pathlib import Path

build, first = sys.argv[1:]


def load_profiler():
    return ctypes.CDLL(f"{build}/lib/libaclprof.so", ctypes.RTLD_GLOBAL)


if first == "profiler":
    load_profiler()
from google.protobuf import timestamp_pb2  # noqa: E402

thrower = ctypes.CDLL(f"{build}/tests/liblive_thrower.so", ctypes.RTLD_GLOBAL)
profiler = load_profiler()

profiler.aclprofCreateStamp.restype = ctypes.c_void_p
thrower.ThrowThroughRange.restype = ctypes.c_bool
thrower.UnwinderPath.restype = ctypes.c_char_p
stamp = ctypes.c_void_p(profiler.aclprofCreateStamp())
assert profiler.aclprofSetStampTraceMessage(stamp, b"throwing", 8) == 0
for seconds in range(100):
    assert thrower.ThrowThroughRange(profiler.aclprofPush, profiler.aclprofPop, stamp)
    message = timestamp_pb2.Timestamp(seconds=seconds).SerializeToString()
    assert timestamp_pb2.Timestamp.FromString(message).seconds == seconds

maps = Path("/proc/self/maps").read_text()
assert "libunwind.so" in maps and "libprotobuf" not in maps
assert b"libgcc_s" in thrower.UnwinderPath()
