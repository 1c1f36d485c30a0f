"""The vendor's raw captures give what the vendor's parser gave, and damage costs only itself."""

import json
import shutil
import subprocess
import sys
from decimal import Decimal

import pytest
from outputs import table, table_path

GROUPS = [
    "llm",
    "lost-counters",
    "ArithmeticUtilization",
    "L2Cache",
    "Memory",
    "MemoryAccess",
    "MemoryL0",
    "MemoryUB",
    "ResourceConflictRatio",
]


def compare(shared, got, expected, *options):
    command = [sys.executable, shared / "tools/compare_ops.py", got, expected, *options]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("group", GROUPS)
def test_every_column_equals_the_vendors(aclprof, shared, tmp_path, group):
    capture = shared / f"data/captures/910b-{group}"
    aclprof("export", capture, "--format", "csv", "--out", tmp_path)
    for name in ("op_summary", "op_statistic", "task_time"):
        got, expected = table_path(tmp_path, name), capture / f"expected/{name}.csv"
        assert got.read_text().splitlines()[0] == expected.read_text().splitlines()[0]
        compare(shared, got, expected)
    compare(shared, tmp_path / "kernel_details.csv", capture / "expected/op_summary.csv")


def test_real_hardware_bytes(aclprof, shared, tmp_path):
    capture = shared / "data/captures/910a-real"
    aclprof("export", capture / "PROF_1", "--format", "csv", "--out", tmp_path)
    got, expected = table(tmp_path, "task_time"), table(capture / "expected", "task_time")
    assert len(got) == len(expected) == 31385

    def ordered(rows):  # The order of tasks that start together is not defined.
        return sorted(
            rows, key=lambda row: (row["task_start(us)"], row["stream_id"], row["task_id"])
        )

    starts = [row["task_start(us)"] for row in got]
    assert starts == sorted(starts)
    for ours, theirs in zip(ordered(got), ordered(expected), strict=False):
        assert Decimal(ours.pop("task_time(us)")) == Decimal(theirs.pop("task_time(us)"))
        for column in ("task_start(us)", "task_stop(us)"):
            assert abs(Decimal(ours.pop(column)) - Decimal(theirs.pop(column))) <= Decimal("0.125")
        assert ours == theirs


@pytest.fixture
def llm(shared, tmp_path):
    copy = tmp_path / "PROF_1"
    shutil.copytree(shared / "data/captures/910b-llm/PROF_1", copy, copy_function=shutil.copyfile)
    for path in (copy, *copy.rglob("*")):
        path.chmod(0o755)
    return copy


@pytest.fixture
def export(aclprof, shared, llm, tmp_path):
    """Gives how many operators came out right, and what the command said."""

    def key(row):
        return (
            row["Task ID"],
            row["Op Name"],
            row["Input Shapes"],
            Decimal(row["Task Duration(us)"]),
        )

    def run():
        result = aclprof("export", llm, "--format", "csv", "--out", tmp_path / "out")
        expected = table(shared / "data/captures/910b-llm/expected", "op_summary")
        got = table(tmp_path / "out", "op_summary")
        return len(set(map(key, got)) & set(map(key, expected))), result.stderr

    return run


def test_input_is_not_changed(llm, export):
    before = contents(llm)
    assert export() == (2448, "")
    assert contents(llm) == before


def test_truncated_slice_costs_its_last_task(llm, export):
    log = llm / "device_0/data/stars_soc.data.0.slice_0"
    log.write_bytes(log.read_bytes()[:-74])  # That task is mixed, so it has two end records.
    right, said = export()
    assert right == 2447
    assert "stars_soc.data.0.slice_0: skipped 54 bytes" in said


def test_bad_magic_costs_one_name(llm, export):
    path = llm / "host/data/aging.compact.task_track.slice_0"
    tracks = bytearray(path.read_bytes())
    tracks[100 * 64] = 0
    path.write_bytes(tracks)
    right, said = export()
    assert right == 2447
    assert "task_track.slice_0: skipped 64 bytes" in said


def test_slices_join_in_numeric_order_wherever_they_are_cut(llm, export):
    for path in list(llm.glob("*/data/*.slice_0")):
        whole = path.read_bytes()
        size = len(whole) // 12 + 1
        for number in range(12):
            path.with_suffix(f".slice_{number}").write_bytes(whole[number * size :][:size])
    assert export() == (2448, "")


def test_missing_and_shortened_slices_are_listed(llm, export):
    path = llm / "device_0/data/ffts_profile.data.0.slice_0"
    path.with_suffix(".slice_2.done").write_text(f"filesize:{path.stat().st_size + 128}\n")
    path.rename(path.with_suffix(".slice_2"))
    right, said = export()
    assert right == 2448
    assert "slice_2: the 2 slice(s) before it are missing" in said
    assert "slice_2: cut off at 600064 of 600192 bytes" in said


@pytest.mark.parametrize(
    "name",
    [
        "host/info.json",
        "host/sample.json",
        "host/start_info",
        "host/host_start.log",
        "device_0/info.json.0",
        "device_0/sample.json",
        "device_0/start_info.0",
        "device_0/host_start.log.0",
        "device_0/dev_start.log.0",
    ],
)
@pytest.mark.parametrize("garbled", [False, True])
def test_bad_metadata_is_listed_and_costs_no_operator(llm, export, name, garbled):
    (llm / name).unlink()
    if garbled:
        (llm / name).write_bytes(b"[" * 100_000)
    right, said = export()
    assert right == 2448
    assert name in said


def test_pretty_printed_json_costs_nothing(shared, llm, export, tmp_path):
    for path in (*llm.glob("*/*.json*"), *llm.glob("*/start_info*")):
        pretty = json.dumps(json.loads(path.read_text(), parse_int=float), indent=2)
        path.write_text(pretty, encoding="utf-8-sig", newline="\r\n")
    assert export() == (2448, "")
    expected = shared / "data/captures/910b-llm/expected/op_summary.csv"
    compare(shared, table_path(tmp_path / "out", "op_summary"), expected)


def test_an_empty_dictionary_is_listed(llm, export):
    (llm / "host/data/unaging.additional.hash_dic.slice_0").write_text("")
    assert "hash_dic: missing or empty" in export()[1]


def test_nothing_readable_is_a_failure(aclprof, llm, tmp_path):
    for path in llm.glob("*/data/*"):
        path.write_bytes(b"\xee" * 1000)
    said = aclprof("export", llm, "--out", tmp_path / "out", status=1).stderr
    assert "holds no record that can be read" in said
    assert "stars_soc.data.0.slice_0: skipped 1000 bytes" in said
    aclprof("report", llm, status=1)


def test_conversion_to_the_vendors_format_keeps_every_column(aclprof, shared, tmp_path):
    capture = shared / "data/captures/910b-llm"
    aclprof("export", capture, "--format", "prof", "--out", tmp_path / "raw")
    aclprof("export", tmp_path / "raw", "--format", "csv", "--out", tmp_path / "out")
    compare(shared, table_path(tmp_path / "out", "op_summary"), capture / "expected/op_summary.csv")
    again = aclprof("export", capture, "--format", "prof", "--out", tmp_path / "raw", status=1)
    assert "exists" in again.stderr
