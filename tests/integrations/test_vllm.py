"""The plug-in, found by its entry point, around the scheduler of the real vllm package."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ENGINE = Path(__file__).with_name("vllm_engine.py")
LOAD_TWICE = """if True:
    import sys, vllm, vllm.plugins as plugins
    vllm.__version__ = sys.argv[1]
    for _ in range(2):
        plugins.load_plugins_by_group("vllm.general_plugins")["aclprof"]()
    print(any("aclprof" in type(finder).__module__ and "vllm" in finder._name
              for finder in sys.meta_path))
"""


@pytest.mark.parametrize("mode", ["sync", "async", "worker"])
def test_it_declares_requests_and_steps(aclprof, python, tmp_path, mode):
    seen = json.loads(python(ENGINE, mode).stdout.splitlines()[-1])
    report = json.loads(aclprof("report", tmp_path, "--json").stdout)
    steps = report["steps"]
    assert (steps["source"], steps["count"]) == ("declared", len(seen["loads"]))
    assert steps["work_unit"] == "tokens"
    assert max(kind["most_work"] for kind in steps["kinds"]) == max(seen["loads"])
    linear = next(scope for scope in report["scopes"] if scope["name"] == "Linear")
    assert (linear["depth"], linear["count"]) == (2, len(seen["loads"]))
    if mode == "worker":
        return
    requests = {request["id"]: request for request in report["requests"]["slowest"]}
    assert {id: request["tokens"] for id, request in requests.items()} == seen["tokens"]
    assert all(
        request["total_ns"] > request["queue_ns"] >= 0.249e9 for request in requests.values()
    )
    assert requests["long"]["attributes"] == "prompt_tokens=100 max_tokens=6"


def test_it_leaves_an_unknown_version_alone_and_says_so_once(python):
    result = python("-c", LOAD_TWICE, "9.1.0", flags=["--torch=off"])
    assert result.stdout.splitlines()[-1] == "False"
    assert result.stderr.count("vLLM 9.1.0 is unknown") == 1


def test_it_does_nothing_unless_aclprof_is_on(build):
    variables = {
        "PYTHONPATH": str(build / "lib/aclprof/python"),
        "LD_PRELOAD": str(build / "lib/libaclprof.so"),
    }

    def follows_vllm(**more):
        command = [sys.executable, "-c", LOAD_TWICE, "0.36.0"]
        result = subprocess.run(command, env=os.environ | variables | more, capture_output=True)
        assert b"aclprof:" not in result.stderr
        return result.stdout.splitlines()[-1]

    assert follows_vllm() == b"False"
    assert follows_vllm(ACLPROF_STATS="on") == b"True"
