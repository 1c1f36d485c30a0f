"""`aclprof sql`."""

import csv
import itertools
import json
import math
import sys
import warnings
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from .._captures import tables
from . import duck, terminal
from .lake import Lake

_ALIGNED_ROWS = 10_000  # At a time.


def _tables_of(location: str) -> dict[str, Any]:
    lake = Lake(location)
    if "://" in location or (Path(location).is_dir() and lake.has("captures")):
        return duck.lake_tables(lake)
    with warnings.catch_warnings(record=True) as failures:
        found = tables(location)
    for failure in failures:
        terminal.complain(str(failure.message))
    return found


def _batches(result: Any) -> Iterator[list[tuple[Any, ...]]]:
    rows: list[tuple[Any, ...]] = []
    for batch in result.to_arrow_reader(_ALIGNED_ROWS):
        rows += zip(*(column.to_pylist() for column in batch.columns), strict=True)
        if len(rows) >= _ALIGNED_ROWS:
            yield rows
            rows = []
    if rows:
        yield rows


def _print_text(names: list[str], batches: Iterator[list[tuple[Any, ...]]]) -> None:
    def cell(value: Any) -> str:
        return "NULL" if value is None else f"{value:.10g}" if type(value) is float else str(value)

    for rows in itertools.chain([next(batches, [])], batches):
        numbers = [
            any(isinstance(row[i], (int, float, Decimal)) for row in rows)
            for i in range(len(names))
        ]
        print(terminal.table([names, *([cell(value) for value in row] for row in rows)], numbers))


def _print_csv(names: list[str], batches: Iterator[list[tuple[Any, ...]]]) -> None:
    def cell(value: Any) -> Any:
        runs = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
        return f"'{value}" if runs else value  # A spreadsheet would run it.

    writer = csv.writer(sys.stdout)
    for rows in itertools.chain([[tuple(names)]], batches):
        writer.writerows([cell(value) for value in row] for row in rows)


def _print_json(names: list[str], batches: Iterator[list[tuple[Any, ...]]]) -> None:
    def cell(value: Any) -> Any:
        if isinstance(value, Decimal):
            return int(value) if value == int(value) else float(value)
        return None if isinstance(value, float) and not math.isfinite(value) else value

    names = [f"{name}_{i}" if name in names[:i] else name for i, name in enumerate(names)]
    print("[", end="")
    for index, row in enumerate(itertools.chain.from_iterable(batches)):
        fields = dict(zip(names, map(cell, row), strict=True))
        print("," if index else "", json.dumps(fields, default=str), sep="\n", end="")
    print("\n]")


def run(location: str, query: str, format: str) -> None:
    found = _tables_of(location)
    with duck.connect(found) as database:
        result = database.sql(query)
        if result is not None:  # Else it was a statement, such as COPY.
            printers = {"text": _print_text, "csv": _print_csv, "json": _print_json}
            printers[format](result.columns, _batches(result))
    if lossy := getattr(found["operators"], "lossy_runs", None):
        others = f" and {len(lossy) - 1} more" if len(lossy) > 1 else ""
        terminal.complain(f"records are missing from {lossy[0]}{others}; see the table captures")
