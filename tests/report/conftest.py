import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent.parent / "cli"))  # For raw_capture.


@pytest.fixture(scope="session")
def as_json(aclprof):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    def run(*arguments):
        return json.loads(aclprof(*arguments, "--json").stdout, parse_constant=refuse)

    return run


@pytest.fixture(scope="session")
def serve(build, tmp_path_factory):
    """Captures a model on the simulator. Upper-case keywords are environment variables."""

    def run(model, requests, devices=1, stall_us=0, every=1, **variables):
        out = tmp_path_factory.mktemp("capture")
        command = [build / "tests/serve", model, out, requests, devices, stall_us, every]
        environment = os.environ | variables
        subprocess.run([*map(str, command)], env=environment, check=True, timeout=200)
        return out

    return run
