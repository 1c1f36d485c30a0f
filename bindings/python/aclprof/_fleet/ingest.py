"""Finds the runs in some trees, and shares them out."""

import contextlib
import os
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import _native
from .._library import Error
from .ingest_one import Result, ingest_one
from .lake import STAGING, Lake
from .terminal import Progress, printable


@dataclass
class Outcome:
    added: int = 0
    present: int = 0
    damaged: list[Result] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        damaged = [
            {"path": result.path, "added": result.state == "added", "cause": result.damage}
            for result in self.damaged
        ]
        return {"schema": 1, "added": self.added, "present": self.present, "damaged": damaged}

    def as_text(self) -> str:
        lines = [f"Captures added: {self.added}. In the lake already: {self.present}."]
        for result in self.damaged:
            verdict = "Added with losses" if result.state == "added" else "Not readable"
            place = "" if result.path in result.damage else f"{result.path}: "
            lines.append(printable(f"{verdict}: {place}{result.damage}"))
        return "\n".join(lines)


def _find(trees: list[str]) -> list[str]:
    if remote := [tree for tree in trees if "://" in tree]:
        raise Error(f"captures are read from a file system, so mount or copy {remote[0]}")
    return sorted({str(path) for tree in trees for path in _native.find_runs(Path(tree))})


def _in_threads(paths: list[str], lake: Lake, model: str | None) -> Iterator[Result]:
    threads = min(len(os.sched_getaffinity(0)), 16)
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for path in paths:
            waiting.append(pool.submit(ingest_one, path, lake, model))
            if len(waiting) > 4 * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _on_spark(paths: list[str], lake: Lake, model: str | None, url: str) -> Iterator[Result]:
    from .spark import session

    location = lake.location

    def ingest_some(some: Any) -> Iterator[Result]:
        own = Lake(location)
        return (ingest_one(path, own, model) for path in some)

    with session(url) as spark:
        # In rounds, so that there is progress to show.
        for start in range(0, len(paths), 4096):
            some = paths[start : start + 4096]
            tasks = spark.sparkContext.parallelize(some, -(-len(some) // 16))
            yield from tasks.mapPartitions(ingest_some).collect()


def _remove_abandoned_drafts(lake: Lake) -> None:
    """Newer ones can belong to another ingest."""
    for draft in lake.list(STAGING):
        if (draft.mtime_ns or 0) < time.time_ns() - 3600e9:
            with contextlib.suppress(FileNotFoundError):
                lake.files.delete_file(draft.path)


def ingest(trees: list[str], location: str, model: str | None, spark: str | None) -> Outcome:
    paths = _find(trees)
    lake = Lake(location)
    names = {entry.base_name for entry in lake.list("")}
    if names and not names & {STAGING, "captures"}:
        raise Error(f"{location} is neither empty nor a lake; the lake is the last argument")
    lake.files.create_dir(f"{lake.root}/{STAGING}")
    _remove_abandoned_drafts(lake)
    outcome = Outcome()
    results = _on_spark(paths, lake, model, spark) if spark else _in_threads(paths, lake, model)
    with Progress() as progress:
        for done, result in enumerate(results, 1):
            outcome.added += result.state == "added"
            outcome.present += result.state == "present"
            if result.damage:
                outcome.damaged.append(result)
            progress.show(f"{done} of {len(paths)} captures")
    return outcome
