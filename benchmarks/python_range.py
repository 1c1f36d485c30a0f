"""The cost of a range in Python, beside that of nvtx.annotate, while aclprof records both.

PYTHONPATH=build/python .venv/bin/python benchmarks/python_range.py
"""

import importlib
import os
import statistics
import tempfile
import time
import timeit
from typing import Any

import aclprof

CALLS = 20_000
ROUNDS = 15
FORMS = {
    "with a new object": ("", "with annotate('range'): pass"),
    "with a kept object": ("kept = annotate('range')", "with kept: pass"),
    "decorated call": ("function = annotate('range')(lambda: None)", "function()"),
}


def nanoseconds(annotate: Any, setup: str, statement: str) -> float:
    timer = timeit.Timer(statement, setup, time.thread_time, {"annotate": annotate})
    return timer.timeit(CALLS) / CALLS * 1e9


def main() -> None:
    os.environ["NVTX_INJECTION64_PATH"] = str(aclprof.library_path())
    nvtx = importlib.import_module("nvtx")
    aclprof.set_option("lossless", True)
    print("| Form | aclprof.range, ns | nvtx.annotate, ns | Ratio |\n|---|---|---|---|")
    for form, code in FORMS.items():
        with tempfile.TemporaryDirectory() as directory:
            with aclprof.profile(directory, devices=[]) as profile:
                rounds = [
                    (nanoseconds(aclprof.range, *code), nanoseconds(nvtx.annotate, *code))
                    for _ in range(ROUNDS)
                ]
            recorded = len(profile.load().ranges["message"])
        if recorded != 2 * CALLS * ROUNDS:
            raise SystemExit(f"only {recorded} ranges were recorded")
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {form} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
