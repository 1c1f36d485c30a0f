"""Layouts, windows, timelines and hostile names, on captures made for the purpose."""

import json
import random
import sqlite3
from decimal import Decimal
from struct import pack

import pytest
from outputs import assert_lanes_nest, only, slices, strict_json, table, timeline
from raw_capture import MARK, START_END, RawCapture

MS = 1_000_000
START_US = Decimal(1_700_000_000_000_000)


@pytest.fixture
def steps(tmp_path):
    """Five steps, 10 ms apart, each with two kernels 1 ms apart."""
    capture = RawCapture()
    for step in range(1, 6):
        capture.step(step, step * 10 * MS, (step * 10 + 5) * MS)
        capture.kernel(b"first%d" % step, (step * 10 + 1) * MS, 20_000)
        capture.kernel(b"second%d" % step, (step * 10 + 2) * MS, 40_000, op_type=b"Mul")
        capture.range(b"request", step * 10 * MS, (step * 10 + 3) * MS)
    return capture.write(tmp_path / "in/PROF_1")


def names(directory):
    return [row["Op Name"] for row in table(directory, "op_summary")]


def test_default_export_goes_where_the_vendors_tools_look(aclprof, steps):
    output = steps / "mindstudio_profiler_output"
    assert aclprof("export", steps.parent).stdout == f"{output}\n"
    drawn = [e["name"] for e in slices(timeline(output), "Ascend Hardware")]
    assert len(names(output)) == 10 and {*names(output), "Step 5", "Iteration 5"} <= set(drawn)
    assert (steps / "analyze").is_dir()
    assert not list(output.glob(".*"))


def test_tables(aclprof, steps, tmp_path):
    aclprof("export", steps, "-f", "csv", "-o", tmp_path)
    second = table(tmp_path, "kernel_details")[1]
    assert second["Step Id"] == "1"
    assert second["Start Time(us)"] == f"{START_US + 12000}.000\t"
    assert (second["Duration(us)"], second["Wait Time(us)"]) == ("40.000", "980.000")
    assert [list(row.values()) for row in table(tmp_path, "op_statistic")] == [
        ["0", "Mul", "AI_CORE", "5", "200.000", "40.000", "40.000", "40.000", "66.667"],
        ["0", "Add", "AI_CORE", "5", "100.000", "20.000", "20.000", "20.000", "33.333"],
    ]
    assert [list(row.values()) for row in table(tmp_path, "api_statistic")] == [
        ["host", "node", "launch", "1.000", "10", "0.100", "0.100", "0.100", "0"]
    ]
    times = [(r["Step"], r["Computing"], r["Free"]) for r in table(tmp_path, "step_trace_time")]
    assert times == [(str(step), "60.000", "980.000") for step in range(1, 6)]


def test_only_the_chosen_tables(aclprof, steps, tmp_path):
    aclprof("export", steps, "-f", "csv", "--tables", "task_time,op_summary", "-o", tmp_path)
    assert sorted(p.name[:-19] for p in tmp_path.glob("*.csv")) == ["op_summary", "task_time"]


@pytest.mark.parametrize(
    "window, expected",
    [
        (["--steps", "2"], "first2 second2"),
        (["--steps", "4-9"], "first4 second4 first5 second5"),
        (["--from", "21.01ms", "--to", "0.031s"], "first2 second2 first3"),
        (["--from", "51.5ms"], "second5"),
    ],
)
def test_windows(aclprof, steps, tmp_path, window, expected):
    aclprof("export", steps, "-o", tmp_path, *window)
    assert names(tmp_path) == expected.split()
    drawn = [e["name"] for e in slices(timeline(tmp_path), "Ascend Hardware") if e["tid"] == 1]
    assert drawn == expected.split()


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["--format", "xml"], 2, "xml"),
        (["--format", "prof"], 2, "need --out"),
        (["--from", "3"], 2, "with its unit"),
        (["--from", "2s", "--to", "1s"], 2, "--from is after --to"),
        (["--steps", "3-1"], 2, "range such as"),
        (["--steps", "9"], 1, "it has 1 to 5"),
        (["missing"], 1, "cannot open missing"),
        (["--out", "/dev/null/out"], 1, "cannot create /dev/null/out"),
    ],
)
def test_mistakes_are_named(aclprof, steps, arguments, status, message):
    assert message in aclprof("export", steps, *arguments, status=status).stderr
    assert not (steps / "mindstudio_profiler_output").exists()


