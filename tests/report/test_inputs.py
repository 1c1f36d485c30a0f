"""Raw data, databases and tables, in the folders that profilers leave them in."""

import csv
import shutil
import sqlite3
import sys
from collections import defaultdict
from contextlib import closing
from decimal import Decimal

import pytest
from outputs import only, slices, table, timeline
from raw_capture import RawCapture
from scenes import MS, US, serving

QWEN_FORMS = {
    "raw": "host_*_ascend_pt",
    "database": "expected/ascend_pytorch_profiler.db",
    "table": "expected/kernel_details.csv",
}


@pytest.fixture(scope="module")
def real(shared):
    return shared / "data/real"


def forms(report):
    return [capture["form"] for capture in report["captures"]]


def copy(source, target):
    """Without the permissions of the reference data, which is read-only."""
    for file in [source] if source.is_file() else filter(lambda p: p.is_file(), source.rglob("*")):
        to = target / file.relative_to(source)
        to.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, to)
    return target


def plain(cell):
    """Releases spell some formats and data types with a prefix."""
    return cell.strip().replace("FORMAT_", "").replace("DT_", "")


def assert_same_cells(got, expected, columns):
    assert len(got) == len(expected)
    for ours, theirs in zip(got, expected, strict=True):
        for column in columns:
            # The vendor computes waits from starts that it has rounded to 0.25 us.
            slack = Decimal("0.3" if "Wait" in column else "0.0011")
            a, b = plain(ours[column]), plain(theirs[column])
            assert a == b or abs(Decimal(a) - Decimal(b)) <= slack, (column, theirs)


@pytest.mark.parametrize("form", QWEN_FORMS)
def test_qwen_has_the_vendors_order_gaps_and_times(aclprof, as_json, real, tmp_path, form):
    path, expected = only(real / "qwen", QWEN_FORMS[form]), real / "qwen/expected"
    assert aclprof("export", path, "-f", "csv,json", "-o", tmp_path).stderr == ""
    columns = ["Name", "Start Time(us)", "Duration(us)", "Wait Time(us)"]
    assert_same_cells(table(tmp_path, "kernel_details"), table(expected, "kernel_details"), columns)
    (times,) = table(expected, "step_trace_time")
    assert_same_cells(table(tmp_path, "step_trace_time"), [times], times)
    assert len(slices(timeline(tmp_path), "Ascend Hardware")) >= 3957

    report = as_json("report", path)
    (device,) = report["devices"]
    assert forms(report) == [form] and not report["losses"]
    assert device["computing_ns"] == round(float(times["Computing"]) * US)
    assert device["idle_ns"] == round(float(times["Free"]) * US)
    # The vendor's own export has tasks up to 41.09 us before their launches.
    assert device["clock_error_ns"] == (0 if form == "table" else 41_090)
    assert any("41.1 us before" in line for line in report["summary"]) == (form != "table")


def test_a_database_blames_idle_time_as_its_raw_data_does(as_json, real):
    raw, database = (
        as_json("report", only(real / "qwen", QWEN_FORMS[f])) for f in list(QWEN_FORMS)[:2]
    )
    causes = {(c["kind"], c["name"]): c["total_ns"] for c in database["idle"]}
    slack_ns = raw["devices"][0]["idle_ns"] / 100  # They take different calls for a copy's launch.
    for cause in raw["idle"][:3]:
        assert causes[cause["kind"], cause["name"]] == pytest.approx(
            cause["total_ns"], abs=slack_ns
        )
    assert not as_json("diff", *(only(real / "qwen", p) for p in list(QWEN_FORMS.values())[1:]))[
        "changed"
    ]


@pytest.mark.parametrize("early_us", [41, 300, 3000])
def test_idle_time_is_blamed_rightly_though_the_device_clock_is_early(as_json, tmp_path, early_us):
    capture = RawCapture()
    for start in range(10 * MS, 50 * MS, MS):
        capture.range(b"tokenize", start - 900 * US, start - 200 * US)
        capture.range(b"sample", start - 200 * US, start - 500)
        capture.kernel(b"matmul", start, 100 * US)
    root = capture.write(tmp_path / "PROF_1")
    (root / "device_0/dev_start.log.0").write_text(f"cntvct: {early_us * 50}\n")
    report = as_json("report", root)
    # Each kernel truly starts 0.5 us after its launch, which cannot be told from the error.
    assert report["devices"][0]["clock_error_ns"] == early_us * US - 500
    idle = {cause["name"]: cause["total_ns"] / 39 for cause in report["idle"]}
    assert idle["tokenize"] == pytest.approx(700 * US, abs=US)
    assert idle["sample"] == pytest.approx(200 * US, abs=US)


