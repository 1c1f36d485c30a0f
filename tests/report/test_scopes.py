"""Nested ranges in the report, the diff and the flame graph."""

import pytest
from raw_capture import RawCapture
from scenes import MS, US, serving


def nested(root, parse_us):
    """`request` holds `tokenize`, which holds `parse`. Each has 100 us of its own as well."""
    capture, start = RawCapture(), MS
    for us in parse_us:
        for depth, name in enumerate([b"parse", b"tokenize", b"request"]):
            capture.range(name, start - depth * 50 * US, start + (us + depth * 50) * US)
        start += (us + 300) * US
    return capture.write(root / "PROF_1")


def test_self_and_total_time(as_json, tmp_path):
    scopes = as_json("report", nested(tmp_path, [100] * 10))["scopes"]
    assert [(s["depth"], s["name"], s["host_ns"], s["host_self_ns"]) for s in scopes] == [
        (1, "request", 3 * MS, MS),
        (2, "tokenize", 2 * MS, MS),
        (3, "parse", MS, MS),
    ]


def test_a_slow_steps_excess_is_given_once(as_json, tmp_path):
    capture = nested(tmp_path, [100] * 30 + [5100] + [100] * 30)
    (step,) = as_json("report", capture, "--step-range", "request")["steps"]["outliers"]
    assert [(part["name"], part["excess_ns"]) for part in step["excess"]] == [("parse", 5 * MS)]


@pytest.mark.parametrize("flags", [(), ("--step-range", "request")])
def test_a_change_is_given_once(as_json, tmp_path, flags):
    runs = (nested(tmp_path / str(us), [us + i % 3 for i in range(200)]) for us in (100, 300))
    assert [change["name"] for change in as_json("diff", *runs, *flags)["changes"]] == ["parse"]


def test_the_flame_graph_zooms(open_report, tmp_path):
    page = open_report(serving(tmp_path, steps=10))
    page.select_option("#flame-time", "host")

    def tip_at(share, depth):
        flame = page.locator("#flame")
        flame.hover(position={"x": share * flame.bounding_box()["width"], "y": 20 * depth + 10})
        return page.locator("#tip").inner_text()

    assert tip_at(0.5, 1) == (
        "request\n10 × · host 11.0 ms, self 10.0 ms · device 10.0 ms, self 10.0 ms"
    )
    assert tip_at(0.05, 2).startswith("fetch\n10 × · host 990 µs")
    page.mouse.down()
    page.mouse.up()
    assert tip_at(0.9, 2).startswith("fetch")
