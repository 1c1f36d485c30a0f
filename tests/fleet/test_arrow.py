"""Tables as Arrow streams, and `aclprof sql`."""

import csv
import io
import os
import subprocess

import duckdb
import pandas
import polars
import pyarrow
import pytest
from raw_capture import RawCapture

KERNELS = 40_000  # More than a batch.


@pytest.fixture(scope="module")
def captures(tmp_path_factory):
    root = tmp_path_factory.mktemp("captures")
    long, short = RawCapture(), RawCapture(pid=7)
    for i in range(KERNELS):
        long.kernel(b"op%d" % (i % 4), (i + 1) * 10_000, 1000 * (i % 4 + 1))
    short.kernel(b'=it\'s "quoted"\xff\x1b', 10**6, 20)
    short.range(b"load", 1000, 3000)
    long.write(root / "PROF_1")
    short.write(root / "PROF_2")
    return root


@pytest.mark.parametrize(
    "read",
    [
        lambda table: pyarrow.table(table).to_pandas(),
        pandas.DataFrame.from_arrow,
        lambda table: polars.DataFrame(table).to_pandas(),
        lambda table: duckdb.from_arrow(table).df(),
    ],
    ids=["pyarrow", "pandas", "polars", "duckdb"],
)
def test_each_library_reads_captures(package, captures, read):
    operators = read(package.tables(captures)["operators"])
    totals = operators.groupby("name").duration_ns.sum().to_dict()
    expected = {f"op{i}": KERNELS // 4 * 1000 * (i + 1) for i in range(4)}
    assert totals == expected | {'=it\'s "quoted"\ufffd\x1b': 20}
    assert operators.step.isna().all() and operators.capture.nunique() == 2


def test_a_stream_comes_in_batches_and_can_be_left(package, captures):
    reader = pyarrow.RecordBatchReader.from_stream(package.tables(captures)["operators"])
    assert 0 < reader.read_next_batch().num_rows < KERNELS
    reader.close()


def test_every_table_is_valid_and_has_the_metrics_of_real_data(package, shared):
    real = shared / "data/workloads/llm/kernel_details.csv"
    tables = package.tables(real)
    read = {name: pyarrow.table(table) for name, table in tables.items()}
    for table in read.values():
        table.validate(full=True)
    expected = pandas.read_csv(real)
    assert sorted(read["operators"]["name"].to_pylist()) == sorted(expected["Name"])
    ours = read["operators"]["aiv_total_cycles"].to_pandas()
    assert ours.sum() == expected["aiv_total_cycles"].sum()


def test_sql_joins_and_keeps_names_as_text(aclprof, captures):
    sql = """SELECT a.name, r.duration_ns AS ns FROM operators a JOIN ranges r USING (capture)
             WHERE a.duration_ns = (SELECT min(duration_ns) FROM operators)"""
    assert aclprof("sql", captures, sql).stdout.splitlines() == [
        "name                ns",
        '=it\'s "quoted"\ufffd   2000',
    ]
    rows = csv.reader(io.StringIO(aclprof("sql", captures, sql, "--format", "csv").stdout))
    assert list(rows)[1] == ["'=it's \"quoted\"\ufffd\x1b", "2000"]
    assert len(aclprof("sql", captures, "SELECT pid FROM captures").stdout.split()) == 3
    assert "nothing" in aclprof("sql", captures, "SELECT nothing FROM steps", status=1).stderr


@pytest.mark.parametrize(
    "path, advice", [("", "pip install '.[fleet]'"), ("/usr/bin", "pip install")]
)
def test_without_the_extras_it_says_how_to_get_them(build, captures, path, advice):
    command = [build / "bin/aclprof", "sql", captures, "SELECT 1"]
    result = subprocess.run(
        command, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert result.returncode == 1 and advice in result.stderr