def busiest_pipes(rows):
    busy, cycles = defaultdict(lambda: defaultdict(float)), defaultdict(lambda: defaultdict(float))
    for row in rows:
        name = row.get("Name") or row["Op Name"]
        for column, cell in row.items():
            if cell != "N/A" and column.endswith("_total_cycles"):
                cycles[name][column[:3]] += float(cell)
            elif cell != "N/A" and column.endswith("_ratio"):
                side, pipe, _ = column.split("_")
                busy[name][side, pipe] += float(cell) * float(row[f"{side}_total_cycles"])
    ratios = {
        name: {" ".join(key): n / cycles[name][key[0]] for key, n in pipes.items() if n}
        for name, pipes in busy.items()
    }
    return {name: max(r.items(), key=lambda item: item[1]) for name, r in ratios.items() if r}


@pytest.mark.parametrize(
    ("folder", "pattern", "name"),
    [
        ("workloads/llm", "kernel_details.csv", "kernel_details"),
        ("real/910b-ascendc/expected", "op_summary_*.csv", "op_summary"),
        ("real/910b-ascendc/expected", "msprof_*.db", "op_summary"),
    ],
)
def test_pipe_ratios_say_what_bounds_an_operator(as_json, shared, folder, pattern, name):
    expected = busiest_pipes(table(shared / "data" / folder, name))
    operators = as_json("report", only(shared / "data" / folder, pattern))["operators"]
    bounds = {op["name"]: op["bound"] for op in operators if op["bound"]}
    assert bounds.keys() == expected.keys() and bounds
    for name, (pipe, ratio) in expected.items():
        assert bounds[name] == {"pipe": pipe, "ratio": pytest.approx(ratio, abs=0.001)}


@pytest.mark.parametrize("pattern", ["PROF_*", "expected/op_summary_*.csv"])
def test_cycles_that_cannot_fit_give_no_pipe(as_json, real, pattern):
    report = as_json("report", only(real / "910b-2025", pattern))
    assert [op["bound"] for op in report["operators"]] == [None]
    assert "more cycles than fit" in report["captures"][0]["notes"][0]


@pytest.mark.parametrize("workload", ["llm", "transformer", "alexnet/rank0"])
def test_a_table_is_exported_as_it_was_read(aclprof, shared, tmp_path, workload):
    folder = shared / "data/workloads" / workload
    aclprof("export", folder, "-f", "csv,json,db,perfetto", "-o", tmp_path)
    key = lambda row: (Decimal(row["Start Time(us)"]), row["Name"])  # noqa: E731
    expected, got = (sorted(table(f, "kernel_details"), key=key) for f in (folder, tmp_path))
    for row in expected:
        row["Accelerator Core"] = row["Accelerator Core"].replace("HCCL", "COMMUNICATION")
    assert_same_cells(got, expected, expected[0])
    events = timeline(tmp_path)
    drawn = slices(events, "Ascend Hardware") + slices(events, "Communication")
    assert {row["Name"] for row in expected} <= {event["name"] for event in drawn}


def test_the_vendors_database_gives_the_vendors_table(aclprof, real, tmp_path):
    expected = real / "910b-ascendc/expected"
    aclprof("export", only(expected, "msprof_*.db"), "-f", "csv", "-o", tmp_path)
    rows = table(expected, "op_summary")
    columns = rows[0].keys() - {"cube_utilization(%)"}  # The database lacks it.
    assert_same_cells(table(tmp_path, "op_summary"), rows, columns)
    assert len(table(tmp_path, "task_time")) == len(table(expected, "task_time"))


def test_an_export_reports_as_its_capture_does(aclprof, as_json, serve, root, tmp_path):
    capture = serve(root / "examples/models/data_parallel.pbtxt", 5, devices=4)
    aclprof("export", capture, "-f", "csv,db", "-o", tmp_path)
    raw, results = as_json("report", capture), as_json("report", tmp_path)
    assert forms(results) == ["database"] and results["simulated"]
    assert results["steps"]["count"] == raw["steps"]["count"]
    for key, fields in {
        "operators": ("count", "total_ns"),
        "collectives": ("count", "total_ns", "wait_ns", "transit_ns"),
    }.items():
        got, expected = (
            {(c["name"], f): c[f] for c in r[key] for f in fields} for r in (results, raw)
        )
        assert got == pytest.approx(expected, rel=0.01) and expected
    assert as_json("report", tmp_path / "kernel_details.csv")["simulated"]


