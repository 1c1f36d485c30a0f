"""Runs a few steps with one fault on the simulator, or the same steps with it mended.

faulty_run.py DIRECTORY FAULT [fixed]
"""

import os
import sys
import time

directory, fault, fixed = sys.argv[1], sys.argv[2], len(sys.argv) > 3
if fault.endswith("late_rank") and not fixed:
    os.environ["ACLSIM_SLOW_DEVICE"] = "1=1.6"

import aclprof  # noqa: E402
from aclprof import sim  # noqa: E402

STEPS, LAYERS = 12, 10


def kernel(name, op_type, us, inputs, output, more="", kind="tbe", stream=0):
    tensors = "".join(f" input {{ shape: {shape} }}" for shape in inputs)
    body = f'type: "{op_type}" duration_us: {us}{tensors} output {{ shape: {output} }} {more}'
    return f'name: "{name}" stream: {stream} {kind} {{ {body} }}'


def matmul(name="fc", us=60, size=2048, blocks=24, more=""):
    """The simulated chip's peak allows 48.5 us."""
    return kernel(name, "MatMul", us, [[size, size]] * 2, [size, size], f"blocks: {blocks} {more}")


def vector(op_type="Add", us=25, size=2048, inputs=2):
    more = "core: AI_VECTOR_CORE blocks: 48"
    return kernel(op_type.lower(), op_type, us, [[size, size]] * inputs, [size, size], more)


def collective(count, us, stream=0):
    return f"stream: {stream} hccl {{ count: {count} duration_us: {us} }}"


def on_ai_cpu(us, stream=0):
    return kernel("unique", "Unique", us, [[4096]], [4096], kind="aicpu", stream=stream)


def layers(*more):
    return [matmul(), vector(), *more] * LAYERS


def beside(tasks, other):
    """The second stream starts with the first, and the last layer waits for both."""
    wait = ["stream: 1 event_record { id: 1 }", "event_wait { id: 1 }"]
    return [*tasks, other, *wait, matmul(), vector()]


SMALL = [vector(name, 3, 64) for name in ("Mul", "Add", "Sub", "Div", "Maximum", "Minimum")]
# Each has the fault, and then the fix.
MODELS = {
    "healthy": (layers(), layers()),
    "exposed_communication": (
        [*layers(), collective(1 << 22, 500), matmul(), vector()],
        beside(layers(), collective(1 << 22, 500, stream=1)),
    ),
    "small_collectives": (layers(collective(512, 20)), [*layers(), collective(512 * LAYERS, 22)]),
    "ai_cpu": (layers(on_ai_cpu(90)), layers(vector("Unique", 12, 64, 1))),
    "half_hidden_ai_cpu": (
        beside(layers(), on_ai_cpu(1700, stream=1)),
        beside(layers(), on_ai_cpu(10, stream=1)),
    ),
    "hidden_ai_cpu": (beside(layers(), on_ai_cpu(800, stream=1)), None),
    "hidden_ai_cpu_and_tail": (
        [matmul(), on_ai_cpu(300, stream=2), *layers(), "event_record { id: 1 }"]
        + ["stream: 1 event_wait { id: 1 }", collective(1 << 22, 500, stream=1), *layers()[:4]],
        None,
    ),
    "slow_layer": ([*layers(), matmul(us=220), vector()], [*layers(), matmul(), vector()]),
    "conversions": (
        layers(vector("Cast", 18, inputs=1), vector("TransData", 19, inputs=1)),
        layers(),
    ),
    "misaligned_shapes": (layers(matmul("odd", 150, 2041)), layers(matmul("odd"))),
    "empty_cores": (layers(matmul("narrow", 240, blocks=6)), layers(matmul("narrow", 62))),
    "slow_kernel": (layers(matmul("slow", 400, 2032)), layers(matmul("slow", 60, 2032))),
    "slow_twin": (layers(matmul("twin", 130)), layers(matmul("twin"))),
    "fusion": (layers(*SMALL), layers(vector("Fused", 5, 64))),
    "frequency": (layers(), layers()),
}


def model_step():
    tasks = MODELS[fault][fixed]
    model = sim.Model.from_text("".join(f"task {{ {task} }}" for task in tasks))
    if fault == "frequency" and not fixed:
        sim.set_core_frequency(1200)
    return model.run


def eager_step():
    sim.set_device(0)
    us = 10 if fault == "launch_bound" else 200
    size = 1024 if fault == "launch_bound" else 3072
    tasks = [matmul(us=us, size=size)] * 2 * LAYERS
    if fault == "compilation" and not fixed:
        tasks[1] = matmul(us=us, size=size, more="compile_us: 9000")
    if fault == "launch_bound" and fixed:
        return sim.Model.from_text("".join(f"task {{ {task} }}" for task in tasks)).run
    kernels = [sim.Kernel.from_text(task) for task in tasks]

    def step():
        if fault == "host_work":
            with aclprof.range("tokenize"):
                time.sleep(0.004)
        for one in kernels:
            one.launch()
            if fault == "synchronization" and not fixed:
                sim.synchronize()
            if fault in ("launch_bound", "synchronization"):
                time.sleep(20e-6)
        sim.synchronize()
        if fault == "host_work_at_end":
            time.sleep(0.001)

    return step


def two_ranks_step():
    ranks = []
    for device in (0, 1):
        sim.set_device(device)
        work = sim.Kernel.from_text(matmul(us=3600, size=8192))
        # The rank that waits anyway gains nothing from losing this.
        spare = [sim.Kernel.from_text(on_ai_cpu(5000))] * (fault == "idle_late_rank" and not device)
        ranks.append(spare + [work] * 3 + [sim.Kernel.all_reduce(1 << 20, [0, 1])])

    def step():
        for device, kernels in enumerate(ranks):
            sim.set_device(device)
            for one in kernels:
                one.launch()
        for device in (0, 1):
            sim.set_device(device)
            sim.synchronize()

    return step


with aclprof.profile(directory, devices=[0, 1]):
    make = (
        model_step
        if fault in MODELS
        else two_ranks_step
        if fault.endswith("late_rank")
        else eager_step
    )
    step = make()
    for _ in range(STEPS):
        with aclprof.step("step"):
            step()
