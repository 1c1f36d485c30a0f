"""Tests with outside programs as judges, which scripts/test-integrations installs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path += [
    str(Path(__file__).parent.parent / folder)
    for folder in ("frameworks", "cli", "fleet", "examples")
]
os.environ.update(VLLM_NO_USAGE_STATS="1", DO_NOT_TRACK="1", HF_HUB_DISABLE_TELEMETRY="1")


@pytest.fixture
def python(build, tmp_path):
    """Runs Python under `aclprof run`, into tmp_path. Gives the finished process."""

    def run(*arguments, flags=(), **variables):
        command = [build / "bin/aclprof", "run", "-o", tmp_path, *flags, "--", sys.executable]
        result = subprocess.run(
            [*command, *arguments], env=os.environ | variables, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result

    return run
