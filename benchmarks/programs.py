"""Runs the Google Benchmark programs, ours and the peers', and reads their results."""

import json
import math
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

# By benchmark and then by counter; "real_time" is nanoseconds per iteration.
Results = dict[str, dict[str, float]]
NO_NETWORK = "unshare", "--map-root-user", "--net"


def run(program: Path, repetitions: int, *flags: str, prefix: Sequence[str] = ()) -> Results:
    """Gives medians. A repetition that dropped records is left out, and counted as "dropped"."""
    command = [*prefix, str(program), "--benchmark_format=json", "--benchmark_min_time=0.3"]
    command += [f"--benchmark_repetitions={repetitions}", *flags]
    command += ["--benchmark_enable_random_interleaving=true", "--benchmark_filter=-^Count"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    failed: Counter[str] = Counter()
    for row in json.loads(output)["benchmarks"]:
        name = "/".join(p for p in row["run_name"].split("/") if not p.startswith("iterations:"))
        if row.get("error_occurred"):
            failed[name] += 1
        elif row["run_type"] == "iteration":
            for counter, value in row.items():
                if isinstance(value, float):
                    samples[name][counter].append(value)
    return {
        name: {counter: statistics.median(values) for counter, values in counters.items()}
        | {"dropped": failed[name]}
        for name, counters in samples.items()
        if failed[name] < repetitions / 2
    }


def instructions(program: Path, name: str, prefix: Sequence[str] = ()) -> float:
    """For each call of the benchmark Count<name>, as callgrind counts them."""
    if not program.exists() or shutil.which("valgrind") is None:
        return math.nan
    command = [*prefix, "valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
    command += ["--collect-atstart=no", "--toggle-collect=*CountedCalls*", "--fair-sched=yes"]
    command += [str(program), "--benchmark_format=json", f"--benchmark_filter=^Count/?{name}"]
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    (row,) = json.loads(result.stdout)["benchmarks"]
    collected = re.search(r"Collected : (\d+)", result.stderr)
    return int(collected[1]) / float(row["calls"]) if collected and "calls" in row else math.nan


def run_tracy(program: Path, repetitions: int) -> Results:
    if not program.exists():
        return {}
    return run(program, repetitions, prefix=NO_NETWORK)


def lttng(*arguments: str) -> str:
    command = ["lttng", "--no-sessiond", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run_lttng(program: Path, repetitions: int) -> Results:
    """With a session that writes to disk, has as much buffer as we do, and may not drop."""
    if not program.exists():
        return {}
    # It ends by itself if a daemon is running already, and that one serves as well.
    daemon = subprocess.Popen(["lttng-sessiond", "--no-kernel", "--quiet"])
    session = f"aclprof-peer-{os.getpid()}"
    try:
        time.sleep(1)
        with tempfile.TemporaryDirectory() as trace:
            lttng("create", session, f"--output={trace}")
            buffers = ["--subbuf-size=2M", "--num-subbuf=8", "--blocking-timeout=inf"]
            lttng("enable-channel", "--userspace", f"--session={session}", *buffers, "main")
            lttng("enable-event", "--userspace", f"--session={session}", "--channel=main", "peer:*")
            lttng("start", session)
            results = run(program, repetitions, prefix=["env", "LTTNG_UST_ALLOW_BLOCKING=1"])
            lttng("destroy", session)
            size = sum(file.stat().st_size for file in Path(trace).rglob("main_*"))
        pairs = results["PushPop"]
        pairs["bytes/event"] = size / (pairs["events"] * repetitions)
        return results
    finally:
        daemon.terminate()
        daemon.wait()
