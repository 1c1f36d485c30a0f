"""Advice and the roofline, on simulated faults and on real data."""

import csv
import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from raw_capture import RawCapture
from scenes import MS, US

# Each fault, and the rule that should name it.
RULES = {
    "half_hidden_ai_cpu": "ai_cpu",
    "slow_twin": "slow_kernel",
    "slow_layer": "slow_kernel",
    "host_work_at_end": "host_work",
    **{
        rule: rule
        for rule in [
            "launch_bound",
            "synchronization",
            "compilation",
            "host_work",
            "exposed_communication",
            "small_collectives",
            "late_rank",
            "ai_cpu",
            "conversions",
            "misaligned_shapes",
            "empty_cores",
            "slow_kernel",
            "fusion",
            "frequency",
        ]
    },
}


@pytest.fixture(scope="module")
def run(build, tmp_path_factory):
    @functools.cache
    def capture(*arguments):
        out = tmp_path_factory.mktemp(arguments[0])
        command = [sys.executable, Path(__file__).with_name("faulty_run.py"), out, *arguments]
        environment = os.environ | {"PYTHONPATH": str(build / "python")}
        subprocess.run(command, env=environment, check=True, timeout=100)
        return out

    return capture


@pytest.fixture
def quickest_step(aclprof, tmp_path_factory):
    """Of a capture: the step that a busy machine disturbed least, and its time on device 0."""

    def find(capture):
        out = tmp_path_factory.mktemp("table")
        aclprof("export", capture, "--format", "csv", "--out", out)
        spans = {}
        for row in rows_of(out / "kernel_details.csv"):
            if row["Device_id"] != "0":
                continue
            start = int(row["Start Time(us)"].strip().replace(".", ""))
            end = start + round(float(row["Duration(us)"]) * US)
            first, last = spans.get(row["Step Id"], (start, end))
            spans[row["Step Id"]] = min(first, start), max(last, end)
        return min((last - first, step) for step, (first, last) in spans.items())

    return find


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def rules(report):
    return [item["rule"] for item in report["advice"]]


def shapes(report):
    return [(op, shape) for op in report["operators"] for shape in op["shapes"]]


@pytest.mark.parametrize("fault", RULES)
def test_a_fault_ranks_first(as_json, run, quickest_step, fault):
    on_host = fault in ("launch_bound", "synchronization")
    window = ["--steps", quickest_step(run(fault))[1]] if on_host else []
    report = as_json("report", run(fault), *window)
    assert rules(report)[0] == RULES[fault]
    gains = [item["gain_ns"] for item in report["advice"]]
    assert gains == sorted(gains, reverse=True)


@pytest.mark.parametrize("scene", ["healthy", "healthy_eager", "hidden_ai_cpu"])
def test_a_healthy_run_is_silent(aclprof, as_json, run, quickest_step, scene):
    window = ["--steps", quickest_step(run(scene))[1]] if scene == "healthy_eager" else []
    assert as_json("report", run(scene), *window)["advice"] == []
    assert "Fix first" not in aclprof("report", run(scene), *window).stdout


@pytest.mark.parametrize("fault", [fault for fault in RULES if RULES[fault] != "host_work"])
def test_the_fix_gains_most_of_the_bound_and_no_more(as_json, run, quickest_step, fault):
    before_ns, step = quickest_step(run(fault))
    after_ns, _ = quickest_step(run(fault, "fixed"))
    advice = as_json("report", run(fault), "--steps", step)["advice"]
    (bound_ns,) = (item["gain_ns"] for item in advice if item["rule"] == RULES[fault])
    print(f"{fault}: gained {before_ns - after_ns} of {bound_ns} ns")
    # The device's counter ticks every 20 ns. The bound leaves out events between streams.
    slack_ns = 2 * US if fault == "half_hidden_ai_cpu" else 100
    assert 0.7 * bound_ns <= before_ns - after_ns <= bound_ns + slack_ns


def test_what_does_not_hold_the_step_up_gets_no_advice(as_json, run):
    assert rules(as_json("report", run("hidden_ai_cpu_and_tail"))) == ["exposed_communication"]
    assert "ai_cpu" not in rules(as_json("report", run("idle_late_rank")))


