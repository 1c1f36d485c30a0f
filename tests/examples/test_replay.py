"""The example programs, end to end, on a real language model's kernels."""

import csv
import os
import subprocess
from decimal import Decimal

import pytest

TICK_US = Decimal("0.020")


@pytest.fixture(scope="module")
def table(shared):
    return shared / "data/workloads/llm/kernel_details.csv"


@pytest.fixture(scope="module")
def kernels(table):
    with table.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["Accelerator Core"] != "COMMUNICATION"]
    assert len(rows) == 2448
    return [(row["Name"], row["Type"], Decimal(row["Duration(us)"])) for row in rows]


def run(runs, *command):
    # A hundred runs would take 80 s in real time. They wrap the task ids three times.
    pace = {"ACLSIM_PACE": "1" if runs == 1 else "0"}
    result = subprocess.run(
        [*map(str, command), str(runs)],
        env=os.environ | pace,
        check=True,
        capture_output=True,
        text=True,
    )
    assert "aclprof:" not in result.stderr
    return result.stdout


def assert_replayed(got, expected):
    got = [row for row in got if not row[0].startswith(("hcom_", "keypoint_op"))]
    assert len(got) == len(expected)
    for index, (ours, theirs) in enumerate(zip(got, expected, strict=True)):
        assert ours[:2] == theirs[:2], index
        assert abs(ours[2] - theirs[2]) <= TICK_US, index


@pytest.mark.parametrize("runs", [1, 100])
def test_the_pipe_gives_every_kernel_in_order(build, table, kernels, runs):
    lines = run(runs, build / "examples/subscribe", table).splitlines()[1:]
    got = [(name, kind, Decimal(us)) for us, kind, name in map(str.split, lines)]
    assert_replayed(got, kernels * runs)


@pytest.mark.parametrize("runs", [1, 100])
def test_op_summary_gives_every_kernel_in_order(build, table, kernels, runs, tmp_path):
    run(runs, build / "examples/capture", table, tmp_path)
    out = tmp_path / "out"
    subprocess.run(
        [build / "bin/aclprof", "export", tmp_path, "--format", "csv", "--out", out], check=True
    )
    (path,) = out.rglob("op_summary_*.csv")
    with path.open(newline="") as file:
        rows = csv.DictReader(file)
        got = [(r["Op Name"], r["OP Type"], Decimal(r["Task Duration(us)"])) for r in rows]
    assert_replayed(got, kernels * runs)
