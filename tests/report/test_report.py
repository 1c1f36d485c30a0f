"""What `aclprof report` says, as text and as JSON."""

import csv
import re
import subprocess
import sys
import unicodedata

import pytest
from scenes import HOSTILE_NAMES, MS, US, hostile, serving


def columns(line):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


def by_name(rows):
    return {row["name"]: row for row in rows}


def test_the_slowest_step_is_explained_first(aclprof, as_json, tmp_path):
    capture = serving(tmp_path, stalled=[17])
    text = aclprof("report", capture).stdout
    answer = " ".join(text.split("* ")[1].split())
    assert answer == (
        "One step was slow for its work. Step 17 took 6.10 ms where 1.10 ms was expected: "
        "5.00 ms is idle in range fetch."
    )
    assert "SIMULATED" not in text and "Collectives" not in text

    report = as_json("report", capture)
    (slowest,) = report["steps"]["slowest"]
    assert (slowest["index"], slowest["duration_ns"]) == (17, 6100 * US)
    assert slowest["excess"] == [{"kind": "idle_in_range", "name": "fetch", "excess_ns": 5 * MS}]
    (outlier,) = report["steps"]["outliers"]
    assert (outlier["index"], outlier["expected_ns"]) == (17, 1100 * US)
    assert [(c["name"], c["excess_ns"]) for c in outlier["excess"]] == [("fetch", 5 * MS)]
    (device,) = report["devices"]
    assert (device["computing_ns"], device["idle_ns"]) == (40 * MS, 39 * 120 * US + 5 * MS)
    assert sum(cause["total_ns"] for cause in report["idle"]) == device["idle_ns"]
    assert by_name(report["idle"])["fetch"]["total_ns"] == 39 * 99 * US + 5 * MS
    assert [op["name"] for op in report["operators"]] == ["attention", "norm", "embed"]


def test_windows_top_and_ranges_as_steps(aclprof, as_json, tmp_path):
    capture = serving(tmp_path, stalled=[17])
    part = as_json("report", capture, "--steps", "20-24", "--top", 1)
    assert (part["steps"]["count"], part["steps"]["max_ns"]) == (5, 1100 * US)
    assert [(op["name"], op["count"]) for op in part["operators"]] == [("attention", 5)]
    assert as_json("report", capture, "--to", "3200us")["steps"]["count"] == 2
    steps = as_json("report", capture, "--step-range", "fetch")["steps"]
    assert (steps["source"], steps["p50_ns"], steps["max_ns"]) == ("user_range", 99 * US, 5099 * US)
    assert "no range is named" in aclprof("report", capture, "--step-range", "x", status=1).stderr
    assert "--top" in aclprof("report", capture, "--top", 0, status=2).stderr


def test_several_captures_make_one_report(as_json, tmp_path):
    serving(tmp_path / "a")
    serving(tmp_path / "b", stalled=[3])
    report = as_json("report", tmp_path)
    assert len(report["captures"]) == len(report["devices"]) == 2
    assert report["steps"]["count"] == report["operators"][0]["count"] == 80
    (slowest,) = report["steps"]["slowest"]
    assert (slowest["capture"], slowest["index"]) == (1, 3)


def test_captures_of_one_process_that_overlap_are_noted(aclprof, tmp_path):
    for steps in (10, 20):
        serving(tmp_path / str(steps), steps=steps)
    assert "it overlaps capture 0 of the same process" in aclprof("report", tmp_path).stdout


def test_the_answer_comes_before_many_captures(aclprof, tmp_path):
    for number in range(30):
        serving(
            tmp_path / f"{number:02}", steps=10, stalled=[5] if number == 25 else [], pid=number + 1
        )
    lines = aclprof("report", tmp_path).stdout.splitlines()
    assert lines[2].startswith("* One step was slow") and "25: PROF_1" in lines
    assert "and 19 more" in lines


def test_a_step_has_one_number_though_models_count_their_own(as_json, build, tmp_path):
    program = """if True:
        import aclprof, sys
        from aclprof import sim
        text = 'task { name: "op" tbe { type: "MatMul" duration_us: %d } }'
        quick, slow = (sim.Model.from_text(text % us) for us in (100, 50_000))
        with aclprof.profile(sys.argv[1]):
            for number in range(1, 11):
                (slow if number == 8 else quick).run()"""
    subprocess.run([sys.executable, "-c", program, tmp_path], cwd=build / "python", check=True)
    assert as_json("report", tmp_path)["steps"]["slowest"][0]["index"] == 8
    assert as_json("report", tmp_path, "--steps", 1)["steps"]["count"] == 1
    steps = as_json("report", tmp_path, "--steps", 8)["steps"]
    assert steps["count"] == 1 and steps["max_ns"] > 50 * MS


