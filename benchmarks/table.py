"""Runs every benchmark, and prints each figure beside its target."""

import argparse
import math
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import exports
import plot
import programs
import whole_runs


@dataclass
class Row:
    measure: str
    value: float  # NaN if records were dropped, or a peer is not installed.
    unit: str
    at_most: float = math.inf
    at_least: float = -math.inf
    instructions: float = math.nan

    def __str__(self) -> str:
        target = verdict = ""
        if math.isfinite(self.at_most):
            target = f"≤ {self.at_most:.4g}"
        if math.isfinite(self.at_least):
            target = f"≥ {self.at_least:g}"
        if target:
            verdict = "met" if self.at_least <= self.value <= self.at_most else "**missed**"
        figure = "no result" if math.isnan(self.value) else f"{self.value:.3g} {self.unit}"
        count = "" if math.isnan(self.instructions) else f"{self.instructions:.0f}"
        return f"| {self.measure} | {figure} | {count} | {target} | {verdict} |"


def figure(results: programs.Results, name: str, counter: str = "real_time") -> float:
    return results.get(name, {}).get(counter, math.nan)


def floors(results: programs.Results, name: str, counter: str = "real_time") -> float:
    return figure(results, name, counter) / figure(results, "Floor")


def recording_rows(
    folder: Path, ours: programs.Results, lttng: programs.Results, tracy: programs.Results
) -> Iterator[Row]:
    def cost(measure: str, name: str, counter: str, at_most: float, counted: str = "") -> Row:
        count = (
            programs.instructions(folder / "aclprof_benchmark", counted) if counted else math.nan
        )
        return Row(measure, floors(ours, name, counter), "× floor", at_most, instructions=count)

    def dearest(prefix: str) -> float:
        return max(floors(ours, name) for name in ours if name.startswith(prefix))

    yield Row("The floor: two counter reads", figure(ours, "Floor"), "ns")
    yield cost("Scoped C++ range, constant name", "ScopedRange", "warm_ns", math.inf, "ScopedRange")
    count = programs.instructions(folder / "tracy_benchmark", "TracyZone", programs.NO_NETWORK)
    zone = floors(tracy, "TracyZone", "warm_ns")
    yield Row("Tracy zone, constant name", zone, "× floor", instructions=count)
    for measure, counter in (("both warm", "warm_ns"), ("page faults included", "ns")):
        share = figure(tracy, "ScopedRange", counter) / figure(tracy, "TracyZone", counter)
        yield Row(f"That range against that zone, {measure}", share, "×", 1)
    yield Row("LTTng-UST pair", floors(lttng, "PushPop"), "× floor")
    yield cost("Push + pop", "PushPop", "real_time", 1.2, "PushPop")
    yield cost("Push + pop, 2,000 after 3 ms of sleep", "AfterSleep", "ns", 1.4)
    repeated = "RepeatedMessage"
    yield cost("Create to destroy, repeated message", repeated, "real_time", 2, repeated)
    yield cost("Create to destroy, new message", "NewMessage", "ns", 3, "NewMessage")
    yield Row("Dearest stamp call while off", dearest("Idle/Off"), "× floor", 0.15)
    yield Row("Push or mark between two captures", dearest("Idle/Stopped"), "× floor")
    yield Row("Push + pop, p99.9", figure(ours, "Tail", "p99.9/median"), "× median", 10)
    yield cost("Reporter hooks for one eager kernel", "ReporterHooks", "ns", 3, "ReporterHooks")
    slower_thread = max(figure(ours, "TwoThreads/threads:2", each) for each in ("first", "second"))
    yield Row("Two threads, the slower", slower_thread, "× alone", 1.1)
    sustained = figure(ours, "Sustained", "events/s")
    yield Row(
        "Sustained to disk, varied labels and gaps", sustained / 1e6, "M events/s", at_least=20
    )
    peer = 2e9 / figure(lttng, "PushPop")
    yield Row("That, against LTTng-UST without gaps", sustained / peer, "×", at_least=2)
    yield Row("On disk, per stamp event", figure(ours, "OnDisk", "bytes/event"), "bytes", 3)
    yield Row("LTTng-UST on disk, per event", figure(lttng, "PushPop", "bytes/event"), "bytes")
    yield Row("Task end to the pipe, p99", figure(ours, "PipeLatency", "p99_ms"), "ms", 2)
    yield cost("One getter call, of 100,000 records", "Getters/100000", "ns", 2)
    growth = figure(ours, "Getters/100000", "ns") / figure(ours, "Getters/10000", "ns")
    yield Row("The same, against 10,000 records", growth, "×")
    slower = figure(ours, "HostBoundLoop", "slower_%")
    yield Row("Loop of 100,000 launches a second", slower, "% slower", 1)
    yield Row("Repetitions left out for drops", sum(r["dropped"] for r in ours.values()), "in all")


