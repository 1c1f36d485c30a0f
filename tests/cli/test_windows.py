"""A window far into a capture, which decodes little of it, against the whole capture's export."""

import os
import subprocess
import sys
from decimal import Decimal

import pytest
from outputs import table

# Device 0 is always busy. Device 1 has one kernel from 2.2 to 3.0 s, with another queued behind it.
PROGRAM = """
import sys, time
import aclprof
from aclprof import sim
with aclprof.profile(sys.argv[1], devices=[0, 1]):
    start = time.monotonic()
    sim.set_device(0)
    kernels = [sim.Kernel(f"op{i}", 40 + i, inputs=[[8, i + 1]]) for i in range(20)]
    rare = [sim.Kernel("long", 800_000), sim.Kernel("queued", 100)]
    with aclprof.range("whole run"):
        while time.monotonic() < start + 4:
            if rare and time.monotonic() > start + 2.2:
                sim.set_device(1)
                while rare:
                    rare.pop(0).launch()
                sim.set_device(0)
            with aclprof.step("step"):
                for kernel in kernels:
                    kernel.launch()
                sim.synchronize()
"""


@pytest.fixture(scope="module")
def capture(build, tmp_path_factory):
    out = tmp_path_factory.mktemp("capture")
    environment = os.environ | {"PYTHONPATH": str(build / "python")}
    subprocess.run([sys.executable, "-c", PROGRAM, out], env=environment, check=True, timeout=100)
    return out


@pytest.fixture(scope="module")
def export(aclprof, capture, tmp_path_factory):
    def run(*window):
        out = tmp_path_factory.mktemp("tables")
        aclprof("export", capture, "--format", "csv", "--out", out, *window)
        return out

    return run


def operators(folder):
    """Without the gap to the row before, which for the first lies outside a window."""
    return [row | {"Task Wait Time(us)": ""} for row in table(folder, "op_summary")]


def span(row):
    start = Decimal(row["Task Start Time(us)"])
    return start, start + Decimal(row["Task Duration(us)"])


@pytest.mark.parametrize("window", [(2.05, 2.1), (2.6, 2.7), (2.9, 3.3), (3.5, 3.6)])
def test_a_window_has_what_the_whole_has_there(export, window):
    whole, part = export(), export(f"--from={window[0]}s", f"--to={window[1]}s")
    found = operators(part)
    # The window's edges, to within the shortest kernels in it.
    short = [span(row) for row in found if row["Device_id"] == "0"]
    first, last = short[0][1], short[-1][0]
    expected = [row for row in operators(whole) if span(row)[1] >= first and span(row)[0] <= last]
    assert len(short) > 20
    assert [row for row in found if span(row)[1] >= first and span(row)[0] <= last] == expected

    def steps(folder):
        return [list(row.values())[2:] for row in table(folder, "step_trace_time")]

    assert steps(part) and all(step in steps(whole) for step in steps(part)[:3] + steps(part)[-3:])
    assert "whole run" in [row["message"] for row in table(part, "msprof_tx")]


TWO_BUSY_DEVICES = """
import sys, time
import aclprof
from aclprof import sim
with aclprof.profile(sys.argv[1], devices=[0, 1]):
    start, work = time.monotonic(), {}
    for device in 0, 1:
        sim.set_device(device)
        work[device] = [sim.Kernel("op", 400), sim.Kernel.all_reduce(4096, [0, 1])]
    while time.monotonic() < start + 3:
        with aclprof.step("step"):
            for device, kernels in work.items():
                sim.set_device(device)
                for kernel in kernels[: int(sys.argv[2])]:
                    kernel.launch()
            for device in work:
                sim.set_device(device)
                sim.synchronize()
        time.sleep(0.01)
"""


@pytest.mark.parametrize("kernels", [1, 2], ids=["apart", "with collectives"])
def test_a_window_keeps_each_devices_steps_and_collectives(aclprof, build, tmp_path, kernels):
    environment = os.environ | {"PYTHONPATH": str(build / "python")}
    command = [sys.executable, "-c", TWO_BUSY_DEVICES, tmp_path / "capture", str(kernels)]
    subprocess.run(command, env=environment, check=True, timeout=100)

    def rows(name, *window):
        aclprof("export", tmp_path / "capture", "--format=csv", "--out", tmp_path / name, *window)
        found = table(tmp_path / name, "kernel_details")
        return {
            (r["Device_id"], r["Name"], r["Start Time(us)"], r["Step Id"] != "N/A") for r in found
        }

    whole = rows("whole")
    for tenth in range(21, 28):
        part = rows(str(tenth), f"--from={tenth}00ms", f"--to={tenth + 2}00ms")
        assert part and part <= whole
