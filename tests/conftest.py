"""Fixtures for the tests that drive the built programs. TEST_BUILD_DIR names the build folder."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
# `aclprof sql` and `aclprof fleet` run the first python3 on the path.
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("TEST_BUILD_DIR", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def shared():
    """Reference data, which lies beside the checkout and is no part of it."""
    path = ROOT.parent / "shared"
    if not (path / "data").is_dir():
        if os.environ.get("CI") == "true":
            pytest.fail("../shared is missing")
        pytest.skip("needs the reference data in ../shared")
    return path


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


@pytest.fixture(scope="session")
def package(build):
    """The Python package, as built beside the library."""
    assert list(build.glob("python/aclprof/_native*")), "run `scripts/setup test`, and configure"
    sys.path.insert(0, str(build / "python"))
    return importlib.import_module("aclprof")
