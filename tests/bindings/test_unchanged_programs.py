"""Programs that know nothing of aclprof: annotated with NVTX, or looking profilers up by name."""

import os
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import pandas
import pytest

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="module")
def nvtx_program(tmp_path_factory):
    header = next(file for file in files("nvidia-nvtx") if file.match("nvtx3/nvToolsExt.h"))
    program = tmp_path_factory.mktemp("nvtx") / "nvtx"
    include = header.locate().parent.parent
    subprocess.run(["cc", f"-I{include}", PROGRAMS / "nvtx.c", "-o", program], check=True)
    return program


@pytest.fixture
def ranges_of(aclprof, package, tmp_path):
    def run(*command, flags=()):
        aclprof("run", "--output", tmp_path, *flags, "--", *command)
        return pandas.DataFrame(package.load(tmp_path).ranges).set_index("message")

    return run


def test_nvtx_in_c(ranges_of, nvtx_program):
    ranges = ranges_of(nvtx_program)
    assert {name: (r.domain, r.kind, r.depth) for name, r in ranges.iterrows()} == {
        "outer": ("default", "push/pop", 1),
        "wide 卷积 😀": ("default", "push/pop", 2),
        "mark": ("default", "marker", 0),
        "started": ("default", "start/end", 0),
        "payload": ("default", "marker", 0),
        "read": ("io", "push/pop", 1),
        "send": ("net", "start/end", 0),
        "between": ("net", "marker", 0),
    }
    assert ranges.payload.dropna().to_dict() == {"payload": -3, "send": 2.5}
    assert ranges.category["payload"] == 7
    start, end = ranges.start_ns, ranges.start_ns + ranges.duration_ns
    assert start["read"] <= start["send"] <= end["read"] <= start["between"] <= end["send"]


def test_nvtx_domains_can_be_filtered(ranges_of, nvtx_program):
    ranges = ranges_of(nvtx_program, flags=["--mstx-domain-exclude=default,io"])
    assert sorted(ranges.index) == ["between", "send"]


def test_nvtx_in_python(ranges_of):
    script = """if True:
        import nvtx

        @nvtx.annotate(domain="model", category=3, payload=8)
        def forward():
            nvtx.mark("reached")

        with nvtx.annotate("request", color="blue"):
            forward()
        nvtx.end_range(nvtx.start_range("upload"))
    """
    ranges = ranges_of(sys.executable, "-c", script)
    assert sorted(ranges.index) == ["forward", "reached", "request", "upload"]
    assert (ranges.duration_ns >= 0).all()
    assert ranges.loc["forward", ["domain", "category"]].tolist() == ["model", 3]


@pytest.mark.parametrize("version", ["9", "8.5"])
def test_lookups_by_name_reach_aclprof_only_through_the_shim(
    root, build, package, two_layers, tmp_path, version
):
    program, model = tmp_path / "looks_up", tmp_path / "model.pbtxt"
    includes = [f"-I{root}/include", f"-I{root}/include/sim"]
    subprocess.run(["cc", *includes, PROGRAMS / "looks_up.c", "-o", program], check=True)
    model.write_text(two_layers)

    def run(preloaded):
        variables = {
            "LD_LIBRARY_PATH": str(build / "tests/standins" / version),
            "LD_PRELOAD": str(build / "lib" / preloaded),
        }
        command = [program, model, tmp_path / "out"]
        return subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE).stdout

    assert run("libaclprof.so").startswith(b"failed: FIND(acl, aclprofInit)")
    assert run("libaclprof_dlsym.so") == b""
    operators = package.load(tmp_path / "out").operators
    assert list(operators["name"]) == ["fc", "relu"]
    assert list(operators["duration_ns"]) == [12500, 3000]