def test_the_richest_form_that_can_be_read_is_used(aclprof, as_json, real, tmp_path):
    run = copy(only(real / "qwen", "host_*"), tmp_path / "a/b/c/d/worker_ascend_pt")
    output = copy(real / "qwen/expected", run / "ASCEND_PROFILER_OUTPUT")
    (run / "profiler_info_3.json").write_text("{}")
    (tmp_path / "a/b/loop").symlink_to(tmp_path)
    (tmp_path / "latest").symlink_to(only(run, "PROF_*"))
    assert forms(as_json("report", tmp_path)) == ["raw"]
    assert forms(as_json("report", output)) == ["database"]
    for file in run.rglob("*.slice_*"):
        file.unlink()
    assert forms(as_json("report", tmp_path)) == ["database"]
    shutil.rmtree(only(run, "PROF_*"))
    (capture,) = as_json("report", tmp_path)["captures"]
    assert (capture["name"], capture["rank"], capture["notes"]) == ("worker_ascend_pt", 3, [])
    (output / "ascend_pytorch_profiler.db").write_bytes(b"x" * 4096)
    (capture,) = as_json("report", tmp_path)["captures"]
    assert capture["form"] == "table" and "not a database" in capture["notes"][0]
    assert "Losses: unknown" in aclprof("report", tmp_path).stdout


def test_results_stand_in_for_a_chip_that_is_not_decoded(as_json, real, tmp_path):
    capture = copy(only(real / "910b-ascendc", "PROF_*"), tmp_path / "PROF_1")
    info = capture / "device_0/info.json.0"
    info.write_text(info.read_text().replace('"platform_version":"5"', '"platform_version":"99"'))
    assert [loss["cause"] for loss in as_json("report", capture)["losses"]] == ["unreadable_parts"]
    copy(real / "910b-ascendc/expected", capture / "mindstudio_profiler_output")
    assert as_json("report", capture)["operators"][0]["count"] == 700


def test_an_input_that_cannot_be_read_is_a_loss(aclprof, tmp_path):
    serving(tmp_path)
    (tmp_path / "b_ascend_pt/ASCEND_PROFILER_OUTPUT").mkdir(parents=True)
    (tmp_path / "b_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv").write_text("cut o")
    text = aclprof("report", tmp_path).stdout
    assert "1 devices or whole captures that could not be read" in text
    assert "Losses: none" not in text


def test_exports_beside_raw_data_are_not_counted_again(aclprof, as_json, tmp_path):
    serving(tmp_path)
    aclprof("export", tmp_path)
    aclprof("export", tmp_path, "-f", "csv,db", "-o", tmp_path / "tables")
    aclprof("export", tmp_path, "--by-device", "-f", "csv,db", "-o", tmp_path / "cluster")
    assert forms(as_json("report", tmp_path)) == ["raw"]


def write_table(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("Op Name", "Task Start Time(us)", "Task Duration(us)"), *rows])
    return path


def test_the_latest_export_is_read_with_all_its_slices(as_json, tmp_path):
    write_table(tmp_path / "op_summary_20260101000000.csv", ("old", 1, 1))
    for i in range(11):
        write_table(tmp_path / f"op_summary_slice_{i}_20260102000000.csv", ("N/A", 10 * i, 2))
    (operator,) = as_json("report", tmp_path)["operators"]
    assert (operator["name"], operator["count"]) == ("N/A", 11)


def test_runs_side_by_side_are_all_read_and_none_twice(aclprof, as_json, real, tmp_path):
    def names(*paths):
        return sorted(capture["name"] for capture in as_json("report", *paths)["captures"])

    for rank in (0, 1):
        write_table(tmp_path / f"loose/op_summary_rank{rank}.csv", ("add", 1, 1))
    assert names(tmp_path / "loose") == ["op_summary_rank0.csv", "op_summary_rank1.csv"]
    aclprof("export", tmp_path / "loose", "-o", tmp_path / "loose/out")
    copy(real / "910b-ascendc", tmp_path / "with_export")
    copy(real / "qwen/expected/kernel_details.csv", tmp_path / "other/kernel_details.csv")
    raw = only(tmp_path / "with_export", "PROF_*").name
    assert names(tmp_path) == [raw, "op_summary_rank0.csv", "op_summary_rank1.csv", "other"]
    assert len(names(real / "qwen")) == 1
    results = tmp_path / "with_export/expected"
    assert len(names(only(results, "op_summary_*"), only(results, "*.db"), results)) == 1


