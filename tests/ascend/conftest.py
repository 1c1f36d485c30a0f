import csv
import os
import sqlite3
import subprocess
from collections import Counter

import pytest


class Run:
    """What a client printed, and the tables of its captures."""

    def __init__(self, process, directory, command):
        self.stderr = process.stderr
        self._lines = [line.split("\t") for line in process.stdout.splitlines()]
        self._command = command
        self.captures = sorted(directory.glob("PROF_*"))

    def printed(self, kind):
        return [fields for first, *fields in self._lines if first == kind]

    @property
    def errors(self):
        return [(verb, int(code), text) for verb, code, text in self.printed("error")]

    @property
    def subscribed(self):
        """Counts of (name, type, microseconds, device), without the records of whole runs."""
        return Counter(
            (name, kind, round(int(ns) / 1000), int(device))
            for name, kind, ns, device in self.printed("op")
            if name != "keypoint_op"
        )

    def export(self, capture=0):
        """Returns the command's account of notes and losses."""
        arguments = [self._command, "export", self.captures[capture], "--format", "csv"]
        return subprocess.run(arguments, capture_output=True, text=True, check=True).stderr

    def table(self, name, capture=0):
        output = self.captures[capture] / "mindstudio_profiler_output"
        if not output.exists():
            self.export(capture)
        (path,) = output.glob(f"{name}_[0-9]*.csv")
        with path.open(newline="") as file:
            return list(csv.DictReader(file))

    def query(self, sql):
        """Rows from the first capture's database."""
        arguments = [self._command, "export", self.captures[0], "--format", "db"]
        subprocess.run(arguments, capture_output=True, check=True)
        (path,) = self.captures[0].rglob("*.db")
        return sqlite3.connect(path).execute(sql).fetchall()

    def captured(self, capture=0):
        """As `subscribed`."""
        return Counter(
            (r["Op Name"], r["OP Type"], round(float(r["Task Duration(us)"])), int(r["Device_id"]))
            for r in self.table("op_summary", capture)
        )


@pytest.fixture(params=["8.5", "9"])
def cann(request):
    return request.param


@pytest.fixture
def installation(build):
    """The environment of a machine with that stand-in for CANN, or with None."""

    def make(cann, **variables):
        path = "" if cann is None else build / "tests/standins" / cann
        return os.environ | {k: str(v) for k, v in {"LD_LIBRARY_PATH": path, **variables}.items()}

    return make


@pytest.fixture
def client(build, root, tmp_path, installation):
    def run(cann, script, program="ascend_client", under=None, **variables):
        """`under` has the flags of `aclprof run`, to run the client under that."""
        launcher = [] if under is None else [build / "bin/aclprof", "run", *under, "--"]
        model = f"model:{root}/tests/ascend/model.pbtxt"
        verbs = [model if verb == "model" else verb for verb in script.split()]
        process = subprocess.run(
            [*launcher, build / "tests" / program, *verbs],
            env=installation(cann, **variables),
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert process.returncode == 0, process.stderr
        return Run(process, tmp_path, build / "bin/aclprof")

    return run
