"""Makes *_ascend_pt directories on the simulator, and checks what is exported from them."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SCENES = ("eager", "direct", "graph", "collectives", "memory", "level0")
OUTPUT = "ASCEND_PROFILER_OUTPUT"


def record(build, directory, scene):
    folder = directory / f"{scene}_ascend_pt"
    workload = Path(__file__).with_name("workload.py")
    environment = os.environ | {"PYTHONPATH": str(build / "python")}
    subprocess.run([sys.executable, workload, folder, scene], env=environment, check=True)
    return folder


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def assert_device_times_are_true(folder, output):
    """The time of a collective depends on its peer, so there the table of kernels is the truth."""
    kernels = rows(output / "kernel_details.csv")
    collectives = [float(row["Duration(us)"]) for row in kernels if row["Name"].startswith("hcom")]
    operators = rows(output / "operator_details.csv")
    truth = json.loads((folder / "truth.json").read_text())
    assert [row["Name"] for row in operators] == [name for name, _, _ in truth]
    for row, (name, own_us, total_us) in zip(operators, truth, strict=True):
        for column, us in (("Self", own_us), ("Total", total_us)):
            if us is not None:
                measured = float(row[f"Device {column} Duration(us)"])
                assert measured == pytest.approx(us, rel=1e-3), name
    for name in ("HcclAllreduce", "c10d::allreduce_"):
        owned = [
            float(row["Device Total Duration(us)"]) for row in operators if row["Name"] == name
        ]
        assert owned == pytest.approx(collectives, abs=0.002)
    per_step = len(kernels) // 3
    assert [row["Step Id"] for row in kernels] == [s for s in "567" for _ in range(per_step)]


def assert_same_rows(ours, theirs, tolerance_us=0.0015):
    """As values, since 9.98 and 9.980 are one number. Times of day must agree to the last digit."""
    our_rows, their_rows = rows(ours), rows(theirs)
    assert list(our_rows[0]) == list(their_rows[0])
    for number, (our_row, their_row) in enumerate(zip(our_rows, their_rows, strict=True)):
        for column, cell in their_row.items():
            if our_row[column].strip() == cell.strip():
                continue
            where = f"{theirs.name}, row {number}, {column}: {our_row[column]!r} and {cell!r}"
            assert "" not in (cell, our_row[column]) and float(cell) < 1e12, where
            assert float(our_row[column]) == pytest.approx(float(cell), abs=tolerance_us), where
