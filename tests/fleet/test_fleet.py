"""`aclprof fleet`, on DuckDB."""

import json
import shutil
import subprocess
import time

import pytest
from fleet_scene import FIRST_DAY_US, ShapedCapture, one_slow_shape, write_fleet

NOTHING = {"operators": 0, "steps": 0, "slowed_devices": 0, "slow_devices": 0}


@pytest.fixture
def report(aclprof, tmp_path):
    def run(*flags, **scene):
        aclprof("fleet", "ingest", write_fleet(tmp_path / "tree", **scene), tmp_path / "lake")
        return json.loads(aclprof("fleet", "report", tmp_path / "lake", "--json", *flags).stdout)

    return run


@pytest.fixture
def query(aclprof):
    return lambda place, sql: json.loads(aclprof("sql", place, sql, "--format", "json").stdout)


@pytest.fixture
def ingest(aclprof):
    return lambda *words: json.loads(aclprof("fleet", "ingest", *words, "--json").stdout)


def test_it_names_the_operator_the_hosts_and_the_day(aclprof, report, tmp_path):
    answers = report(seed=1, slowdown=one_slow_shape)
    assert (answers["captures"], answers["hosts"]) == (350, 50)
    assert answers["found"] == NOTHING | {"operators": 1}
    (found,) = answers["operators"]
    assert (found["name"], found["shapes"], found["since"]) == ("matmul", "32,512", "2026-03-06")
    assert found["hosts"] == ["npu-07", "npu-21", "npu-38"]
    assert found["change"] == pytest.approx(0.2, abs=0.06)
    assert found["before_ns"] == pytest.approx(180_000, rel=0.04)
    said = aclprof("fleet", "report", tmp_path / "lake").stdout
    assert "matmul [32,512]" in said and "npu-07, npu-21, npu-38" in said


def test_it_names_nothing_in_a_healthy_fleet_whose_load_varies(report):
    answers = report(seed=2)
    assert answers["found"] == NOTHING and answers["compared"] == 6 * 3


def test_slow_devices_slow_steps_and_a_day_that_passed(report):
    def slowdown(host, day, name, rows):
        always, lately = host == "npu-01", host == "npu-02" and day >= 5
        passed = host == "npu-03" and day == 2
        return 1.3 if always or lately or passed else 2 if day >= 3 and name == b"attention" else 1

    answers = report(seed=3, hosts=12, slowdown=slowdown)
    assert {place["host"] for place in answers["slow_devices"]} == {"npu-01", "npu-02"}
    assert [(d["host"], d["since"]) for d in answers["slowed_devices"]] == [
        ("npu-02", "2026-03-07")
    ]
    assert {(f["name"], f["since"]) for f in answers["operators"]} == {("attention", "2026-03-05")}
    assert [len(finding["hosts"]) for finding in answers["steps"]][:2] == [10, 10]


def test_names_with_quotes_stay_text(aclprof, report, query, tmp_path):
    hosts = ["o'brien\"; DROP TABLE rollup;--", "../../up/x=%41 *", "<img src=x>机", "007"]
    answers = report(
        "--html", tmp_path / "page.html", seed=4, hosts=hosts,
        slowdown=lambda host, day, name, rows: 2 if day > 3 and name == b"norm" else 1,
    )  # fmt: skip
    assert answers["operators"][0]["hosts"] == sorted(hosts)
    assert len(list((tmp_path / "lake/steps").glob("day=*/host=*/*.parquet"))) == 4 * 7
    rows = query(tmp_path / "lake", "SELECT DISTINCT host FROM operators")
    assert {row["host"] for row in rows} == set(hosts)
    page = (tmp_path / "page.html").read_text()
    assert "&lt;img src=x&gt;机" in page and "<img" not in page


def test_it_is_incremental_and_lists_damage(aclprof, ingest, query, tmp_path):
    tree, lake = write_fleet(tmp_path / "tree", 5, hosts=2, days=2), f"file://{tmp_path}/lake"
    (tree / "table").mkdir()
    (tree / "table/kernel_details.csv").write_text("nonsense")
    with (tree / "0/PROF_0/device_0/data/stars_soc.data.0.slice_0").open("ab") as file:
        file.write(b"cut")
    first = ingest(tree, lake)
    assert (first["added"], first["present"]) == (4, 0)
    damaged = {d["path"]: d["added"] for d in first["damaged"]}
    assert damaged == {f"{tree}/0/PROF_0": True, f"{tree}/table": False}

    assert "records are missing" in aclprof("sql", tree, "SELECT count(*) FROM steps").stderr

    moved = tree.rename(tmp_path / "moved")
    for kernels in (3, 5, 4):  # It is still being recorded, and the last is a cut copy.
        growing = ShapedCapture(9, FIRST_DAY_US + 1, "late")
        for i in range(kernels):
            growing.operator(b"add", 4, (i + 1) * 10**6, 2000)
        shutil.rmtree(moved / "PROF_9", ignore_errors=True)
        growing.write(moved / "PROF_9")
        again = ingest(moved, lake, "--model", "qwen")
        assert (again["added"], again["present"]) == ((0, 5) if kernels == 4 else (1, 4))
    sql = """SELECT count(*) AS n, any_value(model) AS model, epoch_us(min(time)) AS us,
                    (SELECT count(*) FROM captures) AS captures
             FROM operators WHERE host = 'late'"""
    assert query(lake, sql) == [{"n": 5, "model": "qwen", "us": FIRST_DAY_US + 1001, "captures": 5}]


def test_it_is_safe_to_kill(build, ingest, query, tmp_path):
    tree = write_fleet(tmp_path / "tree", 6, hosts=10)
    with subprocess.Popen([build / "bin/aclprof", "fleet", "ingest", tree, tmp_path / "a"]) as run:
        while run.poll() is None and not list(tmp_path.glob("a/captures/*/*/*")):
            time.sleep(0.002)
        run.kill()
    for lake in "ab":
        ingest(tree, tmp_path / lake)
    for table in ("operators", "steps", "rollup", "captures"):
        sql = f"SELECT count(*) AS n, sum(hash(t)) AS hash FROM {table} t"
        assert query(tmp_path / "a", sql) == query(tmp_path / "b", sql)


def test_the_lake_has_the_vendors_real_times(ingest, query, shared, tmp_path):
    qwen = shared / "data/real/qwen"
    ingest(qwen, tmp_path)  # It has the raw data, and the database that was made of that.
    (expected,) = query(tmp_path, f"""
        SELECT count(*) AS n, sum("Duration(us)") * 1000 AS ns
        FROM read_csv('{next(qwen.glob("expected/**/kernel_details.csv"))}')""")  # fmt: skip
    for sql in (
        "SELECT count(*) AS n, sum(duration_ns) AS ns FROM operators",
        "SELECT sum(count) AS n, sum(total_ns) AS ns FROM rollup WHERE category = 'operator'",
    ):
        assert query(tmp_path, sql) == [pytest.approx(expected, rel=1e-4)]


def test_what_is_missing_is_named(aclprof, tmp_path):
    assert "is no lake" in aclprof("fleet", "report", tmp_path, status=1).stderr
    assert "no capture in" in aclprof("fleet", "ingest", tmp_path, tmp_path / "l", status=1).stderr
    aclprof("fleet", status=2)
    trees = write_fleet(tmp_path / "tree", 7, hosts=2, days=1).iterdir()
    assert "nor a lake" in aclprof("fleet", "ingest", *trees, status=1).stderr