def test_help_has_examples(aclprof, tmp_path):
    for command in ([], ["export"], ["report"], ["diff"]):
        assert "Examples:\n  aclprof" in aclprof(*command, "--help").stdout
    aclprof(status=2)
    assert "no capture in" in aclprof("report", tmp_path, status=1).stderr


def test_devices_come_one_after_another_or_apart(aclprof, tmp_path):
    capture = RawCapture()
    for i in range(6):
        capture.kernel(b"op%d" % i, (i + 1) * MS, 1000, device=2 - i % 3)
    root = capture.write(tmp_path / "PROF_1")
    aclprof("export", root, "-o", tmp_path / "all")
    assert names(tmp_path / "all") == ["op2", "op5", "op1", "op4", "op0", "op3"]
    waits = [row["Task Wait Time(us)"] for row in table(tmp_path / "all", "op_summary")]
    assert waits == ["0", "2999.000"] * 3

    aclprof("export", root, "--by-device", "-o", tmp_path / "ranks")
    rank = tmp_path / "ranks/PROF_1-device1"
    assert names(rank / "mindstudio_profiler_output") == ["op1", "op4"]
    assert strict_json(rank / "device_1/info.json.1")["rank_id"] == -1


def test_captures_share_one_timeline_in_unix_time(aclprof, tmp_path):
    for host, late_us in (("a", 0), ("b", 250)):  # Their names and pids are the same.
        capture = RawCapture(unix_us=int(START_US) + late_us)
        capture.kernel(host.encode(), MS, 1000)
        capture.write(tmp_path / host / "PROF_1")
    aclprof("export", tmp_path / "a", tmp_path / "b", "-o", tmp_path / "out")
    events = timeline(tmp_path / "out")
    first, second = slices(events, "Ascend Hardware")
    assert [Decimal(e["ts"]) - START_US for e in (first, second)] == [1000, 1250]
    assert first["pid"] != second["pid"]
    starts, ends = ([e["id"] for e in events if e["ph"] == phase] for phase in "sf")
    assert starts == ends and len(set(starts)) == 2
    assert [names(tmp_path / "out" / name) for name in ("PROF_1", "PROF_1-2")] == [["a"], ["b"]]


def test_overlapping_ranges_are_all_kept_and_nest_in_their_lanes(aclprof, tmp_path):
    chance = random.Random(1)
    spans = [(start, start + chance.randrange(50)) for start in chance.choices(range(900), k=400)]
    capture = RawCapture()
    for i, (start, end) in enumerate(sorted(spans, key=lambda span: span[1])):
        capture.range(b"r", start * 1000, end * 1000, event=1 + i % 2, thread=7 + i % 3)
    aclprof("export", capture.write(tmp_path / "PROF_1"), "-o", tmp_path / "out")
    events = timeline(tmp_path / "out")
    assert_lanes_nest(events)
    drawn = [(Decimal(e["ts"]) - START_US, e["dur"]) for e in slices(events, "app")]
    assert sorted((start, start + duration) for start, duration in drawn) == sorted(spans)
    listed = [Decimal(r["Start_time(us)"]) - START_US for r in table(tmp_path / "out", "msprof_tx")]
    assert listed == sorted(start for start, _ in spans)


def test_user_records_survive_conversion(aclprof, tmp_path):
    long_message = ("算" * 150).encode()
    capture = RawCapture()
    capture.range(b"inner", 2000, 3000)
    capture.range(b"outer", 2000, 3000)
    capture.range(b"here", 4000, 4000, event=MARK)
    capture.range(long_message, 5000, 6000, event=START_END, domain=b"net")
    aclprof("export", capture.write(tmp_path / "PROF_1"), "-f", "prof", "-o", tmp_path / "raw")
    aclprof("export", tmp_path / "raw", "-o", tmp_path / "out")
    columns = "message", "event_type", "category", "domain"
    assert [[row[c] for c in columns] for row in table(tmp_path / "out", "msprof_tx")] == [
        ["outer", "push/pop", "3", "N/A"],
        ["inner", "push/pop", "3", "N/A"],
        ["here", "marker", "3", "N/A"],
        [long_message.decode(), "start/end", "N/A", "net"],
    ]


HOSTILE = [
    b'say "hi", twice',
    b"back\\slash\ttab\x1b[2J",
    "矩阵乘".encode(),
    b"bad \xff bytes \xe7\x9f",
    b"</script><b>",
    b"=1+1",
    b"@SUM(A1)",
    b" -2",
    b"'); DROP TABLE TASK;--",
]


