"""Recording a capture."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum, IntFlag
from pathlib import Path

from . import _native
from ._captures import Capture, load
from ._library import StrPath, c_id


class Flags(IntFlag):
    """What to collect: the ACL_PROF_* flags."""

    ACL_API = 0x1
    TASK_TIME = 0x2
    AICORE_METRICS = 0x4
    AICPU = 0x8
    L2CACHE = 0x10
    HCCL_TRACE = 0x20
    TRAINING_TRACE = 0x40
    MSPROFTX = 0x80
    RUNTIME_API = 0x100
    GE_API_L0 = 0x200
    TASK_TIME_L0 = 0x800
    TASK_MEMORY = 0x1000
    GE_API_L1 = 0x1000000
    DEFAULT = ACL_API | TASK_TIME | AICORE_METRICS | MSPROFTX


class Metrics(IntEnum):
    """The group of AI Core counters: the ACL_AICORE_* values."""

    ARITHMETIC_UTILIZATION = 0
    PIPE_UTILIZATION = 1
    MEMORY_BANDWIDTH = 2
    L0B_AND_WIDTH = 3
    RESOURCE_CONFLICT_RATIO = 4
    MEMORY_UB = 5
    L2_CACHE = 6
    PIPE_EXECUTE_UTILIZATION = 7
    MEMORY_ACCESS = 8
    NONE = 0xFF


@dataclass
class Profile:
    path: Path  # The capture's PROF_* directory.
    _recording: bool = field(default=True, init=False, repr=False)

    def load(self) -> Capture:
        """Reads the capture, once its `with` block has ended."""
        if self._recording:
            raise RuntimeError("the capture is still recording: load it after its `with` block")
        return load(self.path)


@contextmanager
def profile(
    directory: StrPath = ".",
    *,
    flags: Flags = Flags.DEFAULT,
    metrics: Metrics = Metrics.PIPE_UTILIZATION,
    devices: Iterable[int] | None = None,
) -> Iterator[Profile]:
    """Records the block into a new PROF_* directory under `directory`.

    `devices` are by default all that there are. With none, it records the host alone.
    """
    ids = None if devices is None else [c_id("device", id) for id in devices]
    capture = _native.Capture(directory, int(flags), int(Metrics(metrics)), ids)
    result = Profile(capture.path)
    try:
        yield result
    finally:
        result._recording = False
        capture.stop()
