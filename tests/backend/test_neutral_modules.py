"""The build refuses an include of Ascend's layouts from the modules that must know no vendor."""

import json
import shlex
import subprocess

import pytest

NEUTRAL = ["collector", "analysis", "export", "report", "hal", "engine", "entry_points"]


@pytest.fixture(scope="module")
def preprocess(root, build):
    """Preprocesses an include of one header, with the flags that a module is compiled with."""
    entries = json.loads((build / "compile_commands.json").read_text())

    def run(module, header):
        entry = next(e for e in entries if f"/aclprof_{module}.dir/" in e["command"])
        words = shlex.split(entry["command"])
        return subprocess.run(
            [*words[: words.index("-o")], "-E", "-x", "c++", "-"],
            input=f'#include "{header.relative_to(root / "src")}"',
            cwd=entry["directory"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            timeout=120,
        )

    return run


@pytest.fixture(scope="module")
def layouts(root):
    headers = sorted((root / "src/ascend/layout").glob("*.h"))
    assert len(headers) >= 3
    return headers


@pytest.mark.parametrize("module", NEUTRAL)
def test_a_neutral_module_cannot_include_a_layout(preprocess, layouts, module):
    for header in layouts:
        result = preprocess(module, header)
        assert result.returncode != 0, header
        assert "must not include Ascend's layouts" in result.stderr


def test_the_ascend_backend_can(preprocess, layouts):
    for header in layouts:
        result = preprocess("ascend_backend", header)
        assert result.returncode == 0, result.stderr
