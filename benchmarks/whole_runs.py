"""Measures our own threads beside a server's launches, and windows into what they captured."""

import json
import math
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from exports import ratio

WINDOW_LENGTHS = 30, 120  # Seconds of capture.


@dataclass
class Usage:
    core_percent: float  # NaN if anything was lost.
    wakeups_per_s: float


@dataclass
class WholeRuns:
    capture: Usage
    live: Usage
    idle: Usage
    windows: dict[int, float]  # By the capture's length: the dearer of `report` and `export`.


def launch_loop(build: Path, mode: str, seconds: int, **options: object) -> Usage:
    settings = {f"ACLPROF_{name}": str(value) for name, value in options.items()}
    settings["ACLPROF_AIC_METRICS"] = "PipeUtilization"
    command = [str(build / "benchmarks/launch_loop"), mode, str(seconds)]
    result = json.loads(subprocess.check_output(command, env=os.environ | settings))
    return Usage(math.nan if result["lost"] else result["core_percent"], result["wakeups_per_s"])


def median(usages: list[Usage]) -> Usage:
    whole = [usage for usage in usages if not math.isnan(usage.core_percent)]
    if 2 * len(whole) <= len(usages):
        return Usage(math.nan, math.nan)
    return Usage(
        statistics.median(usage.core_percent for usage in whole),
        statistics.median(usage.wakeups_per_s for usage in whole),
    )


def window_ratio(build: Path, whole: Path, seconds: int, alone: Path, repetitions: int) -> float:
    window = [str(whole), f"--from={seconds // 2}s", f"--to={seconds // 2 + 1}s"]

    def of(*words: str) -> float:
        command = [str(build / "bin/aclprof"), *words]
        return ratio(lambda: command + window, lambda: [*command, str(alone)], repetitions)

    return max(of("report"), of("export", f"--out={alone.with_name('out')}"))


def measure(build: Path, repetitions: int) -> WholeRuns:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        live = {"STATS": "on", "FLIGHT_OUTPUT": scratch / "slow", "FLIGHT_THRESHOLD": "auto"}
        captures, lives = [], []
        for _ in range(repetitions):
            captures.append(launch_loop(build, "busy", 2, OUTPUT=scratch / "busy"))
            lives.append(launch_loop(build, "busy", 2, **live))
        idle = launch_loop(build, "idle", 10, OUTPUT=scratch / "idle")
        windows = {}
        launch_loop(build, "busy", 1, OUTPUT=scratch / "alone")
        for seconds in WINDOW_LENGTHS:
            whole = scratch / f"{seconds}s"
            launch_loop(build, "busy", seconds, OUTPUT=whole)
            windows[seconds] = window_ratio(build, whole, seconds, scratch / "alone", repetitions)
        return WholeRuns(median(captures), median(lives), idle, windows)
