"""Our own captures of the simulator, through the command and on to the vendor's cluster tool."""

import os
import subprocess

import pytest
from outputs import assert_lanes_nest, only, slices, strict_json, table, timeline

RUNS = 3
EVERY_FLAG, PIPES = "0x11FF", "1"
KERNELS = ["fc1", "gelu", "fc2", "loss", "fc2_grad", "gelu_grad", "fc1_grad", "update"]
# What examples/models/data_parallel.pbtxt says that they take.
COMPUTING_US = 120 + 25 + 120 + 15 + 240 + 35 + 240 + 90


@pytest.fixture(scope="module")
def record(build, tmp_path_factory):
    def run(model, devices, runs, **settings):
        out = tmp_path_factory.mktemp("capture")
        command = [build / "tests/profile_model", model, out, EVERY_FLAG, PIPES, str(devices)]
        command += ["marked"] * runs
        subprocess.run(command, env=os.environ | settings, check=True, timeout=120)
        return only(out, "PROF_*")

    return run


@pytest.fixture(scope="module")
def four_ranks(record, root):
    model = root / "examples/models/data_parallel.pbtxt"
    return record(model, 4, RUNS, ACLSIM_SLOW_DEVICE="2=2")


def operators(directory):
    return [row for row in table(directory, "op_summary") if row["Task Type"] != "COMMUNICATION"]


def test_four_ranks_fill_the_tables_and_the_timeline(aclprof, four_ranks, tmp_path):
    said = aclprof("export", four_ranks, "-o", tmp_path).stderr
    assert "simulated" in said and "simulated" in (tmp_path / "aclprof_notes.txt").read_text()
    assert "SIMULATED" in aclprof("report", four_ranks).stdout

    assert [row["Op Name"] for row in operators(tmp_path)] == KERNELS * RUNS * 4
    assert [row["Count"] for row in table(tmp_path, "communication_statistic")] == [
        f"{2 * RUNS}"
    ] * 4
    for row in table(tmp_path, "step_trace_time"):
        expected = COMPUTING_US * (2 if row["Device_id"] == "2" else 1)
        assert float(row["Computing"]) == pytest.approx(expected, rel=0.01)
    assert len(table(tmp_path, "step_trace")) == 4 * RUNS
    assert len(table(tmp_path, "l2_cache")) == len(operators(tmp_path))
    assert len(strict_json(tmp_path / "analyze/device_3/communication.json")) == 2 * RUNS + 1
    matrix = strict_json(tmp_path / "analyze/device_3/communication_matrix.json")
    assert all(set(links) == {"3-0", "3-1", "3-2", "3-3"} for links in matrix.values())

    events = timeline(tmp_path)
    assert_lanes_nest(events)
    assert sum(e["name"].startswith("hcom_") for e in slices(events, "Communication")) == 8 * RUNS
    for call in slices(events, "CANN"):  # As the vendor names them.
        if call["args"]["level"] == "communication":
            assert call["name"] == "Communication@" + call["args"]["item_id"]
    starts, ends = ({e["name"] for e in events if e["ph"] == phase} for phase in "sf")
    assert sum(name.startswith("MsTx") for name in ends) == 4 * RUNS
    assert ends <= starts


def test_replay_comes_back_directly_and_through_the_vendors_format(
    aclprof, record, shared, tmp_path
):
    workload = shared / "data/workloads/llm"
    capture = record(workload / "kernel_details.csv", 1, 1, ACLSIM_PACE="0")
    aclprof("export", capture, "-f", "prof", "-o", tmp_path / "raw")
    expected = [
        r for r in table(workload, "kernel_details") if r["Accelerator Core"] != "COMMUNICATION"
    ]
    for source, out in ((capture, tmp_path / "direct"), (tmp_path / "raw", tmp_path / "converted")):
        assert "simulated" in aclprof("export", source, "-f", "csv", "-o", out).stderr
        assert len(expected) == 2448
        for ours, theirs in zip(operators(out), expected, strict=True):
            assert (ours["Op Name"], ours["OP Type"]) == (theirs["Name"], theirs["Type"])
            recorded = float(theirs["Duration(us)"])
            assert float(ours["Task Duration(us)"]) == pytest.approx(recorded, abs=0.041, rel=1e-4)


def test_a_capture_of_one_device_becomes_a_rank_in_place(aclprof, record, root):
    capture = record(root / "examples/models/resnet50.pbtxt", 1, 1)
    aclprof("export", capture)
    assert strict_json(capture / "device_0/info.json.0")["platform_version"] == "5"
    assert (capture / "analyze").is_dir()
    assert "conv1" in aclprof("report", capture, "--top", "99").stdout
