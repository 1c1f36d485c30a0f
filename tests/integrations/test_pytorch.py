"""Real PyTorch programs under `aclprof run`, with torch.profiler as the judge."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter

import pandas
import pytest

# torch.profiler watches the very same run, so that the machine's noise is the same for both.
GENERATE = """if True:
    import json, torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("distilbert/distilgpt2")
    model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    prompt = tokenizer("Profilers should be", return_tensors="pt")
    with torch.profiler.profile() as profiler, torch.profiler.record_function("generate"):
        model.generate(**prompt, max_new_tokens=12, min_new_tokens=12, pad_token_id=0)
    rows = (row for row in profiler.key_averages() if row.key != "generate")
    print(json.dumps({row.key: [row.count, row.self_cpu_time_total] for row in rows}))
"""

# A thread takes torch_npu's part: it launches what the operators have queued.
QUEUED = """if True:
    import queue, threading, time
    from aclprof import sim
    import torch
    from torch._C._profiler import _RecordFunctionFast

    work = queue.Queue()

    def consume():
        sim.set_device(0)
        time.sleep(0.2)  # Every operator has long returned by now.
        while kernel := work.get():
            kernel.launch()
        sim.synchronize()

    class Layer(torch.nn.Module):
        def __init__(self, us):
            super().__init__()
            self.kernel = sim.Kernel("kernel", us)

        def forward(self, x):
            with _RecordFunctionFast("aclsimLaunchKernel"):
                work.put(self.kernel)
            return x + 1

    model = torch.nn.Sequential(Layer(100), Layer(7))
    thread = threading.Thread(target=consume)
    sim.set_device(0)
    thread.start()
    with torch.profiler.profile():  # _RecordFunctionFast does nothing without it.
        for _ in range(5):
            model(torch.ones(2))
    work.put(None)
    thread.join()
