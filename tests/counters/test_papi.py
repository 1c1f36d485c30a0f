"""A program that knows only PAPI, with libaclprof.so preloaded."""

import os
import struct
import subprocess

import pytest


@pytest.fixture
def papi(root, build):
    program = build / "tests/papi_client"
    if not program.exists():
        pytest.skip("needs libpapi-dev")

    def run(*metrics, **variables):
        events = [f"sde:::aclprof::{metric}" for metric in metrics]
        preload = {"LD_PRELOAD": str(build / "lib/libaclprof.so"), "ACLPROF_PAPI": "on"}
        return subprocess.run(
            [program, root / "tests/counters/model.pbtxt", *events],
            env=os.environ | preload | variables,
            capture_output=True,
            text=True,
            timeout=60,
        )

    return run


def rows(result):
    assert (result.returncode, result.stderr) == (0, "")
    return [list(map(int, line.split())) for line in result.stdout.splitlines()]


def double(bits):
    return struct.unpack("d", struct.pack("q", bits))[0]


@pytest.mark.parametrize("mode", ["task-based", "sample-based"])
def test_papi_reads_what_the_model_specifies(papi, mode):
    names = ["aic_total_cycles", "aiv_total_cycles", "frequency", "aic_mac_ratio", "aic_mac_time"]
    events = [f"{name}:device=1" for name in names] + ["aic_total_cycles:device=0"]
    result = papi(*events, ACLPROF_AIC_MODE=mode)
    for runs, (cube, vector, mhz, ratio, us, idle) in zip((3, 2), rows(result), strict=True):
        assert (cube, vector, mhz, idle) == (runs * 1_800_000, runs * 720_000, 1800, 0)
        assert double(ratio) == pytest.approx(0.4)
        assert double(us) == pytest.approx(runs * 400)


def test_an_average_alone_starts_the_counting(papi):
    assert double(rows(papi("aiv_vec_ratio:device=1"))[0][0]) == 0.25


def test_papi_lists_the_chosen_group_on_each_visible_device(papi):
    listed = papi(ACLPROF_AIC_METRICS="Memory", ASCEND_RT_VISIBLE_DEVICES="2,5").stdout.split()
    assert [name for name in listed if "aic_l1_read_bw" in name] == [
        f"sde:::aclprof::aic_l1_read_bw:device={device}" for device in (0, 1)
    ]


def test_a_period_that_cannot_be_served_leaves_no_events(papi):
    settings = {"ACLPROF_AIC_MODE": "sample-based", "METRICS_SAMPLING_PERIOD": "400000"}
    result = papi("aic_total_cycles:device=1", **settings)
    assert "cannot serve METRICS_SAMPLING_PERIOD=400000" in result.stderr
    assert "PAPI_add_named_event(set, argv[i]) failed" in result.stderr


def test_a_busy_device_is_named_once(papi):
    result = papi("aic_total_cycles:device=1", ACLSIM_FAULTS="held_channel")
    assert result.stderr.count("another process is profiling") == 1
