"""From a model file, through the simulator, the library and the command, to the exported values."""

import csv
import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

FLAGS = {
    "ACL_API": 0x1,
    "TASK_TIME": 0x2,
    "AICORE_METRICS": 0x4,
    "AICPU": 0x8,
    "L2CACHE": 0x10,
    "HCCL_TRACE": 0x20,
    "TRAINING_TRACE": 0x40,
    "MSPROFTX": 0x80,
    "RUNTIME_API": 0x100,
    "TASK_MEMORY": 0x1000,
}
ALL = sum(FLAGS.values())
PIPES = 1
EVERY_FLAG = Path(__file__).with_name("every_flag.pbtxt")
TICK = 0.041  # Microseconds: a tick of the device's counter at either end.


class Export:
    def __init__(self, folder):
        self.folder = folder

    def path(self, table):
        (path,) = self.folder.glob(f"{table}_[0-9]*.csv")
        return path

    def rows(self, table):
        with self.path(table).open(newline="") as file:
            return list(csv.DictReader(file))

    def column(self, table, name):
        return [row[name] for row in self.rows(table)]

    def numbers(self, table, name):
        return [float(cell) for cell in self.column(table, name)]

    def operator(self, name):
        return [row for row in self.rows("op_summary") if row["Op Name"] == name]

    def json(self, pattern):
        (path,) = self.folder.glob(pattern)
        return json.loads(path.read_text())


@pytest.fixture(scope="module")
def profile(build, tmp_path_factory):
    """Captures and exports a model, given as a path or as text. Nothing may be lost."""

    def run(model, flags, metrics=PIPES, ranks=1, actions=("run", "run"), notes=(), **settings):
        folder = tmp_path_factory.mktemp("profile")
        if isinstance(model, str):
            (folder / "model.pbtxt").write_text(model)
            model = folder / "model.pbtxt"
        client = [build / "tests/profile_model", model, folder, flags, metrics, ranks, *actions]
        export = [build / "bin/aclprof", "export", folder, "--out", folder / "out"]
        env = os.environ | {f"ACLSIM_{name}": value for name, value in settings.items()}
        for command in (client, export):
            subprocess.run([*map(str, command)], env=env, check=True, timeout=120)
        said = (folder / "out/aclprof_notes.txt").read_text().splitlines()[1:]  # After the version.
        assert [note for note in said if "simulated" not in note] == list(notes)
        return Export(folder / "out")

    return run


def calls(out):
    return {row["API Name"]: int(row["Count"]) for row in out.rows("api_statistic")}


def check_acl_api(out):
    assert calls(out).items() >= {"aclmdlExecuteAsync": 2, "aclrtSynchronizeStream": 2}.items()


def check_runtime_api(out):
    assert calls(out)["StreamSynchronize"] == 2


def check_task_time(out):
    for name, kind, us in (("conv", "AI_CORE", 100), ("unique", "AI_CPU", 200)):
        got = [(r["Task Type"], float(r["Task Duration(us)"])) for r in out.operator(name)]
        assert got == [(kind, approx(us, abs=TICK))] * 2
    assert out.operator("conv")[0]["Output Shapes"].strip('"') == "32,128"
    copies = [r for r in out.rows("task_time") if "MEMCPY" in r["kernel_type"]]
    assert [float(r["task_time(us)"]) for r in copies] == approx([11, 11], abs=TICK)
    (fusion,) = out.rows("fusion_op")
    assert (fusion["Model Name"], fusion["Fusion Op"]) == ("every_flag", "conv")
    assert fusion["Original Ops"] == "conv_raw;relu_raw"
    assert float(fusion["Memory Total(KB)"]) == 4 + 8


def check_aicore_metrics(out):
    columns = ("aic_total_cycles", "aicore_time(us)", "aic_mac_ratio")
    got = [[float(row[column]) for column in columns] for row in out.operator("conv")]
    assert got == [[2160000, 2160000 / 1800 / 24, 0.25]] * 2


def check_aicpu(out):
    assert out.column("aicpu", "Node") == ["unique"] * 2
    # The simulator dispatches for a tenth of the task, and copies for another.
    for column, us in (("Dispatch", 20), ("Compute", 160), ("Memcpy", 20), ("Total", 200)):
        assert out.numbers("aicpu", f"{column}_time(us)") == approx([us, us], abs=1)


def check_l2cache(out):
    assert out.column("l2_cache", "Op Name") == ["conv"] * 2
    # The simulator's estimate: 80 hits for each 100 requests.
    assert out.numbers("l2_cache", "Hit Rate") == [0.8, 0.8]


def check_hccl_trace(out):
    rows = [row for row in out.rows("op_summary") if row["Task Type"] == "COMMUNICATION"]
    assert [float(row["Task Duration(us)"]) for row in rows] == approx([50, 50], abs=TICK)
    assert len(out.json("analyze/communication.json")) == 2 + 1


