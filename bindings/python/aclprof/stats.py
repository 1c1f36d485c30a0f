"""Live statistics of operators, ranges and steps, in bounded memory and without a capture."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_double, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Literal, NamedTuple

from ._library import StrPath, c_path, check, function, last_error, text

__all__ = ["Stat", "collect", "snapshot", "start", "stop", "write"]

Kind = Literal["operator", "range", "step"]
_KINDS: tuple[Kind, ...] = ("operator", "range", "step")


class Stat(NamedTuple):
    kind: Kind
    name: str
    is_overflow: bool  # It stands for all the names of its kind that came after the limit.
    calls: int
    mean_ns: float
    p50_ns: float
    p99_ns: float
    max_ns: float


class _Stat(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("kind", c_uint32),
        ("is_overflow", c_uint32),
        ("count", c_uint64),
        ("times_ns", c_double * 4),
    )


def start() -> None:
    """Starts counting, from zero."""
    check(function("aclprofxStartStats")())


def stop() -> None:
    """Stops counting. The statistics can still be read."""
    check(function("aclprofxStopStats")())


@contextmanager
def collect() -> Iterator[None]:
    """Counts during the block."""
    start()
    try:
        yield
    finally:
        stop()


def snapshot() -> list[Stat]:
    """The statistics of this moment, by kind and then by name."""
    handle = function("aclprofxCreateStatsSnapshot", result=c_void_p)()
    if handle is None:
        raise last_error()
    try:
        count = function("aclprofxGetStatCount", c_void_p, result=c_size_t)(handle)
        return [_stat(handle, index) for index in range(count)]
    finally:
        function("aclprofxDestroyStatsSnapshot", c_void_p, result=None)(handle)


def write(path: StrPath) -> None:
    """Replaces the file, atomically, with the statistics in Prometheus's text format."""
    check(function("aclprofxWriteStats", c_char_p)(c_path(path)))


def _stat(handle: int, index: int) -> Stat:
    raw = _Stat(ctypes.sizeof(_Stat))
    get = function("aclprofxGetStat", c_void_p, c_size_t, c_void_p)
    check(get(handle, index, ctypes.byref(raw)))
    return Stat(_KINDS[raw.kind], text(raw.name), bool(raw.is_overflow), raw.count, *raw.times_ns)
