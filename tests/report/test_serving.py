"""Real programs with real stalls, through the Python package and the simulator."""

import json
import os
import subprocess
import sys
import textwrap
import time

import pytest
from scenes import MS

# Stalls of a few hundred milliseconds, beside which a busy machine's own are small.
LOOP = """
import gc, mmap, sys, threading, time
import aclprof
from aclprof import sim

def innocent():
    while True:
        with aclprof.range("innocent"):
            time.sleep(0.01)

def wait_for_disk():
    time.sleep(0.4)

def count_primes():
    end = time.thread_time() + 0.4
    while time.thread_time() < end:
        pass

def collect():
    end = time.monotonic() + 0.4
    while time.monotonic() < end:
        gc.collect()

def touch_pages():
    end = time.thread_time() + 0.4
    while time.thread_time() < end:
        with mmap.mmap(-1, 1 << 20, flags=mmap.MAP_PRIVATE) as fresh:
            fresh[::4096] = bytes(256)

heap = [[i] for i in range(300_000)]
faults = {20: wait_for_disk, 40: count_primes, 60: collect, 80: touch_pages}
sim.set_device(0)
kernel = sim.Kernel("MatMul", 2000, inputs=[[8, 4096]])
with aclprof.profile(sys.argv[1], devices=[0]):
    threading.Thread(target=innocent, daemon=True).start()
    for number in range(1, 101):
        with aclprof.range(f"step {number}"):
            with aclprof.range("prepare"):
                faults.get(number, int)()
            kernel.launch()
            sim.synchronize()
        with aclprof.range("between"):
            sim.Kernel("Copy", 10).launch()
            sim.synchronize()
"""


@pytest.fixture(scope="module")
def python(build):
    def start(*arguments, **variables):
        environment = os.environ | variables | {"PYTHONPATH": str(build / "python")}
        return subprocess.Popen([sys.executable, *map(str, arguments)], env=environment)

    return start


