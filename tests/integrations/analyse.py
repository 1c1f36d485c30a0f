"""Runs torch_npu's own analysis, from its unpacked wheel: analyse.py DIRECTORY [text|db]

The package's native library cannot load without CANN, so its __init__ files are kept from running.
"""

import importlib
import sys
import types

PACKAGES = ("", ".utils", ".profiler", "._init", "._init.common")
STUBS = {
    "torch": {},
    "torch._C": {"FunctionSchema": object},
    "torch.profiler": {},
    "torch.profiler._utils": {"traverse_dfs": None},
    "torch_npu._C": {},
    "torch_npu._C._profiler": {"_get_host_uid": lambda: 0},
    "torch_npu.utils.utils": {"_is_interactive_command_line": lambda: False},
}


def add_module(name, members):
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(members)
    if "." in name:
        parent, _, child = name.rpartition(".")
        setattr(sys.modules[parent], child, module)


def main(directory, export_type="text"):
    root = f"{sys.prefix}/torch-npu/torch_npu"  # Where `import torch` will not try to load it.
    for package in PACKAGES:
        add_module(f"torch_npu{package}", {"__path__": [f"{root}{package.replace('.', '/')}"]})
    for name, members in STUBS.items():
        add_module(name, members)
    analysis = importlib.import_module("torch_npu.profiler.analysis._npu_profiler")
    analysis.NpuProfiler.analyse(directory, max_process_number=1, export_type=[export_type])


if __name__ == "__main__":
    main(*sys.argv[1:])
