"""Real hardware's bytes go through the hooks and channels, and come out of a subscriber's pipe."""

import csv
import os
import subprocess
from collections import defaultdict

import pytest


@pytest.fixture
def subscribe(build, shared):
    """Gives each stream's operators, in the order in which they came through the pipe."""

    def run(capture, *options):
        (raw,) = (shared / "data/real" / capture).rglob("PROF_*")
        result = subprocess.run(
            [build / "tests/replay_subscriber", raw, *options],
            env=os.environ | {"LD_LIBRARY_PATH": str(build / "tests/replay")},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (result.returncode, result.stderr) == (0, "")
        streams = defaultdict(list)
        for line in result.stdout.splitlines():
            stream, name, ns, *metrics = line.split("\t")
            streams[stream].append((name, int(ns), dict(m.split("=") for m in metrics)))
        return streams

    return run


def expected_rows(shared, capture, pattern):
    (path,) = (shared / "data/real" / capture / "expected").glob(pattern)
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def assert_names_and_durations(operators, rows, name, duration):
    assert [op[0] for op in operators] == [row[name] for row in rows]
    # The vendor cuts off at the nanosecond, and we round.
    expected_ns = [round(float(row[duration]) * 1000) for row in rows]
    assert [op[1] for op in operators] == pytest.approx(expected_ns, abs=1, rel=0)


def test_qwen(subscribe, shared):
    rows = expected_rows(shared, "qwen", "kernel_details.csv")
    (operators,) = subscribe("qwen").values()
    assert len(operators) == 3957
    assert_names_and_durations(operators, rows, "Name", "Duration(us)")


@pytest.mark.parametrize("options", [[], ["metrics"]], ids=["times", "metrics"])
@pytest.mark.parametrize("capture", ["910b-pypto", "910b-torch", "910b-ascendc"])
def test_captures_with_counters(subscribe, shared, capture, options):
    expected = defaultdict(list)
    for row in expected_rows(shared, capture, "op_summary_*.csv"):
        expected[row["Stream ID"]].append(row)
    streams = subscribe(capture, *options)
    assert streams.keys() == expected.keys()
    for stream, rows in expected.items():
        assert_names_and_durations(streams[stream], rows, "Op Name", "Task Duration(us)")
        for (_, _, metrics), row in zip(streams[stream], rows, strict=True):
            assert bool(metrics) == (bool(options) and row["aic_total_cycles"] != "N/A")
            if metrics:
                # At level 0 the vendor leaves out the vector side of a mixed kernel.
                side = "aic_" if row["aic_total_cycles"] != "0" else "aiv_"
                for column in (side + "total_cycles", side + "scalar_ratio", side + "mte2_ratio"):
                    assert float(metrics[column]) == pytest.approx(float(row[column]), abs=0.001)
