"""Reading a capture."""

import errno
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._library import StrPath

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Arrays of equal length by name, as pandas.DataFrame takes them.
Columns: TypeAlias = dict[str, "NDArray[Any]"]


@dataclass(frozen=True, eq=False)
class Capture:
    """A whole capture, in memory. Times are nanoseconds on CLOCK_MONOTONIC_RAW."""

    path: Path
    simulated: bool
    epoch_ns: int  # Added to a time, gives Unix time.
    operators: Columns = field(repr=False)
    ranges: Columns = field(repr=False)
    steps: Columns = field(repr=False)
    api_calls: Columns = field(repr=False)
    losses: dict[str, int]  # By cause; empty if nothing was lost.
    notes: list[str]


def load(path: StrPath) -> Capture:
    """Reads a PROF_* directory, aclprof's or the vendor's, or a folder that has exactly one."""
    found = _native.find_captures(Path(path).resolve(strict=True))
    if not found:
        raise FileNotFoundError(errno.ENOENT, "No PROF_* directory with raw data", str(path))
    if len(found) > 1:
        raise ValueError(f"{path} has {len(found)} captures; name one, such as {found[-1]}")
    return Capture(path=found[0], **_native.load(found[0]))
