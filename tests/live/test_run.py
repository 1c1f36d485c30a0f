"""Captures that are switched on from outside: by variables, and by `aclprof run`."""

import json
import os
import re
import signal
import sys
import time
from pathlib import Path

import pytest

MODEL = """task { name: "fc" tbe { type: "MatMul" blocks: 24 duration_us: 50 } }
           task { name: "relu" tbe { type: "Relu" core: AI_VECTOR_CORE duration_us: 20 } }"""


@pytest.fixture
def unaware(bench):
    (bench.folder / "model.pbtxt").write_text(MODEL)
    return [bench.build / "tests/live_unaware", bench.folder / "model.pbtxt"]


def test_a_variable_switches_a_capture_on_and_the_programs_own_init_off(bench):
    assert bench.call(bench.server, "init", 5, OUTPUT=bench.out).stdout == "100042\n"
    (capture,) = bench.captures()
    assert len(bench.slices(capture, "request")) == 5


def test_a_forked_child_gets_its_own_capture_unless_it_is_idle(bench):
    bench.call(bench.server, "device", 2, "fork", OUTPUT=bench.out)
    assert len(bench.captures()) == 1
    bench.out = bench.folder / "second"
    assert bench.call(bench.server, 2, "fork", 3, OUTPUT=bench.out).stderr == ""
    assert sorted(len(bench.slices(c, "request")) for c in bench.captures()) == [3, 5]


def test_run_captures_each_child_that_works_and_gives_the_status(bench, unaware):
    script = '"$@" 3; /bin/true; cd /; "$@" 4; exit 7'
    result = bench.aclprof("run", "-o", "out", "--", "sh", "-c", script, "sh", *unaware, status=7)
    names = [[row["Op Name"] for row in bench.operators(c)] for c in bench.captures()]
    assert names == [["fc", "relu"] * 3, ["fc", "relu"] * 4]
    assert all(str(capture) in result.stderr for capture in bench.captures())


def test_run_takes_msprofs_flags_and_names_the_others(bench, unaware):
    flags = ["--export=on", "--aic-metrics=Memory", "--host-sys=cpu,osrt", "--task-block=on"]
    application = f"--application={unaware[0]} {unaware[1]} 2"
    result = bench.aclprof("run", f"--output={bench.out}", *flags, application)
    assert "--task-block is not served" in result.stderr
    assert "--host-sys=osrt is not served" in result.stderr
    (summary,) = bench.out.glob("PROF_*/mindstudio_profiler_output/op_summary*.csv")
    assert "main_mem_read_bw" in summary.read_text()


def test_run_hands_its_flags_and_the_library_to_the_program(bench):
    flags = ["--mstx-domain-include=io", "--environment=A=1; B=x=y", "--task-time=l0"]
    lines = bench.aclprof("run", *flags, "--", "env").stdout.splitlines()
    library = bench.build / "lib/libaclprof.so.1"
    assert set(lines) >= {
        "ACLPROF_DOMAIN_INCLUDE=io",
        "ACLPROF_FLAGS=task_time_l0,acl_api,msproftx",
        "B=x=y",
        f"MSTX_INJECTION_PATH={library}",
        f"NVTX_INJECTION64_PATH={library}",
    }


def test_run_without_a_capture_serves_what_the_variables_switch_on(bench, unaware):
    stats = bench.folder / "stats.prom"
    result = bench.aclprof("run", "--no-capture", "--", *unaware, 3, STATS_FILE=stats)
    assert re.search(r'aclprof_operator_seconds_count\{.*name="fc"\} 3$', stats.read_text(), re.M)
    assert not result.stderr and not list(bench.folder.rglob("PROF_*"))
    refused = bench.aclprof("run", "--no-capture", "-o", "out", "--", "true", status=2)
    assert "--output" in refused.stderr


def test_run_can_leave_the_counters_out(bench, unaware):
    bench.aclprof("run", "-o", bench.out, "--ai-core=off", "--", *unaware, 1)
    rows = bench.operators(*bench.captures())
    assert len(rows) == 2 and "aic_mac_ratio" not in rows[0]


