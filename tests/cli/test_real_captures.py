"""Captures from real hardware give the tables that the vendor exported from them."""

import json
import shutil
import sqlite3
import struct
import subprocess
import sys
from contextlib import closing
from decimal import Decimal

import pytest
from outputs import only, table

CAPTURES = ["310b", "910b-2025", "910b-ascendc", "910b-pypto", "910b-torch"]


@pytest.fixture
def real(shared):
    return shared / "data/real"


@pytest.fixture
def export(aclprof, tmp_path):
    """Writes the tables to `out`, and gives what the command said."""
    return lambda capture: aclprof("export", capture, "-f", "csv", "-o", tmp_path / "out").stderr


@pytest.fixture
def assert_vendors_rows(shared, real, tmp_path):
    def check(name):
        tool = shared / "tools/compare_capture.py"
        command = [sys.executable, tool, tmp_path / "out", real / name / "expected"]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout

    return check


@pytest.fixture
def copy_of(real, tmp_path):
    def copy(name):
        root = tmp_path / "PROF_1"
        shutil.copytree(only(real / name, "PROF_*"), root, copy_function=shutil.copyfile)
        for path in (root, *root.rglob("*")):
            path.chmod(0o755)
        return root

    return copy


@pytest.mark.parametrize("name", CAPTURES)
def test_every_row_is_the_vendors(real, export, assert_vendors_rows, name):
    export(real / name)
    assert_vendors_rows(name)


@pytest.mark.parametrize("name", ["310b", "910b-ascendc", "910b-pypto", "910b-torch", "qwen"])
def test_a_whole_capture_gets_no_warning(real, export, name):
    assert export(real / name) == ""


def test_an_impossible_cycle_count_gets_the_only_warning(real, export):
    (warning,) = export(real / "910b-2025").splitlines()
    assert "Eye" in warning and "cycles" in warning


def test_qwen_has_the_vendors_order_starts_durations_and_waits(real, export, tmp_path):
    export(real / "qwen")
    got = table(tmp_path / "out", "kernel_details")
    expected = table(real / "qwen/expected", "kernel_details")
    assert len(expected) == 3957
    for ours, theirs in zip(got, expected, strict=True):
        # The vendor subtracts times of day in doubles, which resolve a quarter of a microsecond.
        wait = Decimal(ours["Wait Time(us)"]) - Decimal(theirs.pop("Wait Time(us)"))
        assert abs(wait) <= Decimal("0.25")
        assert Decimal(ours["Duration(us)"]) == Decimal(theirs.pop("Duration(us)"))
        assert ours.items() >= theirs.items()


def test_a_device_that_cannot_be_read_is_a_loss(copy_of, export):
    root = copy_of("310b")
    path = root / "device_0/info.json.0"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"platform_version": "9"}))
    said = export(root)
    assert "device_0 was not read" in said
    assert "Lost: 1 " in said


def test_files_with_nothing_to_show_get_no_warning(copy_of, export, assert_vendors_rows):
    root = copy_of("910b-torch")
    for name in ("aging.compact.node_attr_info", "unaging.additional.logic_stream_info"):
        (root / f"host/data/{name}.slice_0").write_bytes(b"ZZ".ljust(256, b"\0"))
    (root / "device_0/data/qos.data.0.slice_0").touch()
    assert export(root) == ""
    assert_vendors_rows("910b-torch")


def test_a_file_that_holds_unread_data_gets_one(copy_of, export):
    root = copy_of("910b-torch")
    (root / "device_0/data/qos.data.0.slice_0").write_bytes(bytes(32))
    assert "no decoder for qos.data.0" in export(root)


def test_a_run_without_kernels_needs_no_dictionary(copy_of, export):
    root = copy_of("910b-ascendc")
    for pattern in ("host/data/*hash_dic*", "host/data/*task_track*", "device_0/data/*"):
        for path in root.glob(pattern):
            path.unlink()
    assert export(root) == ""


def test_cube_utilization_is_of_the_rated_frequency(copy_of, export, assert_vendors_rows):
    """An idle device slows down, and logs its return to speed only after its first tasks."""
    root = copy_of("910b-torch")
    slow = struct.pack("<IIQI", 1, 0, 1, 800).ljust(888, b"\0")
    (root / "device_0/data/lpmInfoConv.data.0.slice_0").write_bytes(slow)
    assert export(root) == ""
    assert_vendors_rows("910b-torch")


def test_the_tasks_of_a_warm_up_are_left_out(real, copy_of, export, tmp_path):
    expected = table(real / "910b-torch/expected", "op_summary")
    path = copy_of("910b-torch") / "device_0/start_info.0"
    start = json.loads(path.read_text())
    # The second kernel starts 171 microseconds after the first has ended.
    later_us = int(Decimal(expected[1]["Task Start Time(us)"])) - int(start["collectionTimeBegin"])
    start["collectionTimeBegin"] = str(int(start["collectionTimeBegin"]) + later_us)
    start["clockMonotonicRaw"] = str(int(start["clockMonotonicRaw"]) + later_us * 1000)
    path.write_text(json.dumps(start))
    assert export(tmp_path / "PROF_1") == ""
    got = table(tmp_path / "out", "op_summary")
    assert [row["Task ID"] for row in got] == [row["Task ID"] for row in expected[1:]]


def test_the_database_has_bandwidths_in_bytes_per_second(aclprof, shared, tmp_path):
    capture = shared / "data/captures/910b-Memory"
    aclprof("export", capture, "--format", "db", "--out", tmp_path)
    with closing(sqlite3.connect(only(tmp_path, "*.db"))) as db:
        (total,) = db.execute(
            "SELECT sum(p.value) FROM TASK_PMU_INFO p JOIN STRING_IDS s ON s.id = p.name "
            "WHERE s.value = 'aiv_ub_read_bw'"
        ).fetchone()
    cells = [row["aiv_ub_read_bw(GB/s)"] for row in table(capture / "expected", "op_summary")]
    assert total == pytest.approx(sum(map(float, cells)) * 2**30, rel=1e-4)


def test_conversion_keeps_the_level(aclprof, real, tmp_path):
    aclprof("export", real / "910b-torch", "--format", "prof", "--out", tmp_path)
    assert json.loads(only(tmp_path, "*/host/sample.json").read_text())["profLevel"] == "l0"
