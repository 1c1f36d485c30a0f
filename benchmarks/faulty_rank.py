"""A rank of the example server that suffers planted faults, and logs what each step really took.

The host's faults are real. The device's are the simulator's.
"""

import gc
import json
import mmap
import os
import random
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import aclprof
from server import LAYERS, Batch, Rank

# Our own, of version 1. The one that throttles is made inside it.
_OWN = re.search(r"[:,]cpu(,\w+)?:/(.*)", Path("/proc/self/cgroup").read_text())
CGROUP = Path("/sys/fs/cgroup/cpu", _OWN[2] if _OWN else "")
HOG = """
import sys, time
for line in sys.stdin:
    end = time.monotonic() + float(line)
    while time.monotonic() < end: pass
"""

# What the report must give as the first cause of each kind: its state, or else its kind.
CAUSES = {
    "collection": "garbage_collection",
    "sleep": "blocked",
    "lock": "blocked",
    "busy_loop": "busy",
    "cpu_hog": "cpu_wait",
    "throttling": "cgroup_throttling",
    "page_faults": "page_faults",
    "slow_operator": "operator",
    "low_clock": "slow_device",
}
ON_DEVICE = {"slow_operator", "low_clock"}


def possible_kinds() -> list[str]:
    """A hog that is sure to get the CPU needs root, and throttling a cgroup of our own."""
    lacking = {"cpu_hog"} if os.geteuid() != 0 else set()
    if not os.access(CGROUP / "cpu.cfs_quota_us", os.W_OK):
        lacking.add("throttling")
    return [kind for kind in CAUSES if kind not in lacking]


