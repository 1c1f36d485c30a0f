"""The report's FLOPs, with PyTorch's FlopCounterMode as the judge."""

import json
import os
import subprocess

import pytest
import torch
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

PROGRAM = """
import torch
from torch.utils.flop_counter import FlopCounterMode
layer = torch.nn.Sequential(torch.nn.Linear(96, 40), torch.nn.Linear(40, 24, bias=False))
def work():
    hidden = layer(torch.ones(5, 7, 96))
    return torch.baddbmm(torch.ones(5, 7, 7), hidden, hidden.mT) @ hidden
"""


def empty(*shape):
    return torch.empty(shape, device="meta")


def counted(function, *arguments, **keywords):
    with FlopCounterMode(display=False) as counter:
        result = function(*arguments, **keywords)
    return counter.get_total_flops(), result


def products():
    for a, b in [((33, 70), (70, 129)), ((1, 4096), (4096, 11008)), ((6, 17, 40), (6, 40, 9))]:
        a, b = empty(*a), empty(*b)
        flops, c = counted(torch.matmul, a, b)
        for left in (a, a.mT):
            for right in (b, b.mT):
                yield "BatchMatMulV2" if a.dim() == 3 else "MatMulV3", [left, right], [c], flops


def convolutions():
    for x, w, stride, groups in [
        ((2, 3, 224, 224), (64, 3, 7, 7), 2, 1),
        ((4, 32, 28, 30), (48, 8, 3, 5), 1, 4),
        ((1, 8, 10, 12, 14), (16, 8, 3, 3, 3), 2, 1),
    ]:
        x, w = empty(*x), empty(*w)
        size = x.dim() - 2
        forward = functional.conv2d if size == 2 else functional.conv3d
        flops, y = counted(forward, x, w, stride=stride, groups=groups)
        yield f"Conv{size}D", [x, w], [y], flops
        if groups != 1:
            continue  # PyTorch leaves the groups out of a filter's gradient.
        for kind, wanted, inputs, output in [
            ("Input", [True, False, False], [empty(4), w, y], x),
            ("Filter", [False, True, False], [x, empty(4), y], w),
        ]:
            settings = [stride] * size, [0] * size, [1] * size, False, [0] * size, 1, wanted
            flops, _ = counted(torch.ops.aten.convolution_backward, y, x, w, None, *settings)
            yield f"Conv{size}DBackprop{kind}", inputs, [output], flops
    x, w = empty(2, 16, 9, 9), empty(16, 6, 4, 4)
    flops, y = counted(functional.conv_transpose2d, x, w, stride=2)
    yield "Conv2DTranspose", [empty(4), x, w], [y], flops


def attentions():
    aten = torch.ops.aten
    for batch, heads, key_heads, queries, keys in [(2, 8, 8, 300, 300), (3, 16, 4, 200, 700)]:
        q, k = empty(batch, heads, queries, 64), empty(batch, heads, keys, 64)
        forward, (out, sums, *_, seed, offset, _) = counted(
            aten._scaled_dot_product_flash_attention, q, k, k
        )
        rest = None, None, queries, keys, 0.0, False, seed, offset
        backward, _ = counted(
            aten._scaled_dot_product_flash_attention_backward, out, q, k, k, out, sums, *rest
        )
        k = k[:, :key_heads]  # Sharing keys among heads saves memory, and no arithmetic.
        statistics = empty(batch, heads, queries, 8).float()
        for layout in (
            lambda t: t,
            lambda t: t.transpose(1, 2),
            lambda t: t.transpose(1, 2).flatten(2),
            lambda t: t.permute(2, 0, 1, 3).flatten(2),
        ):
            qkv = [layout(q), layout(k), layout(k)]
            yield "FlashAttentionScore", qkv, [statistics, statistics, qkv[0]], forward
            yield "FlashAttentionScoreGrad", [*qkv, qkv[0], statistics], qkv, backward
        yield "PromptFlashAttention", [q, k, k], [q], forward


def test_each_family_agrees(aclprof, build, tmp_path):
    cases = [*products(), *convolutions(), *attentions()]
    model = tmp_path / "model.pbtxt"
    with model.open("w") as text:
        for number, (op_type, inputs, outputs, _) in enumerate(cases):
            tensors = " ".join(
                f"{side} {{ shape: {list(tensor.shape)} type: FLOAT }}"
                for side, some in (("input", inputs), ("output", outputs))
                for tensor in some
            )
            kernel = f'type: "{op_type}" duration_us: 50 {tensors}'
            text.write(f'task {{ name: "{number}" tbe {{ {kernel} }} }}\n')
    command = [build / "tests/serve", model, tmp_path / "capture", "1", "1", "0", "1"]
    subprocess.run(command, env=os.environ, check=True, timeout=60)
    report = json.loads(aclprof("report", tmp_path / "capture", "--json").stdout)
    ours = {int(op["name"]): (op["type"], op["flops"]) for op in report["operators"]}
    assert ours == {number: (case[0], case[3]) for number, case in enumerate(cases)}


def test_a_real_program_agrees(aclprof, python, tmp_path):
    python("-c", PROGRAM + "work()")
    report = json.loads(aclprof("report", tmp_path, "--json").stdout)
    names = {}
    exec(PROGRAM, names)
    flops, _ = counted(names["work"])
    assert sum(op["flops"] or 0 for op in report["operators"]) == pytest.approx(flops) != 0
