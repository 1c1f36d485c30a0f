import csv
import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest


class Bench:
    """Runs the command and the test programs, with an output folder of their own."""

    def __init__(self, build, folder):
        self.build = build
        self.folder = folder
        self.out = folder / "out"
        self.command = build / "bin/aclprof"
        self.server = build / "tests/live_server"
        self.servers = []

    @staticmethod
    def environment(options):
        return os.environ | {f"ACLPROF_{name}": str(value) for name, value in options.items()}

    def call(self, *arguments, status=0, **options):
        result = subprocess.run(
            list(map(str, arguments)),
            env=self.environment(options),
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )
        assert result.returncode == status, result.stderr
        return result

    def aclprof(self, *arguments, **keywords):
        return self.call(self.command, *arguments, **keywords)

    def serve(self, *arguments, **options):
        """Returns once the process has said that it is ready."""
        process = subprocess.Popen(
            list(map(str, arguments)),
            env=self.environment(options),
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.servers.append(process)
        assert process.stdout.readline() == "ready\n"
        return process

    def captures(self):
        return sorted(self.out.glob("PROF_*"))

    def export(self, capture, formats):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        self.aclprof("export", capture, "--format", formats, "--out", folder)
        return folder

    def operators(self, capture):
        (path,) = self.export(capture, "csv").glob("op_summary*.csv")
        with path.open(newline="") as file:
            return list(csv.DictReader(file))

    def slices(self, capture, name):
        (path,) = self.export(capture, "json").glob("msprof_*.json")
        return [e for e in json.loads(path.read_text()) if e["ph"] == "X" and e["name"] == name]


@pytest.fixture
def bench(build, tmp_path):
    bench = Bench(build, tmp_path)
    yield bench
    for process in bench.servers:
        process.kill()
        process.wait()
