"""Reading a capture."""

import warnings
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
    samples: Columns = field(repr=False, default_factory=dict)


def load(path: StrPath) -> Capture:
    """Reads a capture, a database or a CSV, or a folder that has exactly one run."""
    return Capture(**_native.load(Path(path).resolve(strict=True)))


def tables(path: StrPath) -> dict[str, _native.Table]:
    """The tables of every run under the path, for any library that reads Arrow streams.

    Nothing is held in memory: each use of a table reads the runs again, a batch at a time.
    """
    names = ["operators", "ranges", "steps", "api_calls", "samples", "rollup", "captures"]
    found, failures = _native.open_tables(Path(path).resolve(strict=True), names)
    for failure in failures:
        warnings.warn(f"left out: {failure}", stacklevel=2)
    return found
