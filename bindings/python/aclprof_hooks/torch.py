"""Records PyTorch's operators, and the modules around them."""

from __future__ import annotations

import ctypes
import functools
import weakref
from multiprocessing import util
from typing import Any

from . import _library, bridge
from .bridge import Error
from .imports import after_import

_OLDEST_RELEASE = (2, 3)
# In the order of the struct in torch_bridge.cc.
_BRIDGE_CALLS = (
    "aclprofxStampsAreOn",
    "aclprofxOperatorPush",
    "aclprofPop",
    "aclprofCreateStamp",
    "aclprofSetStampTraceMessage",
    "aclprofDestroyStamp",
    "aclprofRangeStart",
    "aclprofRangeStop",
)

_attached: ctypes.PyDLL | None = None


def attach(torch: Any) -> None:
    """Raises Error, and changes nothing, if it cannot be done."""
    global _attached
    library = _library.loaded()
    if _attached or library is None:
        return
    if bridge.release(torch) < _OLDEST_RELEASE:
        raise Error(f"it takes PyTorch 2.3 or later, and this is {torch.__version__}")
    path = bridge.build(torch)
    try:
        attach_bridge = ctypes.PyDLL(str(path)).AttachToTorch
    except OSError as error:
        raise Error(f"{error}; delete {path} to have it compiled again") from None
    _attached = library
    library.aclprofxUseCpuAsDevice()
    addresses = [ctypes.cast(library[name], ctypes.c_void_p) for name in _BRIDGE_CALLS]
    attach_bridge((ctypes.c_void_p * len(addresses))(*addresses))
    _record_modules(torch, library)
    # A DataLoader's workers end by os._exit, which would leave their captures open.
    util.register_after_fork(
        library, lambda own: util.Finalize(None, own.aclprofxStopCapture, exitpriority=-100)
    )


def attach_or_warn(torch: Any) -> None:
    """For a program that has not asked for us, and must not fail because of us."""
    try:
        if hasattr(torch, "_C"):  # Any file can be named torch.py.
            attach(torch)
    except Exception as error:
        _library.warn(f"PyTorch's operators will not be recorded: {error}")


class _ModuleNames(dict[int, bytes]):
    """By id(module), so that nothing of ours is copied or pickled with a model."""

    def learn(self, module: Any) -> bytes:
        """A module is named by its attribute in its parent, as in "mlp (GPT2MLP)"."""
        if id(module) not in self:
            self._add(module, type(module).__name__)
            self._add_children(module, "")
        return self[id(module)]

    def _add(self, module: Any, name: str) -> None:
        self[id(module)] = _library.encode(name)
        weakref.finalize(module, self.pop, id(module), None).atexit = False

    def _add_children(self, module: Any, prefix: str) -> None:
        for attribute, child in list(getattr(module, "_modules", {}).items()):
            kind = type(child).__name__
            # One that was called before its parent has only the name of its class so far. That
            # stays if the parent is a wrapper, such as torch.compile's.
            known = self.get(id(child))
            if child is None or (known and (known.endswith(b")") or attribute.startswith("_"))):
                continue
            self._add(child, f"{prefix}{attribute} ({kind})")
            # These two are never called, so their members carry their name.
            is_container = kind in ("ModuleList", "ModuleDict")
            self._add_children(child, f"{prefix}{attribute}." if is_container else "")


# PyTorch's global hooks would put every module on a slow path, and break torch.compile's graphs.
def _record_modules(torch: Any, library: ctypes.PyDLL) -> None:
    call = torch.nn.Module.__call__
    is_compiling = torch.compiler.is_dynamo_compiling
    push, pop = library.aclprofxModulePush, library.aclprofPop
    names = _ModuleNames()

    @functools.wraps(call)
    def recorded(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if is_compiling():
            return call(self, *args, **kwargs)
        name = names.get(id(self)) or names.learn(self)
        try:
            push(name)  # In here, since a signal's handler can raise as soon as it returns.
            return call(self, *args, **kwargs)
        finally:
            pop()

    # As with PyTorch's own function, torch.compile is to start at the module's `forward`.
    def leave_uncompiled(dynamo: Any) -> None:
        naming = (_ModuleNames.learn, _ModuleNames._add, _ModuleNames._add_children)
        ours: tuple[Any, ...] = (recorded, _library.encode, *naming)
        for function in ours:
            if hasattr(dynamo.eval_frame, "skip_code"):
                dynamo.eval_frame.skip_code(function.__code__)

    torch.nn.Module.__call__ = recorded
    after_import("torch._dynamo", leave_uncompiled)
