"""A backend that knows nothing of Ascend gets its tasks to every kind of reader."""

import json
import subprocess

import pytest


@pytest.fixture(scope="module")
def printed(build, tmp_path_factory):
    command = [build / "tests/toy_program", tmp_path_factory.mktemp("toy")]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    capture, flight, *operators = result.stdout.splitlines()
    return {"capture": capture, "flight": flight, "operators": operators}


def reported(aclprof, capture):
    report = json.loads(aclprof("report", "--json", capture).stdout)
    assert report["captures"][0]["chips"] == [{"device": 0, "name": "Toy"}]
    assert report["losses"] == []
    return {op["name"]: (op["type"], op["count"], op["total_ns"]) for op in report["operators"]}


MEASURED = {"fc": ("MatMul", 3, 3 * 12500), "act": ("Relu", 3, 3 * 3000)}


def test_a_subscription_gets_each_task(printed):
    assert printed["operators"] == ["fc MatMul 12500", "act Relu 3000"] * 3


def test_a_capture_is_reported(aclprof, printed):
    assert reported(aclprof, printed["capture"]) == MEASURED


def test_the_flight_recorder_also_has_what_came_before(aclprof, printed):
    assert reported(aclprof, printed["flight"]) == {**MEASURED, "warm_up": ("Fill", 1, 7000)}
