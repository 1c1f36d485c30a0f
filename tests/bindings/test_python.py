"""The Python package, on the simulator."""

import asyncio
import ctypes
import importlib
import os
import re
import shutil
import subprocess
import sys
import threading

import numpy
import pandas
import pytest


@pytest.fixture
def model(package, two_layers):
    with importlib.import_module("aclprof.sim").Model.from_text(two_layers) as loaded:
        yield loaded


def python(build, script, cwd):
    variables = os.environ | {"PYTHONPATH": str(build / "python")}
    result = subprocess.run(
        [sys.executable, "-c", script], env=variables, cwd=cwd, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_a_capture_loads_as_columns(package, model, tmp_path):
    with package.profile(tmp_path) as profile:
        for _ in range(3):
            with package.range("request"):
                model.run()
    capture = profile.load()
    assert (capture.path.parent, capture.simulated, capture.losses) == (tmp_path, True, {})
    operators = pandas.DataFrame(capture.operators)
    assert operators.groupby("type").duration_ns.sum().to_dict() == {"MatMul": 37500, "Relu": 9000}
    assert operators.input_shapes.tolist() == ["32,1024", ""] * 3
    assert operators.step.tolist() == [1, 1, 2, 2, 3, 3]
    assert operators.aic_total_cycles[0] > 0
    assert list(capture.steps["computing_ns"]) == pytest.approx([15500] * 3, abs=50)
    assert list(capture.ranges["message"]) == ["request"] * 3
    assert list(capture.api_calls["name"]).count("aclmdlExecute") == 3


def test_a_vendors_capture_loads_as_its_parser_read_it(package, shared):
    directory = shared / "data/captures/910b-llm"
    got = pandas.DataFrame(package.load(directory).operators)
    expected = pandas.read_csv(directory / "expected/op_summary.csv")
    got = got.sort_values("start_ns")
    assert got.name.tolist() == expected["Op Name"].tolist()
    assert numpy.allclose(got.duration_ns / 1000, expected["Task Duration(us)"], atol=0.002)
    assert numpy.allclose(got.aic_mac_ratio, expected.aic_mac_ratio, atol=0.001, equal_nan=True)


def test_load_says_what_is_wrong_with_a_path(package, tmp_path):
    with pytest.raises(FileNotFoundError, match="looked .* for PROF_"):
        package.load(tmp_path)
    with package.profile(tmp_path, devices=[]) as profile:
        pass
    assert pandas.DataFrame(package.load(tmp_path).operators).empty
    shutil.copytree(profile.path, tmp_path / "PROF_copy")
    with pytest.raises(ValueError, match="2 captures"):
        package.load(tmp_path)


def test_load_keeps_to_a_captures_step_bounds(package, aclprof, build, two_layers, tmp_path):
    (tmp_path / "model").write_text(two_layers)
    program = build / "tests/live_unaware", tmp_path / "model", 20
    aclprof("run", "-o", tmp_path, "--skip-steps=7", "--record-steps=2", "--", *program)
    assert list(package.load(tmp_path).operators["step"]) == [8, 8, 9, 9]


def test_mistakes_are_named(package, tmp_path):
    for decorator in (package.range, package.async_range):
        with pytest.raises(TypeError, match=r"write @aclprof.range\(\)"):
            decorator(print)
    with pytest.raises(ValueError, match="-1 is not the id of a device"):
        package.subscribe(device=-1)
    kept = package.async_range("twice")
    with kept, pytest.raises(RuntimeError, match="is open"), kept:
        pass
    with package.profile(tmp_path) as profile, pytest.raises(RuntimeError, match="after its"):
        profile.load()


def test_any_str_can_be_a_message(package, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    with package.profile(tmp_path) as profile, package.range(name), package.async_range(name):
        package.mark(name)
    assert list(profile.load().ranges["message"]) == ["caf\\udce9"] * 3


def test_ranges_decorate_functions_generators_and_coroutines(package, tmp_path):
    @package.range()
    def countdown(n):
        """Recursive."""
        return n and countdown(n - 1)

    @package.range("generator")
    def numbers():
        yield 1
        package.mark("resumed")

    @package.range("coroutine")
    async def nap():
        await asyncio.sleep(0.01)

    @package.async_range("both")
    async def naps():
        await asyncio.gather(nap(), nap())

    assert (countdown(1), countdown.__doc__) == (0, "Recursive.")
    with package.profile(tmp_path, devices=[]) as profile:
        countdown(2)
        assert list(numbers()) == [1]
        asyncio.run(naps())
        with pytest.raises(KeyError), package.range("é" * 600):
            raise KeyError
    ranges = pandas.DataFrame(profile.load().ranges).set_index("message")
    assert sorted(ranges.depth[countdown.__qualname__]) == [1, 2, 3]
    assert ranges.start_ns["generator"] + ranges.duration_ns["generator"] >= ranges.start_ns.resumed
    assert (ranges.duration_ns["coroutine"] >= 9_000_000).tolist() == [True, True]
    assert ranges.duration_ns["both"] >= 9_000_000
    assert ranges.duration_ns["é" * 512] >= 0


def test_a_subscription_is_read_after_its_block(package, model):
    with package.subscribe(model=model, metrics=package.Metrics.PIPE_UTILIZATION) as operators:
        for _ in range(500):
            model.run()
    first, *rest = operators
    assert len(rest) == 999
    assert first[:3] == ("fc", "MatMul", "AI_CORE")
    assert (first.duration_ns, first.model, first.blocks) == (12500, model.id, 24)
    assert (first.inputs[0].shape, first.outputs[0].shape) == ((32, 1024), (32, 10))
    assert first.metrics["aic_total_cycles"] > 0


def test_a_waiting_reader_does_not_hold_the_gil(package, model):
    with package.subscribe(device=0) as operators:
        assert operators.poll() == []
        runner = threading.Timer(0.05, model.run)
        runner.start()
        assert [next(operators).name, next(operators).name] == ["fc", "relu"]
        runner.join()
    assert list(operators) == []


def test_live_statistics(package, model, tmp_path):
    with package.stats.collect():
        for _ in range(4):
            with package.range("request"):
                model.run()
    stats = {(stat.kind, stat.name): stat for stat in package.stats.snapshot()}
    assert stats["range", "request"].calls == 4
    fc = stats["operator", "fc"]
    assert (fc.calls, fc.mean_ns, fc.p99_ns) == (4, 12500, pytest.approx(12500, rel=0.01))
    package.stats.write(tmp_path / "stats.prom")
    assert '"request"' in (tmp_path / "stats.prom").read_text()


def test_the_flight_recorder(package, model, tmp_path):
    package.flight.start(tmp_path)
    try:
        model.run()
        saved = package.flight.save()
    finally:
        package.flight.stop()
    assert list(package.load(saved).operators["name"]) == ["fc", "relu"]


def test_errors_carry_the_librarys_message_and_code(package, model, tmp_path):
    with pytest.raises(package.Error, match="99") as raised:
        package.subscribe(model=99)
    assert raised.value.code == 100011
    with pytest.raises(package.Error, match="LOSSLES is not an option"):
        package.set_option("LOSSLES", True)
    with pytest.raises(package.Error, match="63"), package.profile(tmp_path, devices=[63]):
        pass
    with pytest.raises(package.Error, match="missing"):
        type(model)(tmp_path / "missing.pbtxt")


def test_constants_are_the_headers(package, root):
    header = (root / "include/acl/acl_prof.h").read_text()
    found = re.findall(r"ACL_(?:PROF|AICORE)_(\w+) (?:= )?(0x[0-9A-F]+|\d+)", header)
    ours = package.Flags.__members__ | package.Metrics.__members__
    del ours["DEFAULT"]
    assert ours.items() <= {name: int(value, 0) for name, value in found}.items()


def test_pyacl_subscribes(package, model):
    prof = importlib.import_module("aclprof.prof")
    read_end, write_end = os.pipe()
    config = prof.create_subscribe_config(1, 0xFF, write_end)
    assert prof.model_subscribe(model.id, config) == 0
    assert prof.model_subscribe(model.id, config) == 148046
    assert prof.destroy_subscribe_config(config) == 0
    model.run()
    assert prof.model_un_subscribe(model.id) == 0
    with open(read_end, "rb") as pipe:
        data = pipe.read()
    records = (ctypes.cast(data, ctypes.c_void_p).value, len(data))

    assert (prof.get_op_desc_size(), prof.get_op_num(*records)) == ((80, 0), (3, 0))
    fc = [prof.get_op_name_v2(*records, i) for i in range(3)].index(("fc", 0))
    assert prof.get_op_type_len(*records, fc) == (7, 0)
    assert prof.get_op_name_len(*records, fc) == (3, 0)
    assert prof.get_op_type(*records, fc, 7) == prof.get_op_type_v2(*records, fc) == ("MatMul", 0)
    assert prof.get_op_name(*records, fc, 4097) == ("", 100000)
    assert prof.get_op_name_v2(*records, 3) == (None, 100000)
    assert prof.get_op_end(*records, fc) - prof.get_op_start(*records, fc) == 12500
    assert (prof.get_op_duration(*records, fc), prof.get_model_id(*records, fc)) == (
        12500,
        model.id,
    )


def test_pyacl_captures(package, model, tmp_path):
    prof = importlib.import_module("aclprof.prof")
    assert (prof.create_stamp(), prof.create_config([0, 0], 0, 0, 0x82)) == (0, 0)
    config, step = prof.create_config([0], 0xFF, 0, 0x82), prof.create_step_info()
    assert [prof.init(str(tmp_path)), prof.set_config(1, "500MB"), prof.start(config)] == [0] * 3
    stamp = prof.create_stamp()
    assert prof.set_stamp_trace_message(stamp, "step one", 4) == 0
    assert [prof.push(stamp), prof.get_step_timestamp(step, 0, 0)] == [0, 0]
    range_id, ret = prof.range_start(stamp)
    model.run()
    assert [ret, prof.get_step_timestamp(step, 1, 0), prof.range_stop(range_id)] == [0] * 3
    assert [prof.mark(stamp), prof.pop(), prof.pop(), prof.mark_ex("x", 0)] == [0, 0, -1, -1]
    assert prof.destroy_stamp(stamp) is prof.destroy_step_info(step) is None
    assert [prof.stop(config), prof.destroy_config(config), prof.finalize()] == [0] * 3
    capture = package.load(tmp_path)
    assert list(capture.ranges["message"]) == ["step"] * 3
    assert list(capture.operators["name"]) == ["fc", "relu"]


def test_the_host_alone_is_recorded_where_there_is_no_device(build, tmp_path):
    script = """if True:
        import aclprof, sys
        with aclprof.profile() as profile:
            aclprof.mark("here")
        print("numpy" in sys.modules, *profile.load().ranges["message"])
    """
    assert python(build, script, tmp_path) == "False here\n"


def test_the_manuals_first_example_runs(root, build, tmp_path):
    example = re.search(
        r"```python\n(.*?)```", (root / "docs/reference/python.md").read_text(), re.S
    )[1]
    assert re.search(r"Conv2D +\d", python(build, example, tmp_path))