def check_training_trace(out):
    assert out.column("step_trace", "Iteration ID") == ["1", "2"]
    # The first mark, the copy, the two kernels, and a gap of 1 after each.
    expected = 1 + 11 + 100 + 200 + 4
    assert out.numbers("step_trace", "FP to BP Time(us)") == approx([expected] * 2, abs=TICK)


def check_msproftx(out):
    rows = out.rows("msprof_tx")
    assert [row["message"] for row in rows] == ["request"] * 2
    assert all(float(r["End_time(us)"]) - float(r["Start_time(us)"]) > 361 for r in rows)


def check_task_memory(out):
    blocks = {(row["Name"], float(row["Size(KB)"])) for row in out.rows("operator_memory")}
    assert blocks == {("conv", 8), ("unique", 2)}
    assert max(out.numbers("memory_record", "Total Allocated(KB)")) == 8 + 2


def check(flag, out):
    globals()[f"check_{flag.lower()}"](out)


@pytest.fixture(params=["static", "dynamic"])
def model(request):
    return f"dynamic_shape: {request.param == 'dynamic'}\n{EVERY_FLAG.read_text()}"


@pytest.mark.parametrize("flag", FLAGS)
def test_each_flag_alone(profile, model, flag):
    check(flag, profile(model, FLAGS[flag]))


def test_all_flags_together(profile, model):
    out = profile(model, ALL)
    for flag in FLAGS:
        check(flag, out)


def test_host_samples(profile):
    out = profile("task { name: 'a' tbe { duration_us: 100000 } }", ALL)
    assert out.numbers("host_cpu_usage", "Occupied Cpu Numbers")[0] <= os.cpu_count()
    total_kb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") / 1024
    assert out.numbers("host_mem_usage", "Total Memory(KB)") == [total_kb]
    assert 1024 < out.numbers("host_mem_usage", "Peak Used Memory(KB)")[0] < total_kb


def documented_groups():
    """Each group of each chip in the manual, with its formulas."""
    groups = {}
    with (Path(__file__).parents[2] / "docs/reference/metrics.csv").open() as table:
        for row in csv.DictReader(table):
            formulas = groups.setdefault((row["chip"], row["group"], row["value"]), {})
            formulas[row["column"]] = row["formula"]
    for (design, name, value), formulas in groups.items():
        for chip in ["310P", "910A"] if design == "910A" else [design]:
            yield pytest.param(chip, value, formulas, id=f"{chip}-{name}")


@pytest.mark.parametrize(("chip", "group", "formulas"), list(documented_groups()))
def test_every_metric_group(profile, chip, group, formulas):
    events = {int(e, 16) for e in re.findall(r"\br([0-9a-f]+)\b", " ".join(formulas.values()))}
    counts = {event: 1000 * (event + 7) for event in events}
    given = " ".join(f"events {{ key: {e} value: {n} }}" for e, n in counts.items())
    side = f"{{ cycles: 4000000 {given} }}"
    kernel = f"core: MIX_AIC blocks: 8 mix_ratio: 1 duration_us: 600 cube {side} vector {side}"
    out = profile(
        f"task {{ name: 'k' tbe {{ {kernel} }} }}", 0x4, group, CHIP=chip, CORES="8", MHZ="1000"
    )
    symbols = {f"r{event:x}": count for event, count in counts.items()}
    symbols |= {"C": 4e6, "f": 1000, "N": 8, "T": 500, "duration": 600}
    assert len(out.operator("k")) == 2
    for row in out.operator("k"):
        for column, formula in formulas.items():
            if chip == "310P" and column == "vector_fops":
                formula = formula.replace("64 * r4e + 32 * r4f", "16 * r4e + 16 * r4f")
            if formula == "N/A":
                assert row[column] == formula, column
                continue
            if chip == "310B" and column == "memory_bound":  # It divides ratios of three decimals.
                formula = re.sub(r"(r\w+( \+ r\w+)?)", r"round((\1) / C, 3)", formula)
            expected = eval(formula.replace("^", "**"), symbols)
            assert float(row[column]) == approx(expected, rel=1e-4, abs=0.001), column


def test_an_overflow_is_noted(profile):
    model = "task { name: 'k' tbe { duration_us: 9 cube { cycles: 7000 overflow: true } } }"
    out = profile(model, 0x4, notes=["the counters of k overflowed, so its metrics can be too low"])
    assert out.numbers("op_summary", "aic_total_cycles") == [7000, 7000]


