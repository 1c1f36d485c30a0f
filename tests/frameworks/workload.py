"""Does on the simulator what torch_npu's profiler does on a device, and leaves an *_ascend_pt.

    workload.py DIRECTORY SCENE [LAYERS]

The layouts are those of torch_npu's decoders. truth.json has each operator's name and its device
time in microseconds, own and total, which follow from the kernels that this program asks for.
"""

import contextlib
import ctypes
import json
import os
import queue
import struct
import subprocess
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path

from aclprof import Flags, prof, sim

SCENES = ("eager", "direct", "graph", "collectives", "memory", "level0")
STEPS = 3
USER_SCOPE = 7
HARDWARE_MEMORY_FREQUENCY = 3
COUNTER = """unsigned long read_counter(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  unsigned long ticks;
  __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#endif
}"""

acl = ctypes.CDLL("libaclsim.so.1")


def monotonic():
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW)


def cpu_counter(directory):
    library = directory / "counter.so"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", library], input=COUNTER.encode(), check=True)
    read = ctypes.PyDLL(str(library)).read_counter
    read.restype = ctypes.c_uint64
    library.unlink()
    return read


def item(tag, content):
    return struct.pack("<HI", tag, len(content)) + content


class Recorder:
    """The files of FRAMEWORK/, and a task queue with its thread."""

    def __init__(self, clock, queued):
        self.clock, self.queued = clock, queued
        self.files = defaultdict(list)
        self.truth, self.open = [], []
        self.ids = 0
        self.allocated = 0
        self.queue = queue.Queue(4096)
        threading.Thread(target=self.consume, daemon=True).start()

    def tagged(self, file, fixed, texts=None):
        texts = b"".join(item(tag, text.encode()) for tag, text in (texts or {}).items())
        self.files[file].append(item(1, fixed + texts))

    @contextlib.contextmanager
    def op(self, name, shapes=None, scope=0, stack=None):
        row = [name, 0, 0]
        if not name.startswith("ProfilerStep"):
            self.truth.append(row)
        self.open.append(row)
        start = self.clock()
        yield
        thread = threading.get_native_id()
        fixed = (start, self.clock(), -1, os.getpid(), thread, thread, 0, scope, False)
        texts = {2: name} | ({3: "Half;Half", 4: shapes} if shapes else {})
        texts |= {8: stack} if stack else {}
        self.tagged("torch.op_range", struct.pack("<3q4QB?", *fixed), texts)
        self.open.pop()

    @contextlib.contextmanager
    def module(self, kind, instance):
        name = f"{kind}######{instance}"
        key = hash(name) % 2**63
        self.tagged("torch.python_tracer_hash", struct.pack("<Q", key), {1: name})
        for event in (0, 1):
            call = (self.clock(), threading.get_native_id(), os.getpid(), key, event)
            self.files["torch.python_tracer_func"].append(struct.pack("<4QB", *call))
            if event == 0:
                yield

    def mark(self, kind, name, id=0):
        fixed = (self.clock(), kind, id, threading.get_native_id(), os.getpid())
        self.tagged("torch.op_mark", struct.pack("<q4Q", *fixed), {1: name})

    def launch(self, name, action, us):
        """`us` is None for a time that only the device knows."""
        with self.op(name) if self.queued else contextlib.nullcontext():
            self.open[-1][1] = us
            for row in self.open:
                row[2] = None if None in (us, row[2]) else row[2] + us
            if not self.queued:
                return action()
            self.ids += 1
            self.mark(0, name)
            self.queue.put((name, self.ids, action))
            self.mark(1, name, self.ids)

    def consume(self):
        sim.set_device(0)
        while True:
            name, id, action = self.queue.get()
            self.mark(2, name, id)
            action()
            self.mark(3, name, id)
            self.queue.task_done()

    def memory(self, address, size, event, component=0):
        self.allocated += {0: size, 1: -size}.get(event, 0)
        totals = (self.allocated, 64 << 20, self.allocated + 512)
        fixed = (address, self.clock(), size if event == 0 else -size, *totals, 0x77)
        fixed += (20, 0, component, event, 0, threading.get_native_id(), os.getpid())
        self.tagged("torch.memory_usage", struct.pack("<7q2b3B2Q", *fixed))

    def synchronize(self):
        self.queue.join()
        sim.synchronize()


def kernel(name, core, us):
    tensors = "input { shape: [8, 64] } input { shape: [64, 32] } output { shape: [8, 32] }"
    kind = f'type: "{name}" core: {core} blocks: 8 duration_us: {us} {tensors}'
    return sim.Kernel.from_text(f'name: "aclnn{name}_{name}" tbe {{ {kind} }}')


