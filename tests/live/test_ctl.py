"""`aclprof ctl`, against a server that the test has started."""

import os
import re
import socket
import sys
import time

import pytest

NOBODY = 65534


def socket_name(server):
    return f"\0aclprof/{os.stat('/proc/self/ns/pid').st_ino}/{server.pid}"


def requests_counted(bench, server):
    text = bench.aclprof("ctl", server.pid, "stats").stdout
    return int(re.search(r'aclprof_range_seconds_count\{.*name="request"\} (\d+)', text)[1])


def let_it_work(bench, server):
    target = requests_counted(bench, server) + 20
    deadline = time.monotonic() + 30
    while requests_counted(bench, server) < target:
        assert time.monotonic() < deadline


@pytest.fixture
def server(bench):
    return bench.serve(bench.server, "device", "serve", CONTROL="on", STATS_FILE="stats.prom")


def test_takes_two_captures_in_a_row_while_the_program_works_on(bench, server):
    starts = []
    for _ in range(2):
        capture = bench.aclprof("ctl", server.pid, "start", "-o", "out").stdout
        assert "is running" in bench.aclprof("ctl", server.pid, "start", status=1).stderr
        let_it_work(bench, server)
        assert bench.aclprof("ctl", server.pid, "stop").stdout == capture
        starts.append([float(e["ts"]) for e in bench.slices(capture.strip(), "request")])
        assert len(starts[-1]) >= 20
        assert {"attention", "mlp"} <= {row["Op Name"] for row in bench.operators(capture.strip())}
    assert max(starts[0]) < min(starts[1])
    assert "no capture" in bench.aclprof("ctl", server.pid, "stop", status=1).stderr
    served = int(server.communicate()[0])
    assert f'name="request"}} {served}\n' in (bench.folder / "stats.prom").read_text()


def test_stalled_and_senseless_clients_do_not_wedge_it(bench, server):
    clients = [socket.socket(socket.AF_UNIX) for _ in range(20)]
    for client in clients:
        client.connect(socket_name(server))
    clients[-1].sendall(b"sta")
    clients[-2].sendall(b"start\0OUTPUT")
    clients[-2].shutdown(socket.SHUT_WR)
    assert b"has no value" in clients[-2].recv(100)
    let_it_work(bench, server)
    for client in clients:
        client.close()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be another user")
def test_the_program_refuses_another_user(bench, server):
    name = socket_name(server)
    if (child := os.fork()) == 0:
        refused = False
        try:
            os.setuid(NOBODY)
            client = socket.socket(socket.AF_UNIX)
            client.settimeout(20)
            client.connect(name)
            refused = b"only its own user" in client.recv(100)
        finally:
            os._exit(0 if refused else 1)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be another user")
def test_the_command_refuses_another_users_program(bench):
    script = f"""import ctypes, os
profiler = ctypes.CDLL("{bench.build}/lib/libaclprof.so")
os.setuid({NOBODY})
assert profiler.aclprofxStartControl() == 0
print("ready", flush=True)
input()"""
    server = bench.serve(sys.executable, "-c", script)
    assert f"user {NOBODY}" in bench.aclprof("ctl", server.pid, "start", status=1).stderr


def test_says_what_is_switched_off(bench):
    deaf = bench.serve(bench.server, "serve", STATS="on")
    assert "ACLPROF_CONTROL=on" in bench.aclprof("ctl", deaf.pid, "stats", status=1).stderr
    server = bench.serve(bench.server, "serve", CONTROL="on")
    assert "ACLPROF_STATS" in bench.aclprof("ctl", server.pid, "stats", status=1).stderr
    assert "FLIGHT_OUTPUT" in bench.aclprof("ctl", server.pid, "save", status=1).stderr


def test_saves_the_flight_recorder_but_not_too_often(bench):
    flight = {"FLIGHT_OUTPUT": bench.out, "FLIGHT_INTERVAL": "1h"}
    server = bench.serve(bench.server, "device", "serve", CONTROL="on", **flight)
    assert not bench.out.exists()
    capture = bench.aclprof("ctl", server.pid, "save").stdout.strip()
    assert bench.operators(capture)[0]["Op Name"] == "attention"
    assert "FLIGHT_INTERVAL" in bench.aclprof("ctl", server.pid, "save", status=1).stderr


def test_each_forked_process_has_its_own_statistics(bench):
    result = bench.call(bench.server, 2, "fork", 3, CONTROL="on", STATS_FILE="%p.prom")
    texts = [path.read_text() for path in bench.folder.glob("*.prom")]
    assert sorted(re.search(r'_count\{.*"request"\} (\d+)', t)[1] for t in texts) == ["3", "5"]
    assert result.stderr == ""
