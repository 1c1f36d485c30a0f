"""The histograms, the endpoint, the folder of files, and `aclprof top`."""

import fcntl
import os
import pty
import re
import select
import socket
import struct
import subprocess
import sys
import termios
import urllib.error

import pyte
import pytest
from servers import eventually, free_port, get, server

WATCHED = {"ACLPROF_STATS": "on", "ACLPROF_CONTROL": "on"}


def samples(text):
    """Without the pid."""
    rows = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {re.sub(r'pid="\d+",?', "", series): float(value) for series, value in rows}


def test_the_counts_are_exact_and_have_device_and_rank(build, tmp_path):
    program = """if True:
        import aclprof
        from aclprof import sim
        sim.set_device(3)
        kernels = {1: sim.Kernel("short", 15), 100: sim.Kernel('lo"ng', 1500)}
        for number in range(30):
            with aclprof.Request(str(number), waited_ns=3 * 10**9) as request:
                for tokens in (100, 1, 1):
                    with aclprof.step():
                        aclprof.serves(request, tokens)
                        kernels[tokens].launch()
                        sim.synchronize()
                        request.tokens(1)
    """
    variables = {"PYTHONPATH": str(build / "python"), "RANK": "5"}
    variables["ACLPROF_STATS_FILE"] = str(tmp_path / "stats")
    subprocess.run([sys.executable, "-c", program], env=os.environ | variables, check=True)
    found = samples((tmp_path / "stats").read_text())
    place = 'rank="5",device="3"'
    long = f'aclprof_operator_duration_seconds_bucket{{{place},name="lo\\"ng",le='
    first = 'gen_ai_server_time_to_first_token_seconds_bucket{rank="5",le='
    expected = {
        f'aclprof_step_duration_seconds_count{{{place},kind="prefill"}}': 30,
        f'aclprof_step_duration_seconds_count{{{place},kind="decode"}}': 60,
        f'aclprof_step_duration_seconds_bucket{{{place},kind="prefill",le="0.001"}}': 0,
        long + '"0.001"}': 0,
        long + '"0.002"}': 30,
        first + '"2.5"}': 0,
        first + '"10"}': 30,
        'gen_ai_server_request_duration_seconds_count{rank="5"}': 30,
        'gen_ai_server_time_per_output_token_seconds_count{rank="5"}': 30,
        'aclprof_request_queue_seconds_count{rank="5"}': 30,
        'aclprof_operator_seconds_count{name="short"}': 60,
    }
    assert {series: found[series] for series in expected} == expected
    computing = found[f'aclprof_device_busy_seconds_total{{{place},state="computing"}}']
    assert computing == pytest.approx(30 * 1500e-6 + 59 * 15e-6, abs=20e-6)
    assert found['aclprof_own_cpu_seconds_total{rank="5"}'] > 0


def test_the_endpoint_serves_on_loopback_and_counts_a_stall(build):
    port = free_port()
    with server(build, 2, ACLPROF_STATS_LISTEN=str(port)) as process:
        with open("/proc/net/tcp") as sockets:
            assert f"0100007F:{port:04X} 00000000:0000 0A" in sockets.read()
        with socket.create_connection(("127.0.0.1", port)) as stalled:
            stalled.sendall(b"GET /met")
            process.stdin.write("stall\n")
            series = 'aclprof_outlier_excess_seconds_total{device="0",cause="blocked"}'
            eventually(lambda: samples(get(port, "/metrics")).get(series, 0) > 0.25)
        found = samples(get(port, "/metrics?x=1"))
        idle = 'aclprof_device_idle_seconds_total{device="0",cause="blocked"}'
        eventually(lambda: samples(get(port, "/metrics"))[idle] > 0.2)
        assert 0 < found["aclprof_own_memory_bytes{}"] < 64 << 20
        with pytest.raises(urllib.error.HTTPError, match="404"):
            get(port, "/")
        with socket.create_connection(("127.0.0.1", port)) as confused:
            confused.sendall(b"\x16\x03hello\r\n\r\n")
            assert confused.recv(12) == b"HTTP/1.1 400"
    with pytest.raises(urllib.error.URLError):
        get(port, "/metrics")


def test_a_process_that_has_ended_leaves_no_file(build, tmp_path):
    folder = {"ACLPROF_STATS_DIR": str(tmp_path), "ACLPROF_STATS_INTERVAL": "100ms"}
    (tmp_path / "aclprof-notes.prom").touch()
    with server(build, 1, **folder) as survivor:
        with server(build, 1, **folder) as killed:
            eventually(lambda: len(list(tmp_path.glob("*.prom"))) == 3)
            killed.kill()
        eventually(lambda: not list(tmp_path.glob(f"*-{killed.pid}.prom")))
        assert list(tmp_path.glob(f"*-{survivor.pid}.prom"))
    assert [path.name for path in tmp_path.glob("*.prom")] == ["aclprof-notes.prom"]


def test_top_prints_once_when_piped(aclprof, build):
    with (
        server(build, 2, RANK="4", **WATCHED) as ready,
        server(build, 2, ACLPROF_STATS="on") as deaf,
    ):
        listed = aclprof("top", "--seconds", "1").stdout
        assert re.search(rf"{deaf.pid} .*needs ACLPROF_CONTROL=on", listed)
        assert re.search(rf"{ready.pid} +4 +(shown|ready)", listed)
        shown = aclprof("top", ready.pid).stdout
        assert "ACLPROF_CONTROL" in aclprof("top", deaf.pid, status=1).stderr
    assert re.search(r'2.00 ms +100.0%  mat"mul\\\n', shown) and "\033" not in shown
    assert all(word in shown for word in ("SIMULATED", "decode", "computing", "first token"))


def test_top_refreshes_in_place_in_a_terminal(build):
    near, far = pty.openpty()
    fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", 40, 110, 0, 0))
    screen = pyte.HistoryScreen(110, 40)
    stream = pyte.ByteStream(screen)

    def shows(pattern):
        while select.select([near], [], [], 0.05)[0]:
            stream.feed(os.read(near, 65536))
        return re.search(pattern, "\n".join(screen.display))

    with server(build, 2, **WATCHED) as process:
        command = [build / "bin/aclprof", "top", str(process.pid), "--seconds", "1"]
        top = subprocess.Popen(command, stdin=far, stdout=far)
        try:
            eventually(lambda: shows(r'2.00 ms .* mat"mul'))
            process.stdin.write("stall\n")
            eventually(lambda: shows("decode: blocked"))
            process.stdin.write("slow\n")
            eventually(lambda: shows(r'5.00 ms .* mat"mul'))
            assert screen.display[0].startswith("Processes") and not screen.history.top
            assert screen.cursor.hidden
            os.write(near, b"q")
            eventually(lambda: shows("") and top.poll() == 0 and not screen.cursor.hidden)
        finally:
            top.kill()
    assert termios.tcgetattr(far)[3] & termios.ECHO
