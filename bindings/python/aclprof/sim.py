"""Runs models and kernels on the simulated NPU. Its times are not measurements of any device.

Importing this module loads the simulator, which reads its ACLSIM_* variables then.
"""

import ctypes
import json
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int32, c_size_t, c_uint32, c_void_p

from ._library import PACKAGE, Error, StrPath, c_path, check, function, text

__all__ = ["MODELS", "Kernel", "Model", "set_core_frequency", "set_device", "synchronize"]

MODELS = PACKAGE / "models"  # Example models.

_acl = ctypes.CDLL(str(PACKAGE / "lib/libaclsim.so.1"))
_acl.aclGetRecentErrMsg.restype = c_char_p


def _check(code: int) -> None:
    if code != 0:
        raise Error(text(_acl.aclGetRecentErrMsg()), code)


# Counting the devices makes the profiler attach, which it must before the first name is reported.
check(function("aclprofxGetDeviceCount", c_void_p)(byref(c_uint32())))
_check(_acl.aclInit(None))


def set_device(device: int) -> None:
    """Opens a device, and makes it the one that this thread launches on."""
    _check(_acl.aclrtSetDevice(c_int32(device)))


def synchronize() -> None:
    """Waits for what has been launched on this thread's device."""
    _check(_acl.aclrtSynchronizeStream(None))


def set_core_frequency(mhz: int) -> None:
    """Changes the clock of this thread's device, as throttling does."""
    _check(_acl.aclsimSetCoreFrequency(c_uint32(mhz)))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


class Kernel:
    """An operator to launch eagerly, after `set_device`. Each input and output is a shape."""

    def __init__(
        self,
        name: str,
        duration_us: float,
        type: str | None = None,
        inputs: Sequence[Sequence[int]] = (),
        outputs: Sequence[Sequence[int]] = (),
    ) -> None:
        tensors = "".join(
            f" {side} {{ shape: {[int(size) for size in shape]} }}"
            for side, shapes in (("input", inputs), ("output", outputs))
            for shape in shapes
        )
        kind = f"type: {_quoted(type or name)} duration_us: {float(duration_us)}{tensors}"
        self._create(f"name: {_quoted(name)} tbe {{ {kind} }}")

    @classmethod
    def from_text(cls, task: str) -> "Kernel":
        """From the inside of one `task { ... }` of a model file."""
        self = cls.__new__(cls)
        self._create(task)
        return self

    @classmethod
    def all_reduce(cls, count: int, devices: Sequence[int]) -> "Kernel":
        """This device's part of a collective over `count` elements. `devices` are by rank."""
        group = f"count: {int(count)} devices: {[int(device) for device in devices]}"
        return cls.from_text(f"hccl {{ collective: ALL_REDUCE {group} }}")

    def launch(self) -> None:
        """Queues it and returns."""
        _check(_acl.aclsimLaunchKernel(self._handle, None))

    def __del__(self, destroy: "ctypes._NamedFuncPointer" = _acl.aclsimDestroyKernel) -> None:
        if getattr(self, "_handle", None):
            destroy(self._handle)

    def _create(self, task: str) -> None:
        self._handle = c_void_p()
        _check(_acl.aclsimCreateKernelFromText(task.encode(), byref(self._handle)))


class Model:
    """A model file, or an op_summary or kernel_details CSV to replay, loaded on a device."""

    id: int
    device: int

    def __init__(self, path: StrPath, device: int = 0) -> None:
        self._load(device, _acl.aclmdlLoadFromFile, c_path(path))

    @classmethod
    def from_text(cls, model: str, device: int = 0) -> "Model":
        self = cls.__new__(cls)
        encoded = model.encode()
        self._load(device, _acl.aclmdlLoadFromMem, encoded, c_size_t(len(encoded)))
        return self

    def run(self) -> None:
        """Executes the model once and waits for it, from any thread."""
        _check(_acl.aclrtSetDevice(c_int32(self.device)))
        try:
            _check(_acl.aclmdlExecute(c_uint32(self.id), None, None))
        finally:
            _acl.aclrtResetDevice(c_int32(self.device))

    def close(self) -> None:
        _check(_acl.aclmdlUnload(c_uint32(self.id)))
        _check(_acl.aclrtResetDevice(c_int32(self.device)))

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _load(self, device: int, load: "ctypes._NamedFuncPointer", *source: object) -> None:
        _check(_acl.aclrtSetDevice(c_int32(device)))
        model = c_uint32()
        try:
            _check(load(*source, byref(model)))
        except Error:
            _acl.aclrtResetDevice(c_int32(device))
            raise
        self.id, self.device = model.value, device
