"""Starts server.py, and waits for things to happen."""

import contextlib
import os
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path


@contextlib.contextmanager
def server(build, step_ms, **variables):
    command = [sys.executable, Path(__file__).with_name("server.py"), str(step_ms)]
    variables = os.environ | {"PYTHONPATH": str(build / "python")} | variables
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, env=variables, **pipes) as process:
        assert process.stdout.readline() == "warm\n"
        yield process


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


def get(port, path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}{path}", timeout=30) as reply:
        return reply.read().decode()


def eventually(find, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if found := find():
                return found
        time.sleep(0.1)
    raise AssertionError("it never happened")