def test_the_slow_rank_of_four_is_named(aclprof, as_json, serve, root):
    # Unpaced, the devices run ahead of the host, so its scheduling does not move their times.
    model = root / "examples/models/data_parallel.pbtxt"
    capture = serve(model, 100, devices=4, ACLSIM_SLOW_DEVICE="2=20", ACLSIM_PACE="0")
    report = as_json("report", capture)
    (group,) = report["groups"]
    assert group["slow_rank"] == 2 and [r["count"] for r in group["ranks"]] == [200] * 4
    waits = [rank["wait_ns"] for rank in group["ranks"]]
    slow = waits.pop(2)
    # Rank 2 computes for 19 x 795 us longer in each step, and the rest wait for nearly all of it.
    assert all(wait > 100 * 14 * MS > 5 * slow for wait in waits)
    assert all(rank["transit_ns"] > 0 for rank in group["ranks"])
    assert report["simulated"] and report["memory"][0]["holders"]

    text = aclprof("report", capture).stdout
    assert text.startswith("SIMULATED") and "Rank 2 (device 2) is the slow one" in text
    assert re.search(r"^ +2 +2 +200 .*<- slow", text, re.M)
    assert max(map(columns, text.splitlines())) <= 100


def test_a_capture_without_the_steps_costs_only_itself(aclprof, as_json, tmp_path):
    serving(tmp_path / "a", steps=3)
    serving(tmp_path / "b")
    assert as_json("report", tmp_path, "--steps", "20-24")["steps"]["count"] == 5
    assert "it has 1 to 3" in aclprof("export", tmp_path, "--steps", "20").stderr
    assert "it has 1 to 40" in aclprof("report", tmp_path, "--steps", "50", status=1).stderr


def test_a_link_to_a_capture_is_no_second_one(as_json, tmp_path):
    (tmp_path / "latest").symlink_to(serving(tmp_path))
    assert as_json("report", tmp_path)["steps"]["count"] == 40


def test_the_split_is_the_vendors(as_json, shared):
    folder = shared / "data/workloads/alexnet/rank0"
    (expected,) = csv.DictReader((folder / "step_trace_time.csv").read_text().splitlines())
    (device,) = as_json("report", folder / "kernel_details.csv")["devices"]
    for ours, theirs in [
        ("computing_ns", "Computing"),
        ("exposed_ns", "Communication(Not Overlapped)"),
        ("idle_ns", "Free"),
    ]:
        assert device[ours] / 1000 == pytest.approx(float(expected[theirs]), abs=1)


def test_pipes_and_losses_of_vendor_captures(as_json, shared):
    capture = shared / "data/captures/910b-llm"
    rows = list(csv.DictReader((capture / "expected/op_summary.csv").read_text().splitlines()))
    for op in as_json("report", capture, "--top", 5)["operators"]:
        own = [row for row in rows if row["Op Name"] == op["name"]]
        busy = {}
        for column in (c for c in own[0] if c.endswith("_ratio")):
            cycles = [float(row[f"{column[:3]}_total_cycles"]) for row in own]
            ratios = [float(row[column]) for row in own]
            busy[column] = sum(map(float.__mul__, cycles, ratios)) / (sum(cycles) or 1)
        pipe = max(busy, key=busy.get)
        assert op["count"] == len(own)
        assert op["bound"]["pipe"] == pipe.removesuffix("_ratio").replace("_", " ")
        assert op["bound"]["ratio"] == pytest.approx(busy[pipe], abs=0.001)

    lossy = as_json("report", shared / "data/captures/910b-lost-counters")
    assert "tasks_without_counters" in [loss["cause"] for loss in lossy["losses"]]
    assert "lost" in lossy["summary"][-1]


def test_names_stay_text(aclprof, as_json, tmp_path):
    capture = hostile(tmp_path / "a")
    names = {name.decode(errors="replace") for name in HOSTILE_NAMES}
    assert names < set(by_name(as_json("report", capture)["ranges"]))
    other = serving(tmp_path / "b", steps=2)
    assert names & set(by_name(as_json("diff", other, capture)["changes"]))
    for command in (["report"], ["diff", other]):
        text = aclprof(*command, capture, "--top", 50).stdout
        assert "矩阵乘" in text and not re.search(r"[\0-\x09\x0b-\x1f]|^lines", text, re.M)
        assert max(map(columns, text.splitlines())) <= 100
