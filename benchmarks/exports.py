"""Measures the command on the language-model workload, against gzip on the same raw files."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TASKS = 100_000
KERNELS_PER_RUN = 2448
RUNS = 41  # The fewest that reach TASKS.


@dataclass
class Reading:
    """One kind of capture. Times are in seconds, and memory in MiB."""

    csv: float
    json: float
    memory: float
    tenfold_time: float  # Both as a multiple, at ten times the tasks.
    tenfold_memory: float


@dataclass
class Exports:
    gzip: float
    bytes_per_task: float
    ours: Reading
    vendors: Reading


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

    def vendors_capture(self) -> Path:
        path = self.scratch / "PROF_1"
        command = [sys.executable, str(self.shared / "tools/make_capture.py"), str(self.table)]
        flags = ["--cores=20", "--mhz=1650", f"--tasks={TASKS}"]
        subprocess.run([*command, str(path), *flags], check=True)
        return path

    def converted(self, capture: Path) -> Path:
        out = capture.parent.with_suffix(".prof")
        subprocess.run(self.export(capture, "prof", out), check=True, capture_output=True)
        return out

    def export(self, capture: Path, form: str, out: Path | None = None) -> list[str]:
        out = out or self.scratch / "out"
        shutil.rmtree(out, ignore_errors=True)
        command = str(self.build / "bin/aclprof")
        return [command, "export", str(capture), f"--format={form}", f"--out={out}"]

    def seconds(self, capture: Path, form: str) -> float:
        os.sync()  # What the step before wrote is not this one's to pay for.
        times = []
        for _ in range(self.repetitions):
            command = self.export(capture, form)
            begin = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            times.append(time.perf_counter() - begin)
        return statistics.median(times)

    def gzip_seconds(self, capture: Path) -> float:
        files = [str(path) for path in capture.rglob("*") if path.is_file()]
        times = []
        for _ in range(self.repetitions):
            begin = time.perf_counter()
            subprocess.run(["gzip", "-1", "-c", *files], check=True, stdout=subprocess.DEVNULL)
            times.append(time.perf_counter() - begin)
        return statistics.median(times)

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

    def reading(self, capture: Path, small: Path, large: Path) -> Reading:
        return Reading(
            csv=self.seconds(capture, "csv"),
            json=self.seconds(capture, "json"),
            memory=self.memory(capture),
            tenfold_time=self.seconds(large, "csv") / self.seconds(small, "csv"),
            tenfold_memory=self.memory(large) / self.memory(small),
        )


def measure(build: Path, shared: Path, repetitions: int) -> Exports:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(build, shared, Path(scratch), repetitions)
        vendors = bench.vendors_capture()
        small, large = bench.our_capture(RUNS), bench.our_capture(10 * RUNS)
        return Exports(
            gzip=bench.gzip_seconds(vendors),
            bytes_per_task=sum(f.stat().st_size for f in small.iterdir()) / RUNS / KERNELS_PER_RUN,
            ours=bench.reading(small, small, large),
            vendors=bench.reading(vendors, bench.converted(small), bench.converted(large)),
        )
