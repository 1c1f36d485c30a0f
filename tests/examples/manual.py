"""Runs a page's commands in order, in one shell, in a folder that looks like a built checkout."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# These install packages or run this test. The first two have tests of their own.
LEFT_OUT = re.compile(r"^(scripts/demo|scripts/test|pip install) .*\n", re.M)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def follow(commands, build, folder, **variables):
    """Gives what they printed, with each run of white space as one space."""
    for name, target in ("examples", ROOT), ("include", ROOT), ("build", None):
        (folder / name).symlink_to(target / name if target else build)
    path = f"{folder}/bin:{build}/bin:{os.environ['PATH']}"
    result = subprocess.run(
        ["bash", "-ec", LEFT_OUT.sub("", "".join(commands))],
        cwd=folder,
        env=os.environ | {"PATH": path, "PYTHONPATH": str(build / "python")} | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return " ".join(result.stdout.split())