def test_a_change_of_frequency(profile):
    out = profile(EVERY_FLAG, 0x4, actions=["run", "900", "run"])
    assert [float(row["aicore_time(us)"]) for row in out.operator("conv")] == [50, 100]
    changes = [e["args"]["MHz"] for e in out.json("msprof_*.json") if "MHz" in e.get("args", {})]
    assert changes[0] == 1800 and changes[-1] == 900


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("mode", ["ffts", "tasks", "aicpu"])
def test_four_ranks_reduce(profile, mode, dynamic):
    reduce = f"hccl {{ devices: [0, 1, 2, 3] count: 2000000 on_aicpu: {mode == 'aicpu'} }}"
    model = f"dynamic_shape: {dynamic} task {{ {reduce} }}"
    out = profile(model, 0x20, ranks=4, HCCL="tasks" if mode == "tasks" else "ffts")
    numbers = ["0_1", "1_1"] if dynamic or mode == "aicpu" else ["0_1", "0_2"]
    for rank in range(4):
        *names, _total = out.json(f"analyze/device_{rank}/communication.json")
        assert [name.split("@")[0][-3:] for name in names] == numbers
        matrix = out.json(f"analyze/device_{rank}/communication_matrix.json")
        for name in names:
            # A quarter of the 4 MB is reduced with each peer, and a quarter copied.
            links = {k: v for k, v in matrix[name].items() if v["Transport Type"] == "HCCS"}
            assert {k: v["Transit Size(MB)"] for k, v in links.items()} == {
                f"{rank}-{peer}": 2 for peer in range(4) if peer != rank
            }
            for link in links.values():
                assert link["Transit Time(ms)"] * 1000 == approx(2e6 / 19300 + 2.1, abs=2 * TICK)


def test_fifteen_kinds_come_in_their_order(profile, root):
    out = profile(root / "tests/sim/models/fifteen_kinds.pbtxt", 0x2, actions=["run"])
    rows = out.rows("op_summary")
    names = [row["Op Name"].split("_")[0] for row in rows]
    assert names == ["conv", "follower", "unique", "body", "body", "side", "body", "reduce", "last"]
    starts = [float(row["Task Start Time(us)"]) for row in rows]
    assert [math.floor(s - starts[0] + 6.5) for s in starts] == [
        6,
        30,
        31,
        33,
        50,
        63,
        67,
        235,
        240,
    ]


def test_a_program_describes_its_own_kernel(profile):
    described, bare = profile(EVERY_FLAG, 0x2, actions=["own"]).rows("op_summary")
    cells = [described[c].strip('"') for c in ("Op Name", "OP Type", "Input Shapes", "Block Num")]
    assert cells == ["mine", "Saxpy", "8,16", "4"]
    assert float(described["Task Duration(us)"]) == approx(7, abs=TICK)
    assert bare["Op Name"] == "saxpy_0"


def test_a_replay_keeps_its_counters_and_collectives(profile, shared):
    source = shared / "data/workloads/llm/kernel_details.csv"
    out = profile(source, ALL, actions=["run"], CORES="20", MHZ="1650")
    with source.open(newline="") as file:
        recorded = list(csv.DictReader(file))
    metrics = re.compile(r"aic|aiv|cube_|Name$|Type$")
    others = ["Task Start Time(us)", "Task Duration(us)", "Task Wait Time(us)"]
    others += [column for column in recorded[0] if not metrics.match(column)]
    kinds = ["AI_CORE", "AI_VECTOR_CORE", "MIX_AIC", "MIX_AIV"]
    compare = [sys.executable, shared / "tools/compare_ops.py", out.path("op_summary"), source]
    subprocess.run([*compare, "--kinds", *kinds, "--ignore", *others], check=True)

    ours = [r for r in out.rows("op_summary") if r["Task Type"] == "COMMUNICATION"]
    theirs = [r for r in recorded if r["Accelerator Core"] == "COMMUNICATION"]
    assert [float(r["Task Duration(us)"]) for r in ours] == approx(
        [float(r["Duration(us)"]) for r in theirs], abs=TICK, rel=1e-4
    )


@pytest.mark.parametrize(("chip", "column"), [("310B", "mte2_ratio"), ("950", "aic_mte2_ratio")])
def test_a_newer_chip_gives_the_same_rows_by_way_of_the_vendors_files(
    profile, aclprof, chip, column
):
    model = """task { name: 'k' tbe { core: MIX_AIC blocks: 1 duration_us: 50
                                      cube { cycles: 40000 events { key: 0xc value: 10000 } } } }"""
    out = profile(model, 0x16, CHIP=chip, FIRST_TASK_ID="65530")
    (capture,) = out.folder.parent.glob("PROF_*")
    aclprof("export", capture, "--format", "prof", "--out", out.folder / "prof")
    again = Export(out.folder / "again")
    said = aclprof("export", out.folder / "prof", "--format", "csv", "--out", again.folder).stderr
    assert "Lost" not in said
    assert again.numbers("op_summary", column) == [0.25, 0.25]
    for table, names in [
        ("task_time", ["stream_id", "task_id"]),
        ("l2_cache", ["Task Id", "Hit Rate"]),
    ]:
        ours, theirs = (
            sorted([row[n] for n in names] for row in e.rows(table)) for e in (out, again)
        )
        assert ours == theirs
