"""`export --format torch`, the stand-in for msprof, and the report on an *_ascend_pt directory.

tests/integrations compares them with torch_npu's own analysis.
"""

import json
import os
import random
import shutil
import sqlite3
import subprocess
from collections import Counter
from decimal import Decimal

import pytest
from torch_outputs import (
    OUTPUT,
    SCENES,
    assert_device_times_are_true,
    assert_same_rows,
    record,
    rows,
)


@pytest.mark.parametrize("scene", SCENES)
def test_every_operator_gets_its_device_time(aclprof, build, tmp_path, scene):
    folder = record(build, tmp_path, scene)
    assert aclprof("export", folder, "--format", "torch").stdout == f"{folder / OUTPUT}\n"
    assert_device_times_are_true(folder, folder / OUTPUT)


def test_a_real_capture_gives_the_rows_that_torch_npu_gave(aclprof, shared, tmp_path):
    qwen = shared / "data/real/qwen"
    aclprof("export", qwen, "--format", "torch", "--out", tmp_path)
    # The vendor subtracts times of day in doubles, which resolve a quarter of a microsecond.
    for name in ("kernel_details.csv", "step_trace_time.csv"):
        assert_same_rows(tmp_path / name, qwen / "expected" / name, tolerance_us=0.251)

    def work(directory):
        events = json.loads((directory / "trace_view.json").read_text(), parse_float=Decimal)
        slices = Counter(
            (e["name"], e["ts"], e["dur"]) for e in events if "Task Id" in e.get("args", ())
        )
        return slices, Counter(e["ts"] for e in events if e["ph"] == "f")

    (our_slices, our_arrows), (slices, arrows) = work(tmp_path), work(qwen / "expected")
    assert not slices - our_slices
    # CANN 8.5 drew no arrow to a wait for an event.
    assert our_arrows == arrows + Counter(ts for name, ts, _ in slices if name == "EVENT_WAIT")
    assert "AscendCL@" not in (tmp_path / "trace_view.json").read_text()


@pytest.mark.parametrize("scene", ["eager", "direct", "graph"])
def test_the_report_has_the_frameworks_operators_and_steps(aclprof, build, tmp_path, scene):
    report = json.loads(aclprof("report", record(build, tmp_path, scene), "--json").stdout)
    replayed_us = 85 * (scene == "graph")
    assert (report["steps"]["source"], report["steps"]["count"]) == ("declared", 3)
    assert report["steps"]["median"]["index"] in (5, 6, 7)
    scopes = {
        s["name"]: (s["kind"], s["depth"], s["count"], s["device_ns"]) for s in report["scopes"]
    }
    assert scopes["ProfilerStep"] == ("range", 1, 3, 3000 * (4 * 48 + replayed_us))
    assert scopes["Block"] == ("module", 3, 12, 12 * 48_000)
    assert scopes["aten::mm"] == ("operator", 5, 12, 12 * 40_000)
    assert scopes["aten::t"] == ("operator", 5, 12, 0)
    assert report["unscoped_device_ns"] == 0


def test_memory_is_tied_to_the_operators_that_took_it(aclprof, build, tmp_path):
    folder = record(build, tmp_path, "memory")
    aclprof("export", folder, "--format", "torch")
    blocks = rows(folder / OUTPUT / "operator_memory.csv")
    ours = [(b["Name"], b["Size(KB)"]) for b in blocks if not b["Name"].startswith("cann::")]
    assert Counter(ours) == {("aten::mm", "1.5"): 12, ("aten::add", "2"): 12}
    released = [bool(b["Release Time(us)"]) for b in blocks if b["Name"] == "aten::mm"]
    assert released == [True, False, True, True] * 3


def test_damaged_framework_files_cost_only_their_rest(aclprof, build, tmp_path):
    folder = record(build, tmp_path, "memory")
    ranges = folder / "FRAMEWORK/torch.op_range"
    ranges.write_bytes(ranges.read_bytes()[:-3])
    assert "torch.op_range is cut off" in aclprof("export", folder, "-f", "torch").stderr
    assert "torch.op_range is cut off" in aclprof("report", folder).stdout
    truth = json.loads((folder / "truth.json").read_text())
    assert len(rows(folder / OUTPUT / "operator_details.csv")) == len(truth)  # A step was lost.

    chance = random.Random(5)
    files = {path: path.read_bytes() for path in (folder / "FRAMEWORK").iterdir()}
    for _ in range(12):
        for path, content in files.items():
            changed = bytearray(content)
            for _ in range(6):
                changed[chance.randrange(len(changed))] = chance.choice([0, 0x7F, 0x80, 0xFF])
            path.write_bytes(changed)
        aclprof("export", folder, "--format", "torch")
        json.loads((folder / OUTPUT / "trace_view.json").read_text())
        aclprof("report", folder)


def test_the_format_says_what_it_needs(aclprof, build, tmp_path):
    folder = record(build, tmp_path, "direct")
    (capture,) = folder.glob("PROF_*")
    moved = shutil.move(capture, tmp_path)
    assert "takes a whole *_ascend_pt" in aclprof("export", moved, "-f", "torch", status=1).stderr
    assert "no other format" in aclprof("export", moved, "-f", "torch,csv", status=2).stderr


def test_the_stand_in_gives_torch_npu_what_it_looks_for(aclprof, build, tmp_path):
    (capture,) = record(build, tmp_path, "collectives").glob("PROF_*")
    assert {"start_info", "info.json", "host_start.log"} == set(os.listdir(capture / "host"))
    assert (capture / "device_0").is_dir()

    def msprof(*arguments, **options):
        return aclprof("stand-in", "--", "msprof", *arguments, **options).stdout

    assert "text(which will also export the database)" in msprof("--help")
    msprof("--export=on", f"--output={capture}")
    msprof("--analyze=on", f"--output={capture}")
    assert len(list(capture.glob("msprof_*.db"))) == 1
    assert len(list(capture.glob("mindstudio_profiler_output/op_summary_*.csv"))) == 1
    database = sqlite3.connect(capture / "analyze/communication_analyzer.db")
    elapsed_ms = database.execute(
        "SELECT hccl_op_name, elapse_time FROM CommAnalyzerTime"
    ).fetchall()
    (summary,) = capture.glob("mindstudio_profiler_output/op_summary_*.csv")
    durations = {row["Op Name"]: float(row["Task Duration(us)"]) / 1000 for row in rows(summary)}
    assert len(elapsed_ms) == 12
    assert all(ms == pytest.approx(durations[name], rel=1e-3) for name, ms in elapsed_ms)
    msprof("--application=true", status=2)

    script = f'eval "$({build}/bin/aclprof stand-in)"; command -v msprof'
    command = subprocess.run(["sh", "-c", script], capture_output=True, text=True).stdout
    root = os.path.realpath(command.strip()).split("tools")[0]
    assert os.path.exists(root + "tools/profiler/profiler_tool/analysis/msprof/msprof.py")


def test_nothing_of_the_vendors_is_shadowed_by_default(aclprof, tmp_path):
    shown = aclprof("run", "-o", tmp_path, "--", "sh", "-c", "echo $PATH $LD_PRELOAD").stdout
    assert "tools/profiler" not in shown and "/libmspti.so" not in shown
