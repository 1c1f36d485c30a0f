"""The libaclprof.so that this process has loaded already."""

from __future__ import annotations

import ctypes
import os
import sys


def loaded() -> ctypes.PyDLL | None:
    """Its calls keep the GIL, which is cheaper than giving it up for so short a time."""
    try:
        return ctypes.PyDLL("libaclprof.so.1", os.RTLD_NOLOAD)
    except OSError:
        return None


def encode(text: object) -> bytes:
    return str(text).encode(errors="backslashreplace").replace(b"\0", b"\\x00")


def warn(message: str) -> None:
    if sys.stderr is not None:
        print(f"aclprof: {message}", file=sys.stderr, flush=True)
