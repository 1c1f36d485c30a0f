"""Measures `aclprof fleet` on captures of the language-model workload, beside `export`.

It needs DuckDB and pyarrow in the first python3 on the path.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from exports import KERNELS_PER_RUN, Bench
from table import Row

CAPTURES = 10
RUNS = 20


def measure(command: list[str | Path], output: Path) -> tuple[float, float, float]:
    """The elapsed and CPU seconds, and the peak of resident MiB."""
    shutil.rmtree(output, ignore_errors=True)
    begin = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - begin, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def rows(bench: Bench) -> Iterator[Row]:
    tree, lake, tables = (bench.scratch / name for name in ("tree", "lake", "tables"))
    for number in range(10 * CAPTURES):
        folder = tree / str(number // CAPTURES)
        folder.mkdir(parents=True, exist_ok=True)
        # Times that repeat exactly would compress to nothing.
        os.environ.update(ACLSIM_JITTER="0.05", ACLSIM_SEED=str(number + 1))
        shutil.move(bench.our_capture(RUNS), folder)
    aclprof = bench.build / "bin/aclprof"
    commands: list[tuple[list[str | Path], Path]] = [
        ([aclprof, "fleet", "ingest", tree / "0", lake], lake),
        ([aclprof, "export", tree, "--format", "csv", "--out", tables], tables),
        ([aclprof, "fleet", "ingest", tree, lake], lake),
    ]
    turns = [[measure(*command) for command in commands] for _ in range(bench.repetitions)]
    few, export, many = (
        [statistics.median(turn[which][figure] for turn in turns) for figure in range(3)]
        for which in range(3)
    )
    tasks = 10 * CAPTURES * RUNS * KERNELS_PER_RUN
    yield Row(f"Ingest of {10 * CAPTURES} captures, with {tasks:,} tasks", many[0], "s")
    yield Row("The same, against `export --format csv`", many[0] / export[0], "×", 2)
    yield Row("CPU time of ingest, per task", many[1] / tasks * 1e6, "µs")
    yield Row("The lake, against the captures", size(lake) / size(tree), "×", 2)
    yield Row("The lake, per task", size(lake) / tasks, "bytes")
    yield Row("The rollup, per capture", size(lake / "rollup") / (10 * CAPTURES) / 1000, "kB")
    yield Row("Time, against a tenth of the captures", many[0] / few[0], "×", 11)
    yield Row("Peak memory of ingest", many[2], "MiB")
    yield Row("Peak memory, against a tenth of the captures", many[2] / few[2], "×", 1.5)
    yield Row("Ingest again, with nothing new", measure(commands[2][0], tables)[0], "s")
    yield Row("`fleet report`", measure([aclprof, "fleet", "report", lake], tables)[0], "s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--repetitions", type=int, default=3)
    args = parser.parse_args()
    shared = Path(__file__).resolve().parents[2] / "shared"
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.build.resolve(), shared, Path(scratch), args.repetitions)
        print("| Measure | Result | Target | |\n|---|---|---|---|")
        print(*rows(bench), sep="\n")


if __name__ == "__main__":
    main()