@pytest.mark.parametrize(
    "flag",
    [
        "--duration=soon",
        "--delay=abc",
        "--aic-metrics=Speed",
        "--storage-limit=1",
        "--environment=A",
    ],
)
def test_run_refuses_a_bad_value_before_it_runs_anything(bench, flag):
    result = bench.aclprof("run", flag, "--", "touch", "ran", status=2)
    assert flag.split("=")[0] + " must be" in result.stderr
    assert not (bench.folder / "ran").exists()


def test_run_says_when_nothing_was_captured_or_run(bench, unaware):
    assert "nothing was captured" in bench.aclprof("run", "-o", "out", "--", "true").stderr
    assert "--delay" in bench.aclprof("run", "-o", "out", "--delay=60", "--", *unaware, 1).stderr
    assert "cannot run ./absent" in bench.aclprof("run", "--", "./absent", status=127).stderr
    assert not list(bench.out.iterdir())


def test_run_starts_nothing_without_a_place_for_the_capture(bench):
    result = bench.aclprof("run", "--out", "/dev/null/out", "--", "touch", "ran", status=1)
    assert "cannot create /dev/null/out" in result.stderr
    assert "either" in bench.aclprof("run", "--application=true", "touch", "ran", status=2).stderr
    assert not (bench.folder / "ran").exists()


def test_run_leaves_the_programs_flags_to_it(bench):
    assert bench.aclprof("run", "-o", "out", "echo", "a", "-o", "b").stdout == "a -o b\n"


def test_run_forwards_a_signal_and_the_capture_survives(bench):
    process = bench.serve(bench.command, "run", "-o", bench.out, "--", bench.server, "serve")
    process.send_signal(signal.SIGTERM)
    assert process.wait(30) == 128 + signal.SIGTERM
    assert bench.slices(*bench.captures(), "request")


COUNTS_SIGNALS = """import signal, sys, time
got = []
signal.signal(signal.SIGTERM, lambda *_: got.append(1) or print("one", flush=True))
signal.signal(signal.SIGUSR1, lambda *_: sys.exit(len(got)))
print("ready", flush=True)
while True: time.sleep(0.01)"""


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_run_delivers_a_signal_once(bench, send):
    program = [sys.executable, "-c", COUNTS_SIGNALS]
    process = bench.serve("setsid", bench.command, "run", "-o", bench.out, "--", *program)
    # Stopped, it could only pass the signal on after the program has had the group's.
    process.send_signal(signal.SIGSTOP)
    send(process.pid, signal.SIGTERM)
    if send is os.killpg:
        assert process.stdout.readline() == "one\n"
    process.send_signal(signal.SIGCONT)
    if send is os.kill:
        assert process.stdout.readline() == "one\n"
    deadline = time.monotonic() + 30
    while "ShdPnd:\t0000000000000000" not in Path(f"/proc/{process.pid}/status").read_text():
        assert time.monotonic() < deadline
    process.send_signal(signal.SIGUSR1)
    assert process.wait(30) == 1


def test_exports_show_just_the_steps_that_were_asked_for(bench, unaware):
    bench.aclprof("run", "-o", "out", "--skip-steps=7", "--record-steps=3", "--", *unaware, 20)
    assert [row["Op Name"] for row in bench.operators(*bench.captures())] == ["fc", "relu"] * 3


def test_a_range_can_be_the_step(bench):
    steps = {"STEP_RANGE": "request", "SKIP_STEPS": 5, "RECORD_STEPS": 4}
    bench.call(bench.server, "device", 30, OUTPUT=bench.out, **steps)
    (capture,) = bench.captures()
    assert [row["Op Name"] for row in bench.operators(capture)] == ["attention", "mlp"] * 4
    assert len(bench.slices(capture, "forward")) == 4


@pytest.mark.parametrize("feature", ["OUTPUT", "STATS", "FLIGHT_OUTPUT", "CONTROL", "DELAY"])
def test_a_process_ends_with_the_last_thread_of_its_own(bench, feature):
    options = {"OUTPUT": bench.out, "DELAY": "1h"} if feature == "DELAY" else {feature: "on"}
    result = bench.call(bench.build / "tests/live_main_exits", **options)
    assert (result.stdout, result.stderr) == ("done\n", "")
    if feature == "OUTPUT":
        report = json.loads(bench.aclprof("report", "on", "--json").stdout)
        assert (report["losses"], report["captures"][0]["notes"]) == ([], [])