"""

UNHARMED = """if True:
    import copy, io, threading, torch

    class Net(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = torch.nn.ModuleList(torch.nn.Linear(4, 4) for _ in range(12))

        def forward(self, x, fails=False):
            for layer in self.layers:
                x = layer(x)
            if fails:
                raise KeyError
            return x

    net, x = Net(), torch.ones(2, 4)
    expected = net(x)
    try:
        net(x, fails=True)
    except KeyError:
        pass
    torch.save(net, io.BytesIO())
    assert torch.equal(copy.deepcopy(net)(x), expected)
    graphs = []
    def backend(graph, _):
        graphs.append(graph)
        return graph
    for model in (net, lambda x: net(x)):
        assert torch.equal(torch.compile(model, backend=backend, fullgraph=True)(x), expected)
    assert len(graphs) == 2
    assert torch.equal(torch.fx.symbolic_trace(net.layers[0])(x), net.layers[0](x))
    assert torch.equal(torch.jit.trace(net, x)(x), expected)
    assert torch.equal(torch.export.export(net, (x,)).module()(x), expected)
    expected.sum().backward()
    (torch.empty(3, device="meta") + 1, x.to_sparse() * 2, torch.nested.nested_tensor([x, x]) * 2)
    with torch.profiler.record_function("last"):
        net(x)
    block = torch.profiler.record_function("elsewhere").__enter__()
    thread = threading.Thread(target=block.__exit__, args=(None, None, None))
    thread.start()
    thread.join()
"""


def scopes_of(aclprof, directory):
    report = json.loads(aclprof("report", directory, "--json").stdout)
    assert report["losses"] == []
    path, scopes = [], {}
    for scope in report["scopes"]:
        path[scope["depth"] - 1 :] = [scope["name"]]
        scopes[" > ".join(path)] = scope
    return scopes


def test_a_real_model_has_the_operators_that_torch_profiler_sees(
    aclprof, package, python, tmp_path
):
    theirs = json.loads(python("-c", GENERATE).stdout)
    capture = package.load(tmp_path)
    ((start, duration),) = zip(
        capture.ranges["start_ns"], capture.ranges["duration_ns"], strict=True
    )
    operators = pandas.DataFrame(capture.operators).query(
        f"{start} <= start_ns < {start + duration}"
    )
    assert Counter(operators.name) == {name: count for name, (count, _) in theirs.items()}

    self_us = operators.groupby("name").duration_ns.sum() / 1000
    total_us = sum(us for _, us in theirs.values())
    heaviest = {name: us for name, (_, us) in theirs.items() if us > total_us / 20}
    assert {"aten::addmm", "aten::mm"} <= set(heaviest)
    assert dict(self_us[list(heaviest)]) == pytest.approx(heaviest, rel=0.1)
    assert "2304;1,768;768,2304" in set(operators.input_shapes[operators.name == "aten::addmm"])

    scopes = scopes_of(aclprof, tmp_path)
    block = "generate > GPT2LMHeadModel > transformer (GPT2Model) > h.* (GPT2Block)"
    assert scopes[f"{block} > mlp (GPT2MLP) > c_fc (Conv1D) > aten::addmm"]["count"] == 12 * 6
    assert len(capture.steps["step"]) == 12


def test_the_readmes_example_runs(aclprof, root, python, tmp_path):
    assert python(root / "examples/generate.py").stdout.startswith("The first thing to know")
    assert "lm_head (Linear)" in aclprof("report", tmp_path).stdout


def test_operators_own_the_kernels_that_another_thread_launches(aclprof, build, python, tmp_path):
    python("-c", QUEUED, PYTHONPATH=str(build / "python"))
    scopes = scopes_of(aclprof, tmp_path)
    assert scopes["Sequential > 0 (Layer)"]["device_ns"] == 5 * 100_000
    assert scopes["Sequential > 1 (Layer)"]["device_ns"] == 5 * 7_000
    report = json.loads(aclprof("report", tmp_path, "--json").stdout)
    assert [op["name"] for op in report["operators"]] == ["kernel"]


def test_the_rest_of_pytorch_works_as_before(aclprof, python, tmp_path):
    assert "RecordFunction" not in python("-c", UNHARMED).stderr
    scopes = scopes_of(aclprof, tmp_path)
    assert scopes["last > Net > layers.* (Linear) > aten::linear"]["count"] == 12


def test_a_subscription_gets_the_cpus_operators(build):
    program = """if True:
        import aclprof, torch
        aclprof.torch.attach()
        a = torch.ones(300, 200)
        with aclprof.subscribe(device=0) as operators:
            torch.mm(a, a.T)
        (mm,) = (op for op in operators if op.name == "aten::mm")
        assert mm.core == "CPU" and mm.duration_ns > 0
        assert [tensor.shape for tensor in mm.inputs] == [(300, 200), (200, 300)]
    """
    environment = os.environ | {"PYTHONPATH": str(build / "python")}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


def test_the_diff_finds_an_operator_that_got_more_work(aclprof, python, tmp_path):
    program = """if True:
        import sys, torch
        torch.set_num_threads(1)
        class Net(torch.nn.Module):
            def forward(self, x):
                for _ in range(int(sys.argv[1])):
                    torch.erf(x)
                return x @ x
        net, x = Net(), torch.ones(256, 256)
        for _ in range(200):
            net(x)
    """
    for calls in ("1", "20"):
        python("-c", program, calls)
    before, after = sorted(tmp_path.glob("PROF_*"))
    changes = json.loads(aclprof("diff", before, after, "--json").stdout)["changes"]
    assert changes[0]["name"] == "aten::erf"


@pytest.mark.parametrize(
    "compiler, cause", [("no-such-compiler", "install g++, or set CXX"), ("false", "its messages")]
)
def test_without_a_compiler_it_says_so_and_the_program_runs(python, tmp_path, compiler, cause):
    program = "import torch; print(torch.ones(1).item())"
    result = python("-c", program, CXX=compiler, XDG_CACHE_HOME=str(tmp_path))
    assert result.stdout == "1.0\n"
    assert "PyTorch's operators will not be recorded" in result.stderr and cause in result.stderr


def test_signals_and_workers_leave_whole_captures(aclprof, build, tmp_path):
    program = """if True:
        import signal, torch
        def interrupt(*_):
            raise KeyError
        signal.signal(signal.SIGALRM, interrupt)
        same = torch.nn.Identity()
        same(0)
        for _ in range(300):
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-4)
                while True:
                    same(0)
            except KeyError:
                pass
        for batch in torch.utils.data.DataLoader(range(3), num_workers=1):
            torch.nn.Sequential(same)(batch)
        raise KeyboardInterrupt
    """
    aclprof("run", "-o", tmp_path, "--", sys.executable, "-c", program, status=130)
    assert scopes_of(aclprof, tmp_path)["Sequential > 0 (Identity)"]["count"] == 3
    assert "abruptly" not in aclprof("report", tmp_path).stdout


def test_torch_is_never_imported_for_a_program_that_does_not(python):
    program = "import importlib.util as u, sys; u.find_spec('torch'); print('torch' in sys.modules)"
    assert python("-c", program).stdout == "False\n"
    off = python("-c", "import torch; torch.ones(1)", flags=["--torch=off"])
    assert "nothing was captured" in off.stderr


def test_pprof_reads_the_tree_of_scopes(aclprof, build, python, tmp_path):
    python("-c", QUEUED, PYTHONPATH=str(build / "python"))
    aclprof("export", tmp_path, "--format", "pprof", "--out", tmp_path)
    (profile,) = tmp_path.glob("*.pprof")
    command = [shutil.which("go"), "tool", "pprof", "-top", "-unit=us", "-symbolize=none", profile]
    top = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    lines = top.partition("cum%\n")[2].splitlines()
    rows = {line.split(maxsplit=5)[5]: line.split()[3] for line in lines}
    assert "Type: device" in top and "simulated" in top
    assert (rows["Sequential"], rows["0 (Layer)"], rows["1 (Layer)"]) == ("535us", "500us", "35us")