def test_evidence_names_the_cause(as_json, run):
    for fault, words in [
        ("late_rank", "Rank 1 arrives last"),
        ("host_work", "in range tokenize"),
        ("frequency", "rated 1800 MHz, the heaviest at 1200 MHz"),
        ("empty_cores", "6 block(s) for 24 cores"),
        ("misaligned_shapes", "odd [2041,2041] [2041,2041] float16"),
        ("slow_twin", "same type and shapes takes 60.0 us"),
    ]:
        assert words in as_json("report", run(fault))["advice"][0]["evidence"]


@pytest.mark.parametrize("fault", ["ai_cpu", "conversions", "empty_cores", "fusion", "frequency"])
def test_a_table_and_a_database_give_the_same_advice(aclprof, as_json, run, tmp_path, fault):
    aclprof("export", run(fault), "--format", "csv,db", "--out", tmp_path)
    expected = as_json("report", run(fault))["advice"][0]
    (database,) = tmp_path.glob("*.db")
    # A table has no rated frequency, so a run that was slow throughout looks healthy.
    for path in [database] + [tmp_path / "kernel_details.csv"] * (fault != "frequency"):
        first = as_json("report", path)["advice"][0]
        assert first["rule"] == fault
        assert first["total_gain_ns"] == pytest.approx(expected["total_gain_ns"], rel=0.02)


def test_pauses_between_requests_are_no_fault(as_json, tmp_path):
    capture = RawCapture()
    for request in range(20):
        for i in range(30):
            capture.kernel(b"layer", (1 + request) * 50 * MS + i * 100 * US, 100 * US)
    report = as_json("report", capture.write(tmp_path / "PROF_1"))
    # These kernels have 8 blocks for 20 cores.
    assert [(item["rule"], item["share"]) for item in report["advice"]] == [("empty_cores", 0.6)]


def write_table(path, rows):
    """Each row is a device, a step, a name, and its start and duration in milliseconds."""
    with path.open("w", newline="") as file:
        out = csv.writer(file)
        times = ["Start Time(us)", "Duration(us)"]
        out.writerow(["Device_id", "Step Id", "Name", "Type", "Accelerator Core", *times])
        for device, step, name, start, duration in rows:
            core = {"hcom": "HCCL", "Uniq": "AI_CPU"}.get(name[:4], "AI_CORE")
            out.writerow([device, step, name, name, core, 1.7e15 + start * 1000, duration * 1000])
    return path


def advice_of(report, rule):
    (item,) = (item for item in report["advice"] if item["rule"] == rule)
    return item


@pytest.mark.parametrize("replicas", [1, 4])
def test_the_stages_of_a_pipeline_add_up_and_their_replicas_do_not(as_json, tmp_path, replicas):
    first = [("Unique", 0, 10), ("MatMul", 10, 40), ("hcom_receive_", 50, 50)]
    second = [("hcom_receive_", 0, 50), ("Unique", 50, 10), ("MatMul", 60, 40)]
    stages = enumerate([first, second] * replicas)
    rows = [(device, 1, *row) for device, stage in stages for row in stage]
    item = advice_of(
        as_json("report", write_table(tmp_path / "kernel_details.csv", rows)), "ai_cpu"
    )
    assert item["gain_ns"] == pytest.approx(20 * MS)
    assert "This device alone gains 10.0 ms" in item["evidence"]


