"""Our libmspti.so, as seen by a C client."""

import json
import subprocess
import time
from collections import Counter, defaultdict

import pytest

MARKER, KERNEL, API, HCCL, MEMCPY, EXTERNAL, COMMUNICATION, ACL_API = 1, 2, 3, 4, 7, 8, 9, 10


@pytest.mark.parametrize("beside_a_capture", [False, True])
def test_a_client_gets_every_kind(aclprof, build, package, tmp_path, beside_a_capture):
    client = build / "tests/mspti_client"
    began_ns = time.time_ns()
    if beside_a_capture:
        printed = aclprof("run", "--mspti", "-o", tmp_path, "--", client).stdout
    else:
        printed = subprocess.run([client], capture_output=True, text=True, check=True).stdout
    until_flush, after = printed.split('[0, "flushed"]\n')
    records = defaultdict(list)
    for kind, *fields in map(json.loads, until_flush.splitlines()):
        records[kind].append(tuple(fields))

    assert Counter(kernel[:3] for kernel in records[KERNEL]) == {
        ("fc", "KERNEL_AICORE", 12_000): 100,
        ("relu", "KERNEL_AIVEC", 3_000): 1,
    }
    assert all(began_ns < kernel[4] < time.time_ns() for kernel in records[KERNEL])
    launches = {correlation: name for name, correlation, _ in records[API]}
    assert all(launches[correlation] == name for name, _, _, correlation, _ in records[KERNEL])
    assert Counter(call[0] for call in records[ACL_API])["aclsimLaunchKernel"] == 101
    ids = {correlation: (kind, id) for kind, id, correlation in records[EXTERNAL]}
    assert [ids.get(kernel[3]) for kernel in records[KERNEL]] == [
        *((2, 1000 + i) for i in range(100)),
        None,
    ]
    start, end, mark = records[MARKER]
    assert [m[:3] for m in (start, end, mark)] == [
        ("layer", "default", 2),
        ("layer", "default", 4),
        ("done", "default", 1),
    ]
    assert start[3] == end[3] != mark[3]
    assert records[MEMCPY] == [(2, 256)]
    assert sorted(records[HCCL]) == [("hcom_allReduce_", device, 4 * 4096) for device in (0, 1)]
    assert sorted(records[COMMUNICATION]) == [("hcom_allReduce_", d, 4096, 4) for d in (0, 1)]
    assert f"[{KERNEL}, " not in after and f'[{API}, "unseen"' in after

    if beside_a_capture:
        capture = package.load(tmp_path)
        assert capture.losses == {}
        assert Counter(capture.operators["name"])["fc"] == 100
        assert sorted(capture.ranges["message"]) == ["done", "layer", "unseen"]


@pytest.mark.parametrize("function", ["TorchStandinOldRange", "TorchStandinRange"])
def test_it_opens_torch_npus_gate(aclprof, build, package, tmp_path, function):
    torch_npu = build / "tests/standins/9/libtorch_npu.so"
    program = f"import ctypes; assert ctypes.CDLL('{torch_npu}').{function}(b'annotated')"
    aclprof("run", "--mspti", "-o", tmp_path, "--", "python3", "-c", program)
    assert list(package.load(tmp_path).ranges["message"]) == ["annotated"]
