"""The vendor's cluster tool over our export of four simulated ranks."""

import os
import subprocess
import sys
from decimal import Decimal
from itertools import permutations
from pathlib import Path

import pytest
from outputs import only, strict_json, table

EVERY_FLAG, PIPES = "0x11FF", "1"


@pytest.fixture
def four_ranks(build, root, tmp_path_factory):
    out = tmp_path_factory.mktemp("capture")
    model = root / "examples/models/data_parallel.pbtxt"
    command = [build / "tests/profile_model", model, out, EVERY_FLAG, PIPES, "4", *["marked"] * 3]
    subprocess.run(command, env=os.environ | {"ACLSIM_SLOW_DEVICE": "2=2"}, check=True, timeout=120)
    return only(out, "PROF_*")


def test_msprof_analyze_agrees_on_links_and_step_times(aclprof, four_ranks, tmp_path):
    tool = Path(sys.executable).with_name("msprof-analyze")
    aclprof("export", four_ranks, "--by-device", "--steps", "2", "-o", tmp_path)
    subprocess.run(
        [tool, "cluster", "-d", tmp_path, "-m", "all", "--force"], check=True, timeout=120
    )
    matrix = strict_json(tmp_path / "cluster_analysis_output/cluster_communication_matrix.json")
    (steps,) = matrix.values()
    (links,) = (links for op, links in steps["step"].items() if op.startswith("allreduce-total"))
    for a, b in permutations(range(4), 2):
        # Each of two all-reduces of 8 MiB reduces a quarter of it with a peer, and copies one.
        assert float(links[f"{a}-{b}"]["Transit Size(MB)"]) == pytest.approx(2**23 / 1e6)
    theirs = table(tmp_path / "cluster_analysis_output", "cluster_step_trace_time")
    assert sorted(row["Index"] for row in theirs) == ["0", "1", "2", "3"]
    for row in theirs:
        rank = only(tmp_path, f"PROF_*-device{row['Index']}")
        (ours,) = table(rank / "mindstudio_profiler_output", "step_trace_time")
        for column in (
            "Computing",
            "Communication",
            "Communication(Not Overlapped)",
            "Free",
            "Stage",
        ):
            assert abs(Decimal(row[column]) - Decimal(ours[column])) < Decimal("0.01"), column