@pytest.mark.parametrize(
    ("window", "steps", "gain_ms"),
    [
        ([], 3, 10),
        (["--from=91ms", "--to=209ms"], 1.2, 10),
        (["--from=141ms", "--to=169ms"], 0, 3),
    ],
)
def test_a_step_that_a_window_cuts_counts_in_part(as_json, tmp_path, window, steps, gain_ms):
    rows = []
    for i in range(30):
        rows += [(0, 1 + i // 10, "MatMul", 10 * i, 5), (0, 1 + i // 10, "Unique", 10 * i + 5, 1)]
        rows += [(0, 1 + i // 10, "MatMul", 10 * i + 6, 4)]
    table = write_table(tmp_path / "kernel_details.csv", rows)
    item = advice_of(as_json("report", table, *window), "ai_cpu")
    assert (item["steps"], item["gain_ns"]) == pytest.approx((steps, gain_ms * MS))


@pytest.mark.parametrize("missing", ["Input", "Input Shapes"])
def test_without_its_inputs_an_operator_has_no_formula(aclprof, as_json, shared, tmp_path, missing):
    rows = rows_of(shared / "data/workloads/llm/kernel_details.csv")
    table = tmp_path / "kernel_details.csv"
    with table.open("w", newline="") as file:
        kept = [column for column in rows[0] if not column.startswith(missing)]
        out = csv.DictWriter(file, kept, extrasaction="ignore")
        out.writeheader()
        out.writerows(rows)
    counted = {op["name"] for op, shape in shapes(as_json("report", table)) if shape["bytes"]}
    assert {row["Type"] for row in rows if row["Name"] in counted} <= {
        "ZerosLike",
        "OnesLike",
        "Fill",
    }
    assert " 0.0%" not in aclprof("report", table).stdout.partition("Share of the peak")[2][:80]


def test_roofline_of_a_known_chip(as_json, run):
    report = as_json("report", run("healthy"))
    peak = 24 * 1800e6 * 2 * 16**3
    assert report["roofline"]["peak_flops_per_s"] == pytest.approx(peak)
    assert report["roofline"]["peak_from"] == "chip"
    assert report["roofline"]["bytes_per_s"] == pytest.approx(3 * 2 * 2048**2 / 25e-6)
    assert report["roofline"]["bandwidth_from"] == "best_operator"
    (_, product), (_, add) = shapes(report)
    assert [tensor["shape"] for tensor in product["inputs"]] == [[2048, 2048]] * 2
    assert (product["flops"], product["bytes"]) == (2 * 2048**3, 3 * 2 * 2048**2)
    assert product["peak_share"] == pytest.approx(2 * 2048**3 / peak / 60e-6)
    assert (product["limited_by"], add["limited_by"]) == ("compute", "memory")
    (kind,) = report["steps"]["kinds"]
    assert kind["cube_share"] == pytest.approx(120 * 2 * 2048**3 / peak / (kind["total_ns"] / 1e9))


def test_samples_give_the_bandwidth(as_json, build, root, tmp_path):
    model = root / "examples/models/resnet50.pbtxt"
    program = (
        f"from aclprof import sim; m = sim.Model({str(model)!r}); [m.run() for _ in range(50)]"
    )
    command = [build / "bin/aclprof", "run", "-o", tmp_path, "--sys-hardware-mem", "on", "--"]
    environment = os.environ | {"PYTHONPATH": str(build / "python")}
    subprocess.run([*command, sys.executable, "-c", program], env=environment, check=True)
    report = as_json("report", tmp_path)
    (memory,) = report["device_memory"]
    mean = memory["hbm_read_bytes_per_s"] + memory["hbm_write_bytes_per_s"]
    assert report["roofline"]["bandwidth_from"] == "samples"
    assert report["roofline"]["bytes_per_s"] >= mean > 0


def test_flags_give_the_peaks(aclprof, as_json, run):
    report = as_json("report", run("healthy"), "--peak-tflops", "376.5", "--bandwidth", "1600")
    roofline = report["roofline"]
    assert (roofline["peak_from"], roofline["bandwidth_from"]) == ("flag", "flag")
    (_, product), (_, add) = shapes(report)
    assert product["peak_share"] == pytest.approx(2 * 2048**3 / 376.5e12 / 60e-6)
    assert add["peak_share"] == pytest.approx(3 * 2 * 2048**2 / 1600e9 / 25e-6)
    text = aclprof("report", run("healthy"), "--peak-tflops=1", "--bandwidth=1.6").stdout
    text = " ".join(text.split())
    assert "1.00 TFLOP/s, as given, where the capture shows 354." in text
    assert "1.60 GB/s, as given, where the capture shows 1007." in text
    for bad in ("-1", "nan", "1e9"):
        assert (
            "--bandwidth"
            in aclprof("report", run("healthy"), f"--bandwidth={bad}", status=2).stderr
        )


def test_an_operator_without_a_formula_is_listed(aclprof, as_json, run):
    report = as_json("report", run("ai_cpu"))
    (unique,) = (shape for op, shape in shapes(report) if op["name"] == "unique")
    assert unique["flops"] is unique["bytes"] is unique["peak_share"] is None
    listed = aclprof("report", run("ai_cpu")).stdout.split("Operators with no formula")[1]
    assert "Unique" in listed and "MatMul" not in listed


def test_real_runs_lead_with_their_known_faults(aclprof, as_json, shared):
    llm = shared / "data/workloads/llm"
    first = as_json("report", llm / "kernel_details.csv")["advice"][0]
    (vendor,) = rows_of(llm / "step_trace_time.csv")
    assert first["rule"] == "exposed_communication"
    exposed_ns = float(vendor["Communication(Not Overlapped)"]) * US
    assert first["gain_ns"] == pytest.approx(exposed_ns, rel=0.001)
    text = aclprof("report", llm / "kernel_details.csv").stdout
    assert text.splitlines()[3].startswith("* Fix first: exposed communication")
    assert "The heaviest is collective hcom_batchSendRecv_" in text

    qwen = shared / "data/real/qwen"
    results = [qwen / "expected/kernel_details.csv", qwen / "expected/ascend_pytorch_profiler.db"]
    for path in [*qwen.glob("*_ascend_pt"), *results]:
        assert rules(as_json("report", path))[:2] == ["launch_bound", "conversions"]


def test_no_real_operator_exceeds_the_peak(as_json, shared):
    data = shared / "data"
    inputs = [*data.glob("workloads/**/kernel_details.csv"), *data.glob("real/*/PROF_*")]
    counted = 0
    for path in inputs:
        report = as_json("report", path)
        for op, shape in shapes(report):
            if shape["flops"] is None:
                continue
            counted += 1
            fastest = shape["total_ns"] / shape["count"] / shape["min_ns"]
            assert shape["cube_share"] * fastest < 1, (path, op["name"])
            assert shape["peak_share"] <= 1 + 1e-9
    assert counted > 400


@pytest.mark.parametrize(
    ("workload", "cores", "mhz"), [("llm", 20, 1650), ("alexnet/rank0", 24, 1800)]
)
def test_the_cube_was_busy_for_as_long_as_we_work_out(as_json, shared, workload, cores, mhz):
    """The chip's own count of multiplying cycles judges the formulas and each data type's speed."""
    path = shared / "data/workloads" / workload / "kernel_details.csv"
    report = as_json("report", path)
    assert (report["roofline"]["cube_cores"], report["roofline"]["mhz"]) == (cores, mhz)
    counted = {}
    for row in rows_of(path):
        if row["Type"].startswith(("MatMul", "Conv2D")):
            cycles = float(row["aic_total_cycles"]) * float(row["aic_mac_ratio"])
            counted[row["Name"]] = counted.get(row["Name"], 0) + cycles
    for op in report["operators"]:
        if op["name"] in counted:
            cycles = op["cube_share"] * op["total_ns"] * cores * mhz / 1000
            assert 0.55 < cycles / counted.pop(op["name"]) < 1.01, op["name"]
    assert counted == {}


def test_flops_are_what_the_chip_counted(as_json, shared):
    path = shared / "data/workloads/transformer/kernel_details.csv"
    ours = {op["name"]: op["flops"] for op in as_json("report", path)["operators"]}
    counted = {}
    for row in rows_of(path):
        if row["Type"] in ("MatMul", "BatchMatMul"):
            counted[row["Name"]] = counted.get(row["Name"], 0) + int(row["aic_cube_fops"])
    assert len(counted) == 7
    for name, flops in counted.items():
        assert 0.9 * flops < ours[name] <= flops  # The chip also counts partly empty cycles.


def test_the_page_has_advice_shapes_and_a_roofline(open_report, run):
    page = open_report(run("misaligned_shapes"))
    assert page.inner_text("#advice summary b") == "Misaligned shapes"
    assert "The peak is 354 TFLOP/s" in page.inner_text("#peaks")
    row = page.locator("#operators tbody tr", has_text="odd")
    row.click()
    assert "[2041,2041] [2041,2041] float16" in page.inner_text("#operators .shapes")
    row.press("Enter")
    assert page.locator("#operators .shapes").count() == 0
    x, y = page.evaluate(
        """() => {
          const points = rooflinePoints();
          drawRoofline(byId("roofline"), points);
          return [points[0].x, points[0].y];
        }"""
    )
    page.hover("#roofline", position={"x": x, "y": y})
    assert "MatMul [2041,2041]" in page.inner_text("#tip")
