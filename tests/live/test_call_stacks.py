import sys

import pytest


def functions(event):
    return [line.split()[0] for line in event["args"].get("Call stack", "").splitlines()]


def test_chosen_ranges_and_launches_have_their_stacks(bench):
    stacks = {"STACK_RANGES": "for*", "STACK_LAUNCHES": "none, att*"}
    bench.call(bench.server, "device", 50, OUTPUT=bench.out, **stacks)
    (capture,) = bench.captures()
    ranges = [functions(e)[:4] for e in bench.slices(capture, "forward")]
    assert ranges == [["push", "forward", "handle_request", "main"]] * 50
    launches = [
        functions(e) for e in bench.slices(capture, "attention") if "Task Type" in e["args"]
    ]
    assert len(launches) == 50 and all("forward" in stack for stack in launches)
    assert not any(functions(e) for n in ["request", "mlp"] for e in bench.slices(capture, n))
    trace = b"".join(p.read_bytes() for p in bench.export(capture, "perfetto").glob("*.*"))
    assert b"handle_request at server.c:" in trace


def test_libunwind_is_not_loaded_unless_stacks_are_wanted(bench):
    server = bench.serve(bench.server, "serve", OUTPUT=bench.out)
    with open(f"/proc/{server.pid}/maps") as maps:
        assert "libunwind.so" not in maps.read()


@pytest.mark.parametrize("first", ["profiler", "host"])
def test_a_host_keeps_its_protobuf_and_its_exceptions(bench, root, first):
    pytest.importorskip("google.protobuf")
    host = root / "tests/live/programs/mixed_host.py"
    bench.call(sys.executable, host, bench.build, first, OUTPUT=bench.out, STACK_RANGES="*")
    ranges = bench.slices(*bench.captures(), "throwing")
    assert [functions(e)[0] for e in ranges] == ["ThrowThroughRange"] * 100
