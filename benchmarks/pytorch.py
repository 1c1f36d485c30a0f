"""Measures aclprof beside PyTorch's profiler, and beside torch_npu's analysis.

It needs the packages that scripts/test-integrations installs.
"""

import argparse
import contextlib
import importlib
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import torch
from exports import seconds
from table import Row
from transformers import AutoModelForCausalLM

TESTS = Path(__file__).resolve().parent.parent / "tests"
TOKENS = 16
MEASURES = ("Until the trace is on disk", "The same, as CPU of all threads", "Generating alone")
LAYERS = 5556  # Each of three steps has six operators in a layer, which makes 100,008.

Profiler = Callable[[], contextlib.AbstractContextManager[Any]]


@contextlib.contextmanager
def ours() -> Iterator[None]:
    aclprof = importlib.import_module("aclprof")
    aclprof.torch.attach()
    with tempfile.TemporaryDirectory() as scratch, aclprof.profile(scratch):
        yield
    if aclprof.losses():
        raise RuntimeError(f"records were dropped: {aclprof.losses()}")


@contextlib.contextmanager
def theirs() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as scratch:
        with torch.profiler.profile(record_shapes=True) as profiler:
            yield
        profiler.export_chrome_trace(f"{scratch}/trace.json")


def take_turns(model: Any, profiler: Profiler, turns: Connection) -> None:
    """Answers each turn with its MEASURES."""
    prompt = torch.arange(100, 110).unsqueeze(0)
    while turns.recv():
        wall, cpu = time.perf_counter(), time.process_time()
        with profiler():
            start = time.perf_counter()
            model.generate(prompt, max_new_tokens=TOKENS, min_new_tokens=TOKENS, pad_token_id=0)
            elapsed = time.perf_counter() - start
        turns.send((time.perf_counter() - wall, time.process_time() - cpu, elapsed))


def slowdown_rows(rounds: int) -> Iterator[Row]:
    os.environ["KINETO_LOG_LEVEL"] = "6"  # Silent.
    torch.set_num_threads(1)  # Threads that spin would hide what the profilers spend.
    model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    # Forks share the weights' pages, whose placement alone moves the time by more than we do.
    pipes = []
    for profiler in (contextlib.nullcontext, ours, theirs):
        near, far = multiprocessing.Pipe()
        multiprocessing.get_context("fork").Process(
            target=take_turns, args=(model, profiler, far), daemon=True
        ).start()
        pipes.append(near)

    times: list[list[tuple[float, ...]]] = [[], [], []]
    for turn in range(rounds + 1):
        for which in ((turn + offset) % 3 for offset in range(3)):
            pipes[which].send(True)
            times[which].append(pipes[which].recv())

    def slower(which: int, clock: int) -> float:
        pairs = zip(times[which][1:], times[0][1:], strict=True)
        return 100 * statistics.median(a[clock] / b[clock] - 1 for a, b in pairs)

    yield Row(f"distilgpt2, {TOKENS} tokens", statistics.median(t[0] for t in times[0]), "s")
    for clock, measure in enumerate(MEASURES):
        yield Row(f"{measure}: aclprof", slower(1, clock), "% more")
        yield Row(f"{measure}: `torch.profiler`", slower(2, clock), "% more")
        yield Row(f"{measure}: ours over theirs", slower(1, clock) / slower(2, clock), "×", 0.2)


def analysis_rows(build: Path) -> Iterator[Row]:
    aclprof = str(build / "bin/aclprof")
    with tempfile.TemporaryDirectory() as scratch:
        first, second = f"{scratch}/first_ascend_pt", f"{scratch}/second_ascend_pt"
        workload = [sys.executable, str(TESTS / "frameworks/workload.py")]
        variables = os.environ | {"PYTHONPATH": str(build / "python"), "ACLPROF_LOSSLESS": "on"}
        subprocess.run([*workload, first, "eager", str(LAYERS)], env=variables, check=True)
        shutil.copytree(first, second)
        export = [aclprof, "export", first, "--format", "torch", "--out"]
        native = statistics.median(seconds([*export, f"{scratch}/{run}"]) for run in range(5))
        analyse = [sys.executable, str(TESTS / "integrations/analyse.py"), second]
        python = seconds([aclprof, "stand-in", "--", *analyse])
    yield Row("100,000 operators: `export --format torch`", native, "s")
    yield Row("100,000 operators: torch_npu's analysis over our `msprof`", python, "s")
    yield Row("100,000 operators: theirs over ours", python / native, "×", at_least=50)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=60)
    args = parser.parse_args()
    build = args.build.resolve()
    sys.path.insert(0, str(build / "python"))
    print("| Measure | Result | Target | |\n|---|---|---|---|")
    print(*analysis_rows(build), sep="\n", flush=True)
    print(*slowdown_rows(args.rounds), sep="\n")


if __name__ == "__main__":
    main()