def whole_run_rows(measured: whole_runs.WholeRuns) -> Iterator[Row]:
    for what, usage, at_most in (
        ("at that rate, for a capture", measured.capture, 8),
        ("at that rate, for statistics and the flight recorder", measured.live, 20),
        ("while the program is idle", measured.idle, 0.1),
    ):
        yield Row(f"Our threads {what}", usage.core_percent, "% of a core", at_most)
    yield Row("Their wake-ups while it is idle", measured.idle.wakeups_per_s, "a second", 10)
    for seconds, share in measured.windows.items():
        yield Row(f"One second out of {seconds} s of capture", share, "× that second alone", 3)


def export_rows(measured: exports.Exports) -> Iterator[Row]:
    yield Row("On disk, per task with counters", measured.bytes_per_task, "bytes", 28)
    size = f"{measured.large_megabytes:.0f} MB"
    yield Row(f"Resident, reporting on {size}", measured.large_resident, "MB", 64)
    yield Row("`gzip -1` of 100,000 tasks' raw files", measured.gzip, "s")
    for whose, reading in (("the vendor's", measured.vendors), ("ours", measured.ours)):
        yield Row(f"CSV export from {whose}", reading.csv, "× gzip", 0.16)
        yield Row(f"JSON timeline from {whose}", reading.json, "× gzip", 0.3)
        yield Row(f"Report from {whose}", reading.report, "× gzip", 0.25)
        yield Row(f"Export memory from {whose}", reading.memory, "MiB", 64)
        yield Row(f"Ten times the tasks from {whose}: time", reading.tenfold_time, "×", 11)
        yield Row(f"Ten times the tasks from {whose}: memory", reading.tenfold_memory, "×", 1.5)


def processor() -> str:
    text = subprocess.check_output(["lscpu"], env=os.environ | {"LC_ALL": "C"}, text=True)
    facts = dict(re.findall(r"^\s*([^:\n]+):\s+(.*)$", text, re.MULTILINE))
    family = f"family {facts.get('CPU family', '?')}, model {facts.get('Model', '?')}"
    return f"{facts.get('Model name', 'unknown')} ({family}), {os.cpu_count()} CPUs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--repetitions", type=int, default=7)
    parser.add_argument("--plot", type=Path, help="also draw the cost of a range, as SVG")
    args = parser.parse_args()

    folder = args.build / "benchmarks"
    ours = programs.run(folder / "aclprof_benchmark", args.repetitions)
    lttng = programs.run_lttng(folder / "lttng_benchmark", args.repetitions)
    tracy = programs.run_tracy(folder / "tracy_benchmark", args.repetitions)
    print(f"Processor: {processor()}\n")
    print("| Measure | Result | Instructions | Target | |\n|---|---|---|---|---|")
    print(*recording_rows(folder, ours, lttng, tracy), sep="\n", flush=True)
    print(*whole_run_rows(whole_runs.measure(args.build, args.repetitions)), sep="\n", flush=True)

    if args.plot:
        costs = {
            "Two bare counter reads (the floor)": 1.0,
            "Tracy zone": floors(tracy, "TracyZone", "warm_ns"),
            "aclprofx::Range": floors(tracy or ours, "ScopedRange", "warm_ns"),
            "aclprofPush + aclprofPop": floors(ours, "PushPop"),
            "LTTng-UST pair": floors(lttng, "PushPop"),
        }
        measured = {label: cost for label, cost in costs.items() if not math.isnan(cost)}
        args.plot.write_text(plot.bars("The cost of one timed range", measured))

    shared = Path(__file__).resolve().parents[2] / "shared"
    if shared.is_dir():
        print(*export_rows(exports.measure(args.build, shared, args.repetitions)), sep="\n")
    else:
        print("\nExports were not measured: their workload comes from ../shared.")


if __name__ == "__main__":
    main()
