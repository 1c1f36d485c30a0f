"""pyACL's `acl.prof`, with the same arguments and results: `from aclprof import prof`.

Handles, streams and addresses are ints, and 0 is null. A failure is a code, last in the result.
"""

from ctypes import (
    byref,
    c_char_p,
    c_int,
    c_int8,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    create_string_buffer,
)
from typing import Any

from ._library import function, text

_INVALID_PARAM = 100000
_MAX_CAPACITY = 4096
_RECORD = (c_void_p, c_size_t, c_uint32)  # A buffer, its length, and an index.

# The library writes to these after their configs are gone, so they are kept for good.
_descriptors: list[c_int] = []


def _call(name: str, types: tuple[Any, ...] = (), *arguments: Any, result: Any = c_int) -> int:
    return function(f"aclprof{name}", *types, result=result)(*arguments) or 0


def _with_handle(name: str, handle: int, result: Any = c_int) -> int:
    return _call(name, (c_void_p,), handle, result=result)


def _with_output(name: str, output: Any, types: tuple[Any, ...], *values: int) -> tuple[int, int]:
    ret = _call(name, (*types, c_void_p), *values, byref(output))
    return output.value, ret


# ---- Captures ----


def init(path: str, /) -> int:
    encoded = path.encode(errors="surrogateescape")
    return _call("Init", (c_char_p, c_size_t), encoded, len(encoded))


def finalize() -> int:
    return _call("Finalize")


def set_config(config_type: int, config: str, /) -> int:
    encoded = config.encode(errors="surrogateescape")
    return _call("SetConfig", (c_int, c_char_p, c_size_t), config_type, encoded, len(encoded))


def create_config(
    device_list: list[int], aicore_metrics: int, aicore_events: int, data_type_config: int, /
) -> int:
    devices = (c_uint32 * len(device_list))(*device_list)
    types = (c_void_p, c_uint32, c_int, c_void_p, c_uint64)
    arguments = (devices, len(devices), aicore_metrics, aicore_events, data_type_config)
    return _call("CreateConfig", types, *arguments, result=c_void_p)


def destroy_config(config: int, /) -> int:
    return _with_handle("DestroyConfig", config)


def start(config: int, /) -> int:
    return _with_handle("Start", config)


def stop(config: int, /) -> int:
    return _with_handle("Stop", config)


# ---- Steps ----


def create_step_info() -> int:
    return _call("CreateStepInfo", result=c_void_p)


def get_step_timestamp(step: int, tag: int, stream: int, /) -> int:
    return _call("GetStepTimestamp", (c_void_p, c_int, c_void_p), step, tag, stream)


def destroy_step_info(step: int, /) -> None:
    _with_handle("DestroyStepInfo", step, result=None)


# ---- Ranges and marks ----


def create_stamp() -> int:
    return _call("CreateStamp", result=c_void_p)


def destroy_stamp(stamp: int, /) -> None:
    _with_handle("DestroyStamp", stamp, result=None)


def set_stamp_trace_message(stamp: int, msg: str, msg_len: int, /) -> int:
    types = (c_void_p, c_char_p, c_uint32)
    return _call("SetStampTraceMessage", types, stamp, msg.encode(), msg_len)


def mark(stamp: int, /) -> int:
    return _with_handle("Mark", stamp)


def mark_ex(msg: str, stream: int, /) -> int:
    encoded = msg.encode()
    return _call("MarkEx", (c_char_p, c_size_t, c_void_p), encoded, len(encoded), stream)


def push(stamp: int, /) -> int:
    return _with_handle("Push", stamp)


def pop() -> int:
    return _call("Pop")


def range_start(stamp: int, /) -> tuple[int, int]:
    return _with_output("RangeStart", c_uint32(), (c_void_p,), stamp)


def range_stop(range_id: int, /) -> int:
    return _call("RangeStop", (c_uint32,), range_id)


# ---- Subscriptions ----


def create_subscribe_config(time_info_switch: int, aicore_metrics: int, fd: int, /) -> int:
    descriptor = c_int(fd)
    _descriptors.append(descriptor)
    arguments = (time_info_switch, aicore_metrics, byref(descriptor))
    return _call("CreateSubscribeConfig", (c_int8, c_int, c_void_p), *arguments, result=c_void_p)


def destroy_subscribe_config(config: int, /) -> int:
    return _with_handle("DestroySubscribeConfig", config)


def model_subscribe(model_id: int, config: int, /) -> int:
    return _call("ModelSubscribe", (c_uint32, c_void_p), model_id, config)


def model_unsubscribe(model_id: int, /) -> int:
    return _call("ModelUnSubscribe", (c_uint32,), model_id)


model_un_subscribe = model_unsubscribe


def get_op_desc_size() -> tuple[int, int]:
    return _with_output("GetOpDescSize", c_size_t(), ())


def get_op_num(op_info: int, length: int, /) -> tuple[int, int]:
    return _with_output("GetOpNum", c_uint32(), (c_void_p, c_size_t), op_info, length)


def get_op_type_len(op_info: int, length: int, index: int, /) -> tuple[int, int]:
    return _with_output("GetOpTypeLen", c_size_t(), _RECORD, op_info, length, index)


def get_op_name_len(op_info: int, length: int, index: int, /) -> tuple[int, int]:
    return _with_output("GetOpNameLen", c_size_t(), _RECORD, op_info, length, index)


def _get_text(name: str, capacity: int, *record: int) -> tuple[str, int]:
    buffer = create_string_buffer(capacity)
    ret = _call(name, (*_RECORD, c_void_p, c_size_t), *record, buffer, capacity)
    return text(buffer.value), ret


def _get_within(name: str, capacity: int, *record: int) -> tuple[str, int]:
    return _get_text(name, capacity, *record) if capacity <= _MAX_CAPACITY else ("", _INVALID_PARAM)


def _get_whole(name: str, *record: int) -> tuple[str | None, int]:
    capacity, ret = _with_output(f"{name}Len", c_size_t(), _RECORD, *record)
    return _get_text(name, capacity, *record) if ret == 0 else (None, ret)


def get_op_type(op_info: int, length: int, index: int, capacity: int, /) -> tuple[str, int]:
    return _get_within("GetOpType", capacity, op_info, length, index)


def get_op_name(op_info: int, length: int, index: int, capacity: int, /) -> tuple[str, int]:
    return _get_within("GetOpName", capacity, op_info, length, index)


def get_op_type_v2(op_info: int, length: int, index: int, /) -> tuple[str | None, int]:
    return _get_whole("GetOpType", op_info, length, index)


def get_op_name_v2(op_info: int, length: int, index: int, /) -> tuple[str | None, int]:
    return _get_whole("GetOpName", op_info, length, index)


def get_op_start(op_info: int, length: int, index: int, /) -> int:
    return _call("GetOpStart", _RECORD, op_info, length, index, result=c_uint64)


def get_op_end(op_info: int, length: int, index: int, /) -> int:
    return _call("GetOpEnd", _RECORD, op_info, length, index, result=c_uint64)


def get_op_duration(op_info: int, length: int, index: int, /) -> int:
    return _call("GetOpDuration", _RECORD, op_info, length, index, result=c_uint64)


def get_model_id(op_info: int, length: int, index: int, /) -> int:
    return _call("GetModelId", _RECORD, op_info, length, index, result=c_size_t)
