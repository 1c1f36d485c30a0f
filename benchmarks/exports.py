"""Measures the command on the language-model workload, against gzip on the same raw files."""

import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

TASKS = 100_000
KERNELS_PER_RUN = 2448
LARGE_BYTES = 439e6
RUNS = 41  # The fewest that reach TASKS.


@dataclass
class Reading:
    """One kind of capture. Times are multiples of gzip's, and memory is in MiB."""

    csv: float
    json: float
    report: float
    memory: float
    tenfold_time: float  # Both as a multiple, at ten times the tasks.
    tenfold_memory: float


@dataclass
class Exports:
    gzip: float
    bytes_per_task: float
    large_megabytes: float
    large_resident: float  # In MB. NaN if the report failed.
    ours: Reading
    vendors: Reading


def seconds(command: list[str]) -> float:
    begin = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - begin


def size_of(capture: Path) -> int:
    return sum(file.stat().st_size for file in capture.iterdir())


def ratio(measured: Callable[[], list[str]], unit: Callable[[], list[str]], turns: int) -> float:
    """The two take turns, so that a machine whose speed drifts slows both alike."""
    return statistics.median(seconds(measured()) / seconds(unit()) for _ in range(turns))


class Bench:
    def __init__(self, build: Path, shared: Path, scratch: Path, repetitions: int) -> None:
        self.build = build
        self.shared = shared
        self.table = shared / "data/workloads/llm/kernel_details.csv"
        self.scratch = scratch
        self.repetitions = repetitions

    def our_capture(self, runs: int) -> Path:
        settings = {"ACLSIM_PACE": "0", "ACLSIM_CORES": "20", "ACLSIM_MHZ": "1650"}
        settings["ACLPROF_LOSSLESS"] = "on"
        command = [self.build / "examples/capture", self.table, self.scratch / f"ours-{runs}"]
        path = subprocess.check_output([*command, str(runs)], env=os.environ | settings, text=True)
        return Path(path.strip())

    def vendors_capture(self, tasks: int) -> Path:
        path = self.scratch / f"PROF_{tasks}"
        command = [sys.executable, str(self.shared / "tools/make_capture.py"), str(self.table)]
        flags = ["--cores=20", "--mhz=1650", f"--tasks={tasks}"]
        subprocess.run([*command, str(path), *flags], check=True)
        return path

    def export(self, capture: Path, form: str) -> list[str]:
        out = self.scratch / "out"
        shutil.rmtree(out, ignore_errors=True)
        command = str(self.build / "bin/aclprof")
        return [command, "export", str(capture), f"--format={form}", f"--out={out}"]

    def memory(self, capture: Path) -> float:
        """The peak of anonymous resident memory, which leaves out mapped input."""
        peak = 0
        for form in ("csv", "json"):
            quiet = subprocess.DEVNULL
            child = subprocess.Popen(self.export(capture, form), stdout=quiet, stderr=quiet)
            while child.poll() is None:
                found = re.search(
                    r"RssAnon:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text()
                )
                peak = max(peak, int(found[1]) if found else 0)
                time.sleep(0.001)
        return peak / 1024

    def resident(self, capture: Path) -> float:
        """The peak of `report`, with every kind of page, in 400 MB of address space."""
        command = ["prlimit", "--as=400000000", str(self.build / "bin/aclprof"), "report"]
        child = subprocess.Popen([*command, str(capture)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        return usage.ru_maxrss * 1024 / 1e6 if status == 0 else math.nan

    def reading(self, small: Path, large: Path, gzip: list[str]) -> Reading:
        csv = partial(self.export, small, "csv")
        memory = self.memory(small)
        report = [str(self.build / "bin/aclprof"), "report", str(small)]
        return Reading(
            csv=ratio(csv, lambda: gzip, self.repetitions),
            json=ratio(partial(self.export, small, "json"), lambda: gzip, self.repetitions),
            report=ratio(lambda: report, lambda: gzip, self.repetitions),
            memory=memory,
            tenfold_time=ratio(partial(self.export, large, "csv"), csv, self.repetitions),
            tenfold_memory=self.memory(large) / memory,
        )


def measure(build: Path, shared: Path, repetitions: int) -> Exports:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(build, shared, Path(scratch), repetitions)
        ours = bench.our_capture(RUNS), bench.our_capture(10 * RUNS)
        vendors = bench.vendors_capture(TASKS), bench.vendors_capture(10 * TASKS)
        os.sync()  # Writing those is not the exports' to pay for.
        gzip = ["gzip", "-1", "-c", *(str(f) for f in vendors[0].rglob("*") if f.is_file())]
        readings = bench.reading(*ours, gzip), bench.reading(*vendors, gzip)
        large = bench.our_capture(math.ceil(1.01 * LARGE_BYTES / size_of(ours[1]) * 10 * RUNS))
        return Exports(
            gzip=seconds(gzip),
            bytes_per_task=size_of(ours[0]) / RUNS / KERNELS_PER_RUN,
            large_megabytes=size_of(large) / 1e6,
            large_resident=bench.resident(large),
            ours=readings[0],
            vendors=readings[1],
        )
