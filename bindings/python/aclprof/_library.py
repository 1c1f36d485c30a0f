"""The C interface of libaclprof.so. ctypes releases the GIL in every call."""

import ctypes
import operator
import os
from ctypes import c_char_p, c_size_t, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from . import _native  # noqa: F401

PACKAGE = Path(__file__).parent
_SONAME = "libaclprof.so.1"
# The one that _native has just bound to: a preloaded library, or else the package's own.
_library = ctypes.CDLL(_SONAME, os.RTLD_NOLOAD)

StrPath = str | os.PathLike[str]


class Error(RuntimeError):
    """A call that the library refused, with its message. `code` is the aclError."""

    def __init__(self, message: str, code: int = -1) -> None:
        super().__init__(message)
        self.code = code


@cache
def function(name: str, *parameters: Any, result: Any = ctypes.c_int) -> Any:
    return ctypes.CFUNCTYPE(result, *parameters)((name, _library))


def text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


def c_path(path: StrPath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def c_id(kind: str, value: int) -> int:
    if not 0 <= operator.index(value) < 2**32:
        raise ValueError(f"{value} is not the id of a {kind}")
    return int(value)


def last_error(code: int = -1) -> Error:
    return Error(text(function("aclprofxGetLastError", result=c_char_p)()), code)


def check(code: int) -> None:
    if code != 0:
        raise last_error(code)


def version() -> str:
    return text(function("aclprofxGetVersion", result=c_char_p)())


def library_path() -> Path:
    """The package's library, for LD_PRELOAD, MSTX_INJECTION_PATH and NVTX_INJECTION64_PATH."""
    return PACKAGE / "lib" / _SONAME


def set_option(name: str, value: StrPath | float) -> None:
    """Sets what the variable ACLPROF_<name> sets, for whatever starts afterwards."""
    encoded = c_path(str(value) if isinstance(value, int | float) else value)
    check(function("aclprofxSetOption", c_char_p, c_char_p)(name.encode(), encoded))


class _Loss(ctypes.Structure):
    _fields_ = (("cause", c_char_p), ("meaning", c_char_p), ("count", c_uint64))


def losses() -> dict[str, int]:
    """What this process has lost so far, by cause. Empty if nothing."""
    get = function("aclprofxGetLosses", c_void_p, c_size_t, result=c_size_t)
    causes = (_Loss * get(None, 0))()
    get(causes, len(causes))
    return {text(loss.cause): loss.count for loss in causes if loss.count != 0}
