"""Sampled counters, from a program to the database.

The capture in the fixtures was made by release 1.0.0, with ACLSIM_CORES=2, of one run of MODEL. Its
simulator stamped samples in ticks, and numbered the vector cores on from the cube cores.
"""

import os
import sqlite3
import statistics
import subprocess
from pathlib import Path

import pytest

# At 1,800 MHz, one cube core is half busy, and two vector cores are a quarter busy.
MODEL = """task { name: "attention" tbe { type: "Attention" core: MIX_AIC blocks: 1
  duration_us: 40000 cube { cycles: 36000000 } vector { cycles: 36000000 } } }"""
PERIOD_NS = 10_000_000


@pytest.fixture(params=["new", "release_1"])
def capture(request, build, tmp_path):
    if request.param == "release_1":
        return Path(__file__).parent.parent / "fixtures/v1/sampled/PROF_sampled"
    (tmp_path / "model.pbtxt").write_text(MODEL)
    program = [build / "tests/ascend_client", "init", "set:0", "model:model.pbtxt", "run"]
    variables = {"ACLSIM_CORES": "2", "LD_LIBRARY_PATH": str(build / "tests/standins/9")}
    command = [build / "bin/aclprof", "run", "--aic-mode", "sample-based", "--", *program]
    subprocess.run(command, env=os.environ | variables, cwd=tmp_path, check=True)
    return next(tmp_path.glob("PROF_*"))


def test_samples_have_their_cores_times_and_utilization(aclprof, capture, tmp_path):
    aclprof("export", capture, "--format", "db", "--out", tmp_path / "out")
    database = sqlite3.connect(next((tmp_path / "out").rglob("*.db")))
    ((start, end),) = database.execute(
        "SELECT startNs, endNs FROM TASK ORDER BY endNs - startNs DESC LIMIT 1"
    )
    busy = {}
    for kind, core, time, usage in database.execute(
        "SELECT value, coreId, timestampNs, usage FROM SAMPLE_PMU_TIMELINE"
        " JOIN STRING_IDS ON id = coreType WHERE totalCycle > 0"
    ):
        assert start - PERIOD_NS < time < end + 2 * PERIOD_NS
        busy.setdefault((kind, core), []).append(usage)
    assert {core: statistics.median(usages) for core, usages in busy.items()} == pytest.approx(
        {("AIC", 0): 50, ("AIV", 0): 25, ("AIV", 1): 25}, rel=0.01
    )
