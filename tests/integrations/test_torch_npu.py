"""torch_npu's own analysis over our stand-in for msprof, and `--format torch` beside it.

TEST_REPEATS says how often each analysis is repeated, since it can fail by a race.
"""

import json
import os
import sqlite3
import sys
from collections import Counter
from pathlib import Path

import pytest
from torch_outputs import (
    OUTPUT,
    SCENES,
    assert_device_times_are_true,
    assert_same_rows,
    record,
)

FILES = {
    *("kernel_details.csv", "operator_details.csv", "step_trace_time.csv", "task_time.csv"),
    *("trace_view.json", "ascend_pytorch_profiler_0.db", "analysis.db", "analyse.done"),
}
STATISTICS = {"op_statistic.csv", "api_statistic.csv"}
FURTHER_FILES = {
    "collectives": STATISTICS | {"communication.json", "communication_matrix.json"},
    "memory": STATISTICS | {"operator_memory.csv", "memory_record.csv", "npu_module_mem.csv"},
    "level0": set(),
}


def analyse(aclprof, folder, export_type="text"):
    script = Path(__file__).with_name("analyse.py")
    result = aclprof("stand-in", "--", sys.executable, script, folder, export_type)
    logs = "".join(path.read_text() for path in (folder / "logs").iterdir())
    assert "ERROR" not in result.stdout + result.stderr + logs
    return folder / OUTPUT


def events_of(directory):
    """Without the lanes' descriptions and the ids of arrows, and with times in nanoseconds."""
    return Counter(
        (
            e["ph"],
            e["name"],
            e["pid"],
            e["tid"],
            e["ts"],
            e.get("cat"),
            round(e.get("dur", 0) * 1e3),
        )
        + (json.dumps(e.get("args", {}), sort_keys=True),)
        for e in json.loads((directory / "trace_view.json").read_text())
        if e["ph"] != "M"
    )


@pytest.mark.parametrize("scene", SCENES)
def test_it_runs_over_the_stand_in_and_we_give_the_same_rows(aclprof, build, tmp_path, scene):
    for repeat in range(int(os.environ.get("TEST_REPEATS", 1))):
        folder = record(build, tmp_path / str(repeat), scene)
        theirs = analyse(aclprof, folder)
        assert set(os.listdir(theirs)) == FILES | FURTHER_FILES.get(scene, STATISTICS)
        assert_device_times_are_true(folder, theirs)

    ours = tmp_path / "ours"
    aclprof("export", folder, "--format", "torch", "--out", ours)
    assert {path.name for path in ours.glob("*.csv")} == {
        path.name for path in theirs.glob("*.csv")
    }
    for path in theirs.glob("*.csv"):
        # It subtracts times of day in doubles, which resolve a quarter of a microsecond.
        loose = path.name == "step_trace_time.csv"
        assert_same_rows(ours / path.name, path, **({"tolerance_us": 0.5} if loose else {}))
    our_events, their_events = events_of(ours), events_of(theirs)
    assert not our_events - their_events and not their_events - our_events


@pytest.mark.parametrize("export_type", ["text", "db"])
def test_its_databases_have_our_collectives_and_memory(aclprof, build, tmp_path, export_type):
    def query(scene, file, sql):
        output = analyse(aclprof, record(build, tmp_path, scene), export_type)
        return sqlite3.connect(output / file).execute(sql).fetchall()

    by_step = query(
        "collectives", "analysis.db", "SELECT step, COUNT(*) FROM CommAnalyzerTime GROUP BY 1"
    )
    assert by_step == [("step5", 4), ("step6", 4), ("step7", 4)]
    sizes = query(
        "memory",
        "ascend_pytorch_profiler_0.db",
        "SELECT DISTINCT value, size FROM OP_MEMORY JOIN STRING_IDS ON name = id",
    )
    assert {("aten::mm", 1536), ("aclnnMm_Mm", 8 * 32 * 2)} <= set(sizes)
