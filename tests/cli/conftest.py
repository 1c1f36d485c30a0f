import subprocess

import pytest


@pytest.fixture(scope="session")
def aclprof(build):
    """Runs the command, and checks its exit status."""

    def run(*arguments, status=0):
        result = subprocess.run(
            [build / "bin/aclprof", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert result.returncode == status, result.stderr
        return result

    return run