def test_a_row_that_starts_at_zero_costs_only_itself(as_json, tmp_path):
    unix_us = 1_700_000_000_000_000
    rows = ("add", unix_us, 2), ("add", 0, 2), ("add", unix_us + 8, 2)
    report = as_json("report", write_table(tmp_path / "a.csv", *rows))
    assert (report["devices"][0]["total_ns"], report["operators"][0]["count"]) == (10 * US, 2)
    assert "left out 1 row" in report["captures"][0]["notes"][0]


@pytest.mark.parametrize("missing", ["TASK", "COMPUTE_TASK_INFO"])
def test_a_database_without_operators_hides_no_table(as_json, real, tmp_path, missing):
    copy(real / "qwen/expected", tmp_path)
    with closing(sqlite3.connect(tmp_path / "ascend_pytorch_profiler.db")) as db, db:
        db.execute(f"DROP TABLE {missing}")
    assert forms(as_json("report", tmp_path)) == ["table"]


def test_an_export_never_replaces_the_results_that_it_reads(aclprof, as_json, tmp_path):
    path = write_table(tmp_path / "kernel_details.csv", ("'=sum", 1, 1))
    before = path.read_bytes()
    assert "holds the input" in aclprof("export", path, "-o", tmp_path, status=1).stderr
    assert (
        "no raw data"
        in aclprof("export", path, "-f", "prof", "-o", tmp_path / "raw", status=1).stderr
    )
    assert aclprof("export", tmp_path).stdout.strip() == str(tmp_path / "aclprof_output")
    (row,) = table(tmp_path / "aclprof_output", "op_summary")
    assert (row["Op Name"], row["Stream ID"], row["Task ID"]) == ("'=sum", "N/A", "N/A")
    assert [op["name"] for op in as_json("report", tmp_path)["operators"]] == ["=sum"]
    assert path.read_bytes() == before


def test_windows_apply_to_tables(aclprof, as_json, tmp_path):
    aclprof("export", serving(tmp_path), "-f", "csv", "-o", tmp_path / "out")
    report = as_json("report", tmp_path / "out", "--steps", "3-7")
    assert report["steps"]["count"] == 5 and {op["count"] for op in report["operators"]} == {5}


@pytest.mark.parametrize("form", ["raw", "database"])
def test_the_pytorch_profilers_steps_own_what_they_launch(as_json, real, tmp_path, form):
    if form == "raw":
        copy(only(real / "qwen", "host_*"), tmp_path)
    path = tmp_path / "ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler_0.db"
    copy(real / "qwen/expected/ascend_pytorch_profiler.db", path)
    with closing(sqlite3.connect(path)) as db, db:
        launches = [
            ns
            for (ns,) in db.execute(
                "SELECT a.startNs FROM COMPUTE_TASK_INFO JOIN TASK USING (globalTaskId)"
                " JOIN CANN_API a USING (connectionId) ORDER BY 1"
            )
        ]
        db.execute("CREATE TABLE STEP_TIME (id INTEGER, startNs INTEGER, endNs INTEGER)")
        for step, first, last in ((11, 0, 999), (12, 1000, 2499), (13, 2500, 3956)):
            db.execute(
                "INSERT INTO STEP_TIME VALUES (?, ?, ?)", (step, launches[first], launches[last])
            )
    report = as_json("report", tmp_path)
    assert (forms(report), report["steps"]["count"]) == ([form], 3)
    operators = as_json("report", tmp_path, "--steps", "12")["operators"]
    assert sum(op["count"] for op in operators) == 1500


def test_what_is_not_found_or_not_a_profile_is_named(aclprof, real, tmp_path):
    said = aclprof("report", tmp_path, status=1).stderr
    assert all(name in said for name in ("PROF_*", "msprof_*.db", "kernel_details*"))
    said = aclprof("report", real / "qwen/expected/analysis.db", status=1).stderr
    assert "analysis.db: not a profiler's database" in said


@pytest.mark.parametrize("form", QWEN_FORMS)
def test_python_loads_every_form(build, real, monkeypatch, form):
    monkeypatch.setattr(sys, "path", [str(build / "python"), *sys.path])
    import aclprof

    capture = aclprof.load(only(real / "qwen", QWEN_FORMS[form]))
    rows = table(real / "qwen/expected", "kernel_details")
    assert list(capture.operators["name"]) == [row["Name"] for row in rows]
    starts = [int(Decimal(row["Start Time(us)"]) * US) - capture.epoch_ns for row in rows]
    assert list(capture.operators["start_ns"]) == starts