def test_names_stay_text(aclprof, tmp_path):
    messages = [*HOSTILE, b"two\r\nlines"]
    capture = RawCapture()
    for i, name in enumerate(HOSTILE, 1):
        capture.kernel(name, i * MS, 1000, op_type=name)
    for i, message in enumerate(messages, 1):
        capture.range(message, i * MS, i * MS + 1000)
    root, out = capture.write(tmp_path / "PROF_1"), tmp_path / "out"
    aclprof("export", root, "-f", "csv,json,db,perfetto", "-o", out)

    texts = [message.decode(errors="replace") for message in messages]
    cells = ["'" + text if text.lstrip()[0] in "=@-" else text for text in texts]
    assert [row["message"] for row in table(out, "msprof_tx")] == cells
    assert names(out) == [row["kernel_name"] for row in table(out, "task_time")] == cells[:-1]
    assert {row["OP Type"] for row in table(out, "op_statistic")} == set(cells[:-1])

    events = timeline(out)
    assert [event["name"] for event in slices(events, "app")] == texts
    assert [event["name"] for event in slices(events, "Ascend Hardware")] == texts[:-1]

    query = "SELECT value FROM MSTX_EVENTS JOIN STRING_IDS ON message = id ORDER BY startNs"
    assert [text for (text,) in sqlite3.connect(only(out, "*.db")).execute(query)] == texts

    trace = only(out, "*.pftrace").read_bytes()
    assert all(text.encode() in trace for text in texts) and b"bad \xff" not in trace

    report = aclprof("report", root).stdout
    assert "矩阵乘" in report and "\x1b" not in report


def test_database_joins_tasks_to_operators_calls_and_metrics(aclprof, shared, tmp_path):
    capture = shared / "data/captures/910b-lost-counters"
    aclprof("export", capture, "-f", "db", "-o", tmp_path)
    rows = sqlite3.connect(only(tmp_path, "msprof_*.db")).execute(
        """SELECT op.value, t.endNs - t.startNs, call.value,
                  (SELECT p.value FROM TASK_PMU_INFO p JOIN STRING_IDS s ON s.id = p.name
                   WHERE p.globalTaskId = t.globalTaskId AND s.value = 'aiv_total_time')
           FROM TASK t JOIN COMPUTE_TASK_INFO c USING (globalTaskId)
           JOIN STRING_IDS op ON op.id = c.name JOIN CANN_API a USING (connectionId)
           JOIN STRING_IDS call ON call.id = a.name ORDER BY t.startNs"""
    )
    for got, row in zip(rows, table(capture / "expected", "op_summary"), strict=True):
        vector_us = row["aiv_time(us)"]
        vector_ns = None if vector_us == "N/A" else pytest.approx(float(vector_us) * 1000, abs=1)
        assert got == (
            row["Op Name"],
            Decimal(row["Task Duration(us)"]) * 1000,
            "launch",
            vector_ns,
        )


def test_report(aclprof, steps):
    lines = [line.split() for line in aclprof("report", steps).stdout.splitlines()]
    assert ["1", *["40.0", "us"] * 4, "second3"] in lines
    assert ["5", "15.0", "ms", *["3.00", "ms"] * 3, "request"] in lines
    assert ["Losses:", "none"] in lines


def test_samples_go_by_the_devices_monotonic_clock(aclprof, tmp_path):
    device_ns, period_ns = 777_000_000_000, 10_000_000
    capture = RawCapture()
    capture.kernel(b"k", 1000, 1000)
    for n in (3, 4, 5):
        sample = pack("<B71xQQBB6x", 1, 9_000_000, device_ns + n * period_ns, 8, 0)
        capture.files["device_0/data/ffts_profile.data.0"] += sample
    root = capture.write(tmp_path / "PROF_1")
    settings = {"ai_core_profiling_mode": "sample-based", "ai_core_profiling_events": "0x8"}
    (root / "device_0/sample.json").write_text(json.dumps(settings))
    (root / "device_0/dev_start.log.0").write_text(f"clock_monotonic_raw: {device_ns}\ncntvct: 0\n")
    aclprof("export", root, "--format", "prof", "--out", tmp_path / "converted")
    for source, out in ((root, tmp_path / "a"), (tmp_path / "converted", tmp_path / "b")):
        aclprof("export", source, "--format", "json", "--out", out)
        points = [e for e in timeline(out) if e["name"] == "Core 0"]
        assert [Decimal(e["ts"]) - capture.unix_us for e in points] == [30_000, 40_000, 50_000]
        assert [e["args"]["Utilization(%)"] for e in points] == [50] * 3
