"""A framework's modules and operators through the C calls, on a machine without an NPU."""

import json
import os
import subprocess
import sys

import pandas
import pytest

FRAMEWORK = """if True:
    import contextlib, ctypes, time

    library = ctypes.CDLL("libaclprof.so.1")
    assert library.aclprofxUseCpuAsDevice() == 0

    @contextlib.contextmanager
    def module(name):
        assert library.aclprofxModulePush(name.encode()) == 0
        yield
        library.aclprofPop()

    @contextlib.contextmanager
    def op(name, ms=0, shape=(), on_cpu=True):
        tensor = (ctypes.c_uint32 * 11)(0, 0, 1, *shape)
        count = ctypes.c_size_t(bool(shape))
        assert library.aclprofxOperatorPush(name.encode(), tensor, count, on_cpu) == 0
        time.sleep(ms / 1000)
        yield
        library.aclprofPop()

    def forward():
        with module("Net"):
            for layer in range(2):
                with module(f"h.{layer} (Block)"), op("linear", 1), op("mm", 5, (70000, 3)):
                    pass
            with op("mul"), op("mul", 2):  # Only picks an overload.
                pass
            with op("add"):
                with op("add"):
                    pass
                with op("copy"):
                    pass
            with op("elsewhere", on_cpu=False):
                pass
"""


@pytest.fixture(scope="module")
def capture(aclprof, tmp_path_factory):
    directory = tmp_path_factory.mktemp("cpu")
    program = FRAMEWORK + "    for _ in range(3): forward()"
    aclprof("run", "-o", directory, "--", sys.executable, "-c", program)
    return directory


def test_operators_are_tasks_that_last_their_own_time(package, capture):
    loaded = package.load(capture)
    tasks = pandas.DataFrame(loaded.operators)
    assert list(tasks.name[:8]) == ["mm", "linear"] * 2 + ["mul", "add", "copy", "add"]
    assert list(tasks.step) == [1] * 8 + [2] * 8 + [3] * 8
    assert (tasks.start_ns.diff()[1:] >= tasks.duration_ns.shift()[1:]).all()
    least_ns = tasks.groupby("name").duration_ns.min()
    assert least_ns["mm"] >= 5e6 > least_ns["linear"] >= 1e6 and least_ns["mul"] >= 2e6
    assert set(tasks.core) == {"CPU"} and not loaded.simulated
    assert set(tasks.input_shapes[tasks.name == "mm"]) == {"70000,3"}
    assert len(loaded.ranges["message"]) == 0 and loaded.losses == {}


def test_scopes_add_up(aclprof, capture):
    report = json.loads(aclprof("report", capture, "--json").stdout)
    scopes = {(s["depth"], s["name"]): s for s in report["scopes"]}
    assert scopes[2, "h.* (Block)"]["count"] == 6
    assert scopes[1, "Net"]["host_ns"] == pytest.approx(
        sum(scope["host_self_ns"] for scope in scopes.values()), abs=len(scopes)
    )
    operators = {op["name"]: op["total_ns"] for op in report["operators"]}
    assert scopes[3, "linear"]["host_self_ns"] == pytest.approx(operators["linear"], abs=1)
    one_step = json.loads(aclprof("report", capture, "--json", "--steps", "2").stdout)
    assert [s["count"] for s in one_step["scopes"] if s["name"] in ("Net", "mm")] == [1, 2]


def test_the_timeline_has_the_operators_where_they_ran(aclprof, capture, tmp_path):
    aclprof("export", capture, "--format", "json", "--out", tmp_path)
    (path,) = tmp_path.glob("*.json")
    assert "NPU" not in path.read_text()
    events = json.loads(path.read_text())
    mm, linear = (next(e for e in events if e["name"] == name) for name in ("mm", "linear"))
    assert (mm["args"]["Input Dims"], mm["args"]["Input type"]) == ("70000,3", "FLOAT16")
    assert linear["tid"] == mm["tid"] and linear["dur"] >= mm["dur"] + 1000


@pytest.mark.parametrize("under_run", [False, True])
def test_a_subscription_gets_them(build, tmp_path, under_run):
    program = "import aclprof\n" + FRAMEWORK
    program += """
    with aclprof.subscribe(device=0) as operators:
        forward()
    assert [op.duration_ns >= 5e6 for op in operators if op.name == "mm"] == [True, True]
    """
    run = [build / "bin/aclprof", "run", "-o", tmp_path, "--"] if under_run else []
    variables = {"PYTHONPATH": str(build / "python"), "ACLPROF_SUBSCRIBE_DURING_CAPTURE": "on"}
    subprocess.run([*run, sys.executable, "-c", program], env=os.environ | variables, check=True)


def test_the_users_own_sitecustomize_still_runs(aclprof, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("mine = True")
    program = "import sitecustomize; assert sitecustomize.mine"
    flags = ["-o", tmp_path, "--environment", f"PYTHONPATH={tmp_path}"]
    aclprof("run", *flags, "--", sys.executable, "-c", program)