@pytest.fixture(scope="module")
def stalled_loop(python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("loop")
    (folder / "loop.py").write_text(LOOP)
    assert python(folder / "loop.py", folder / "out").wait(60) == 0
    return folder / "out"


@pytest.mark.parametrize(
    ("step", "state", "function"),
    [
        (20, "blocked", "wait_for_disk"),
        (40, "busy", "count_primes"),
        (60, "garbage_collection", None),
        (80, "page_faults", None),
    ],
)
def test_a_real_stall_is_told_by_its_state(as_json, stalled_loop, step, state, function):
    outliers = as_json("report", stalled_loop, "--step-range", "step *")["steps"]["outliers"]
    (outlier,) = (one for one in outliers if one["index"] == step)
    # On a busy machine it also waits for a CPU.
    cause = next(cause for cause in outlier["excess"] if cause["state"] != "cpu_wait")
    assert (cause["state"], cause["name"]) == (state, "prepare")
    assert function is None or cause["frames"][0].startswith(f"{function} at loop.py:")
    total_ns = sum(cause["excess_ns"] for cause in outlier["excess"])
    assert total_ns == pytest.approx(outlier["duration_ns"] - outlier["expected_ns"], abs=20)
    assert "innocent" not in json.dumps(outliers)


NATIVE_LOOP = """
#include <acl/acl_prof_ext.h>
#include <unistd.h>

void wait_for_disk(void) { usleep(400000); }

int main(void) {
  for (int number = 1; number <= 40; ++number) {
    aclprofxStepBegin(0);
    usleep(2000);
    if (number == 30) wait_for_disk();
    aclprofxStepEnd();
  }
  return 0;
}
"""


def test_a_native_stall_has_native_frames(aclprof, as_json, root, build, tmp_path):
    (tmp_path / "loop.c").write_text(NATIVE_LOOP)
    flags = [f"-I{root}/include", f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-laclprof"]
    subprocess.run(["cc", "-g", "loop.c", *flags, "-o", "loop"], cwd=tmp_path, check=True)
    aclprof("run", "--output", tmp_path / "out", "--", tmp_path / "loop")
    outliers = as_json("report", tmp_path / "out")["steps"]["outliers"]
    (outlier,) = (one for one in outliers if one["index"] == 30)
    cause = next(cause for cause in outlier["excess"] if cause["state"] == "blocked")
    assert any(frame.startswith("wait_for_disk") for frame in cause["frames"]), cause


def test_a_collection_on_a_worker_is_seen_under_run(aclprof, as_json, build, tmp_path):
    program = """
    import gc, threading, time
    import aclprof

    def serve():
        heap = [[i] for i in range(300_000)]
        for number in range(1, 41):
            with aclprof.step():
                time.sleep(0.002)
                end = time.monotonic() + 0.4 * (number == 30)
                while time.monotonic() < end:
                    gc.collect()

    worker = threading.Thread(target=serve)
    worker.start()
    worker.join()
    """
    python = ["env", f"PYTHONPATH={build}/python", sys.executable, "-c", textwrap.dedent(program)]
    aclprof("run", "--output", tmp_path, "--", *python)
    outliers = as_json("report", tmp_path)["steps"]["outliers"]
    (outlier,) = (one for one in outliers if one["index"] == 30)
    assert outlier["excess"][0]["state"] == "garbage_collection"


def test_without_a_device_every_step_keeps_its_load(python, as_json, tmp_path):
    program = """
    import sys, time
    import aclprof

    aclprof.set_option("lossless", "on")
    with aclprof.profile(sys.argv[1], devices=[]):
        for number in range(600):
            with aclprof.step():
                for id in range(256):
                    aclprof.serves(id, 2000 if (id, number % 20) == (0, 0) else 1)
                time.sleep(0.002)
    """
    assert python("-c", textwrap.dedent(program), tmp_path).wait(60) == 0
    kinds = as_json("report", tmp_path)["steps"]["kinds"]
    assert [(kind["name"], kind["count"]) for kind in kinds] == [("decode", 570), ("prefill", 30)]


def test_step_range_limits_every_table(aclprof, as_json, stalled_loop, tmp_path):
    report = as_json("report", stalled_loop, "--step-range", "step *,other")
    assert [(op["name"], op["count"]) for op in report["operators"]] == [("MatMul", 100)]
    assert "between" not in [row["name"] for row in report["ranges"] + report["idle"]]
    assert report["devices"][0]["total_ns"] <= report["steps"]["total_ns"]

    window = ["--step-range", "step *", "--steps", "20-21"]
    steps = as_json("report", stalled_loop, *window)["steps"]
    assert steps["count"] == 2 and steps["max_ns"] > 400 * MS
    (device,) = as_json("report", stalled_loop, *window)["devices"]
    assert device["idle_ns"] > 400 * MS  # All before the first of their kernels.
    aclprof("export", stalled_loop, *window, "-f", "csv", "-o", tmp_path)
    (table,) = tmp_path.glob("op_summary*.csv")
    assert table.read_text().count("MatMul") == 4 and "Copy" not in table.read_text()


@pytest.fixture(scope="module")
def example(python, root, tmp_path_factory):
    out = tmp_path_factory.mktemp("server")
    assert python(root / "examples/server.py", out, "--stall").wait(100) == 0
    return out


def test_the_example_names_the_late_rank_and_its_collection(aclprof, as_json, example):
    report = as_json("report", example)
    outlier = next(one for one in report["steps"]["outliers"] if one["index"] == 300)
    assert (outlier["late_rank"], outlier["excess"][0]["state"]) == (1, "garbage_collection")
    assert [peer["rank"] for peer in outlier["peers"]] == [0]
    kinds = {kind["name"]: kind["count"] for kind in report["steps"]["kinds"]}
    assert kinds["prefill"] == 2 * 80 and set(kinds) == {"prefill", "decode"}
    assert (report["requests"]["count"], report["requests"]["unfinished"]) == (80, 0)
    assert "chat-" not in json.dumps(report["ranges"])

    (request,) = as_json("report", example, "--request", "chat-7")["requests"]["slowest"]
    assert sum(wait["total_ns"] for wait in request["waits"]) == pytest.approx(
        request["total_ns"], abs=1000
    )
    assert {op["count"] for op in request["operators"]} == {3 * request["tokens"]}
    assert "MlpMatMul" in aclprof("report", example, "--request", "chat-7").stdout
    assert "no request has the id" in aclprof("report", example, "--request", "x", status=1).stderr


def test_the_page_has_ranks_side_by_side_and_a_request(open_report, example):
    page = open_report(example)
    page.select_option(
        "#step", page.locator("#step option", has_text="Step 300 ").first.inner_text()
    )
    assert "rank 1, late" in page.inner_text("#against") and "rank 0" in page.inner_text("#against")
    assert page.locator("#excess .name").first.inner_text().startswith("garbage collection")
    assert page.inner_text("#kinds").split("\n")[:2] == ["decode", "prefill"]
    page.select_option("#request", index=1)
    assert "prompt=" in page.inner_text("#request-facts")
    assert "its own decode steps" in page.inner_text("#waits")
    assert "MlpMatMul" in page.inner_text("#work")


def test_request_times_agree_with_a_stopwatch(python, as_json, tmp_path):
    """The stopwatch is read before and after each call, so a busy machine widens both bounds."""
    program = """
    import json, pathlib, sys, time
    import aclprof

    def timed(call):
        time.sleep(0.004)
        return time.perf_counter_ns(), call(), time.perf_counter_ns()

    times = {}
    with aclprof.profile(sys.argv[1], devices=[]):
        for id in range(20):
            begin = timed(lambda: aclprof.Request(id))
            request = begin[1]
            later = {"queue_ns": timed(lambda: aclprof.serves(request, 9))}
            later |= {"first_token_ns": timed(request.tokens), "total_ns": timed(request.end)}
            times[id] = {key: (t[0] - begin[2], t[2] - begin[0]) for key, t in later.items()}
    pathlib.Path(sys.argv[2]).write_text(json.dumps(times))
    """
    assert (
        python("-c", textwrap.dedent(program), tmp_path / "out", tmp_path / "times").wait(60) == 0
    )
    requests = {one["id"]: one for one in as_json("report", tmp_path / "out")["requests"]["all"]}
    for id, bounds in json.loads((tmp_path / "times").read_text()).items():
        for key, (least, most) in bounds.items():
            assert least - MS / 10 < requests[id][key] < most + MS / 10


def test_the_saves_of_a_hung_collective_show_who_never_arrived(python, as_json, tmp_path):
    program = """
    import os, threading, time
    import aclprof
    from aclprof import sim

    rank = int(os.environ["RANK"])
    sim.set_device(rank)
    kernels = sim.Kernel("MatMul", 1000), sim.Kernel.all_reduce(4096, range(3))

    def load_weights():
        time.sleep(1000)

    def serve():
        sim.set_device(rank)
        for number in range(1, 100):
            with aclprof.step():
                if (rank, number) == (1, 50):
                    load_weights()
                for kernel in kernels:
                    kernel.launch()
                sim.synchronize()

    threading.Thread(target=serve, daemon=True).start()
    time.sleep(100)
    """
    ranks = [
        python(
            "-c",
            textwrap.dedent(program),
            RANK=str(rank),
            ACLSIM_CLUSTER=str(tmp_path / "cluster"),
            ACLPROF_FLIGHT_OUTPUT=str(tmp_path / "saves" / str(rank)),
            ACLPROF_FLIGHT_THRESHOLD="auto",
            ACLPROF_FLIGHT_INTERVAL="0",
        )
        for rank in range(3)
    ]

    def hung():
        if len({path.parent for path in tmp_path.glob("saves/*/PROF_*")}) < 3:
            return None
        report = as_json("report", tmp_path / "saves")
        steps = [step for step in report["steps"]["outliers"] if not step["ended"]]
        return report if steps and len(steps[0]["peers"]) == 2 else None

    try:
        deadline = time.monotonic() + 50
        while not (report := hung()):
            assert time.monotonic() < deadline
            time.sleep(0.3)
    finally:
        for rank in ranks:
            rank.kill()
            rank.wait()
    (hang,) = report["hung_collectives"]
    assert (hang["arrived_ranks"], hang["absent_ranks"]) == ([0, 2], [1])
    assert "rank 1 never arrived" in report["summary"][0]
    step = next(step for step in report["steps"]["outliers"] if not step["ended"])
    assert step["late_rank"] == 1 and step["excess"][0]["frames"][0].startswith("load_weights")