def capture_graph(kernels):
    model = ctypes.c_uint32()
    assert acl.aclsimBeginCapture(None) == 0
    for each in kernels:
        each.launch()
    assert acl.aclsimEndCapture(None, ctypes.byref(model)) == 0
    return lambda: acl.aclmdlExecuteAsync(model, None, None, None)


def run_peer(collectives):
    sim.set_device(1)
    all_reduce = sim.Kernel.all_reduce(4096, [0, 1])
    for _ in range(collectives):
        all_reduce.launch()
    sim.synchronize()


def run_layer(record, scene, layer, kernels):
    matmul, cast, add, all_reduce = kernels

    def cast_and_add():
        if scene == "memory":
            record.memory(0x9000, 2048, 0, component=1)
            record.memory(0x9000, 2048, 1, component=1)
        cast.launch()
        add.launch()

    with record.op("aten::linear", "8,64;32,64", stack="model.py(9): forward;run.py(3): main"):
        with record.op("aten::t", "32,64"):
            pass
        with record.op("aten::mm", "8,64;64,32"):
            if scene == "memory":
                with record.op("empty_tensor"):
                    record.memory(0x1000 + layer, 1536, 0)
            record.launch("aclnnMm", matmul.launch, 40)
    with record.op("aten::add", "8,32;8,32"):
        record.launch("aclnnAdd", cast_and_add, 3 + 5)
    if scene == "memory" and layer != 1:
        for event in (1, 2) if layer else (1,):
            record.memory(0x1000 + layer, 1536, event)
    if scene == "collectives":
        with record.op("c10d::allreduce_", "4096"):
            record.launch("HcclAllreduce", all_reduce.launch, None)


def run_steps(record, scene, layers, kernels, replay):
    for step in range(STEPS):
        with record.op(f"ProfilerStep#{step + 5}", scope=USER_SCOPE):
            with record.op("forward", scope=USER_SCOPE):
                for layer in range(layers):
                    with (
                        record.module("Block", layer) if layers < 100 else contextlib.nullcontext()
                    ):
                        run_layer(record, scene, layer, kernels)
            if replay:
                with record.op("npu::replay"):
                    record.launch("aclmdlRIExecuteAsync", replay, 40 + 5 + 40)
            record.synchronize()
        start = record.clock()
        record.files["torch.gc_record"].append(struct.pack("<3Q", os.getpid(), start, start + 900))


def main(directory, scene, layers="4"):
    directory = Path(directory)
    (directory / "FRAMEWORK").mkdir(parents=True)
    counts_ticks = scene in ("eager", "graph")
    record = Recorder(cpu_counter(directory) if counts_ticks else monotonic, scene != "direct")
    sim.set_device(0)
    matmul, add = kernel("Mm", "AI_CORE", 40), kernel("Add", "AI_VECTOR_CORE", 5)
    kernels = (
        matmul,
        kernel("Cast", "AI_VECTOR_CORE", 3),
        add,
        sim.Kernel.all_reduce(4096, [0, 1]),
    )
    replay = capture_graph([matmul, add, matmul]) if scene == "graph" else None

    flags = Flags.TASK_TIME | Flags.ACL_API | Flags.HCCL_TRACE | Flags.AICORE_METRICS
    assert prof.init(str(directory)) == 0
    if scene == "memory":
        flags |= Flags.TASK_MEMORY
        assert prof.set_config(HARDWARE_MEMORY_FREQUENCY, "50") == 0
    config = prof.create_config([0], 1, 0, 0x801 if scene == "level0" else flags)
    assert prof.start(config) == 0
    peer = threading.Thread(target=run_peer, args=[STEPS * int(layers) * (scene == "collectives")])
    peer.start()
    run_steps(record, scene, int(layers), kernels, replay)
    peer.join()
    time.sleep(0.05 * (scene == "memory"))  # For a few samples.
    assert prof.stop(config) == 0 and prof.finalize() == 0

    for name, records in record.files.items():
        (directory / "FRAMEWORK" / name).write_bytes(b"".join(records))
    experimental = {
        "_profiler_level": "Level0" if scene == "level0" else "Level1",
        "_aic_metrics": "ACL_AICORE_PIPE_UTILIZATION",
        "_export_type": ["text"],
        "_data_simplification": True,
    }
    activities = ["ProfilerActivity.CPU", "ProfilerActivity.NPU"]
    info = {
        "config": {
            "common_config": {"activities": activities},
            "experimental_config": experimental,
        },
        "start_info": {"syscnt_enable": counts_ticks},
        "end_info": {"collectionTimeEnd": time.time_ns(), "MonotonicTimeEnd": monotonic()},
        "rank_id": 0,
    }
    (directory / "profiler_info_0.json").write_text(json.dumps(info))
    (directory / "truth.json").write_text(json.dumps(record.truth))


if __name__ == "__main__":
    main(*sys.argv[1:])