def spin(seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


class HostFaults:
    """Each method takes about so many seconds."""

    def __init__(self, kinds: list[str]) -> None:
        self.heap: list[list[int]] = []
        self.hog: subprocess.Popen[bytes] | None = None
        self.cgroup: Path | None = None
        if "cpu_hog" in kinds:
            self.hog = subprocess.Popen(
                [sys.executable, "-c", HOG], stdin=subprocess.PIPE, bufsize=0
            )
            os.sched_setscheduler(self.hog.pid, os.SCHED_FIFO, os.sched_param(1))
        if "throttling" in kinds:
            self.cgroup = CGROUP / f"aclprof-benchmark-{os.getpid()}"
            self.cgroup.mkdir()
            self.set_quota(period_us=100_000, quota_us=1_000_000)
            (self.cgroup / "cgroup.procs").write_text("0")

    def close(self) -> None:
        if self.hog:
            self.hog.communicate()
        if self.cgroup:
            (CGROUP / "cgroup.procs").write_text("0")
            self.cgroup.rmdir()

    def set_quota(self, period_us: int, quota_us: int) -> None:
        assert self.cgroup
        (self.cgroup / "cpu.cfs_period_us").write_text(str(period_us))
        (self.cgroup / "cpu.cfs_quota_us").write_text(str(quota_us))

    def collection(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            gc.collect()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def lock(self, seconds: float) -> None:
        held = threading.Lock()
        held.acquire()
        threading.Timer(seconds, held.release).start()
        held.acquire()

    def busy_loop(self, seconds: float) -> None:
        spin(seconds)

    def cpu_hog(self, seconds: float) -> None:
        assert self.hog and self.hog.stdin
        cpus = os.sched_getaffinity(0)
        for pid in (0, self.hog.pid):
            os.sched_setaffinity(pid, {max(cpus)})
        self.hog.stdin.write(f"{seconds}\n".encode())
        spin(0.0002)
        os.sched_setaffinity(0, cpus)

    def throttling(self, seconds: float) -> None:
        """Runs under the least quota that there is, until it has been stopped once."""
        self.set_quota(period_us=int(max(seconds, 0.02) * 1e6), quota_us=1000)
        start = last = time.monotonic()
        while (now := time.monotonic()) - last < 0.008 and now - start < 0.2:
            last = now
        self.set_quota(period_us=100_000, quota_us=1_000_000)

    def page_faults(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            with mmap.mmap(-1, 1 << 20, flags=mmap.MAP_PRIVATE) as fresh:
                fresh[:: mmap.PAGESIZE] = bytes(len(fresh) // mmap.PAGESIZE)


def hold_innocent_ranges() -> None:
    """What a server's other threads do, and must never be blamed for."""
    while True:
        with aclprof.range("innocent"):
            time.sleep(0.05)


class FaultyRank(Rank):
    """One step in about 25 has a fault on one rank. The log has a line for each step."""

    def __init__(
        self, seed: int, kinds: list[str], declares: bool, log: Path, rank: int, ranks: int
    ) -> None:
        super().__init__(rank, ranks)
        self.kinds, self.declares, self.log = kinds, declares, log / f"rank{rank}.json"
        self.chance = random.Random(seed)  # The same on every rank.
        self.next_fault = 20
        self.faults = HostFaults(kinds)
        self.fault: dict[str, object] = {}
        self.seconds = 0.0
        self.rows: list[dict[str, object]] = []
        self.counters: list[int] = []
        self.continues = False
        threading.Thread(target=hold_innocent_ranges, daemon=True).start()

    def step(self) -> AbstractContextManager[object]:
        return super().step() if self.declares else aclprof.range("engine_step")

    def declare(self, batch: Batch) -> None:
        if self.declares:
            super().declare(batch)

    def plan(self) -> None:
        self.fault = {}
        if not self.kinds or self.steps + 1 < self.next_fault or not self.continues:
            return
        self.next_fault = self.steps + self.chance.randint(10, 40)
        kind = self.chance.choice(self.kinds)
        place = (
            "device" if kind in ON_DEVICE else self.chance.choice(["between", "prepare", "sample"])
        )
        self.seconds = 0.002 * 2 ** self.chance.uniform(0, 5)
        if self.chance.randrange(self.ranks) == self.rank:
            self.fault = {"kind": kind, "place": place}

    def suffer(self, place: str) -> None:
        if self.fault.get("place") != place:
            return
        fault: Callable[[float], None] = getattr(self.faults, str(self.fault["kind"]))
        start = time.monotonic_ns()
        fault(self.seconds)
        self.fault["added_ns"] = time.monotonic_ns() - start

    def prepare(self, batch: Batch) -> list[tuple[str, float, list[list[int]]]]:
        self.suffer("prepare")
        layer = super().prepare(batch)
        if self.fault.get("kind") == "slow_operator":
            which = self.steps % len(layer)
            name, us, shapes = layer[which]
            layer[which] = (name, us + self.seconds * 1e6 / LAYERS, shapes)
            self.fault |= {"added_ns": self.seconds * 1e9, "operator": name}
        if self.fault.get("kind") == "low_clock":
            usual_s = LAYERS * sum(us for _, us, _ in layer) / 1e6
            mhz = max(round(1800 * usual_s / (usual_s + self.seconds)), 400)
            self.sim.set_core_frequency(mhz)
            self.fault["added_ns"] = usual_s * (1800 / mhz - 1) * 1e9
        return layer

    def sample(self, batch: Batch) -> None:
        if self.fault.get("kind") == "low_clock":
            self.sim.set_core_frequency(1800)
        super().sample(batch)
        self.suffer("sample")

    def waited_ns(self) -> int:
        """For a CPU, by the scheduler's own counters: this thread and the simulator's."""
        if not self.counters:
            for task in Path("/proc/self/task").iterdir():
                with suppress(FileNotFoundError, ProcessLookupError):  # Some threads come and go.
                    name = (task / "comm").read_text()
                    if task.name == str(os.getpid()) or name.startswith("aclsim"):
                        self.counters.append(os.open(task / "schedstat", os.O_RDONLY))
        return sum(int(os.pread(counter, 100, 0).split()[1]) for counter in self.counters)

    def run(self, batch: Batch) -> None:
        self.continues = any(sequence.made for sequence in batch)
        self.plan()
        start = time.monotonic_ns()
        self.suffer("between")
        super().run(batch)
        ns = time.monotonic_ns() - start
        self.rows.append({"ns": ns, "waited_ns": self.waited_ns(), **self.fault})

    def close(self) -> None:
        self.faults.close()
        self.log.write_text(json.dumps(self.rows))
