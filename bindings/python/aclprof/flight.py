"""The flight recorder, which keeps the latest records in memory, as the FLIGHT_* options say."""

import os
from ctypes import byref, c_char_p, c_void_p
from pathlib import Path

from ._library import StrPath, c_path, check, function

__all__ = ["save", "start", "stop"]


def start(directory: StrPath | None = None) -> None:
    """Starts recording. Saves go under `directory`, or FLIGHT_OUTPUT, or the current directory."""
    path = None if directory is None else c_path(directory)
    check(function("aclprofxStartFlightRecorder", c_char_p)(path))


def stop() -> None:
    check(function("aclprofxStopFlightRecorder")())


def save() -> Path:
    """Writes what it holds as a capture, and returns the PROF_* directory."""
    path = c_char_p()
    check(function("aclprofxSaveFlightRecording", c_void_p)(byref(path)))
    return Path(os.fsdecode(path.value or b""))
