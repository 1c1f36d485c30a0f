"""Records PyTorch's modules and operators, in a program that is not under `aclprof run`."""

import importlib

from aclprof_hooks import bridge
from aclprof_hooks import torch as hooks

from ._library import Error

__all__ = ["attach"]


def attach() -> None:
    """From now on, whatever records ranges also records PyTorch's modules and operators.

    On a machine without an NPU, the CPU becomes device 0. The first call on a machine compiles a
    small library, and raises Error if it cannot.
    """
    try:
        hooks.attach(importlib.import_module("torch"))
    except bridge.Error as error:
        raise Error(f"cannot record PyTorch's operators: {error}") from None
