"""Text that is safe on a terminal."""

import sys
import time
import unicodedata
from collections.abc import Sequence

_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


def printable(text: str) -> str:
    return text.encode(errors="replace").decode().translate(_CONTROLS)


def complain(message: str) -> None:
    print("aclprof:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def duration(ns: float) -> str:
    for unit, size in (("h", 3600e9), ("s", 1e9), ("ms", 1e6), ("us", 1e3)):
        if ns >= size:
            return f"{ns / size:.{2 if ns < 10 * size else 1 if ns < 100 * size else 0}f} {unit}"
    return f"{ns:.0f} ns"


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def table(rows: Sequence[Sequence[str]], to_right: Sequence[bool]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def pad(cell: str, width: int, right: bool) -> str:
        blanks = " " * (width - _width(cell))
        return blanks + cell if right else cell + blanks

    return "\n".join("  ".join(map(pad, row, widths, to_right)).rstrip() for row in cells)


class Progress:
    """One line on stderr: in place on a terminal, and otherwise now and then."""

    def __init__(self) -> None:
        self._in_place = sys.stderr.isatty()
        self._every = 0.2 if self._in_place else 10
        self._next = time.monotonic() + self._every

    def show(self, text: str) -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + self._every
            sys.stderr.write(f"\r\033[K{text}" if self._in_place else f"aclprof: {text}\n")
            sys.stderr.flush()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._in_place:
            sys.stderr.write("\r\033[K")
