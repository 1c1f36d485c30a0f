"""Runs models on the simulated NPU. Its times are not measurements of any device.

Importing this module loads the simulator, which reads its ACLSIM_* variables then.
"""

import ctypes
from ctypes import byref, c_char_p, c_int32, c_size_t, c_uint32, c_void_p

from ._library import PACKAGE, Error, StrPath, c_path, check, function, text

__all__ = ["MODELS", "Model"]

MODELS = PACKAGE / "models"  # Example models.

_acl = ctypes.CDLL(str(PACKAGE / "lib/libaclsim.so.1"))
_acl.aclGetRecentErrMsg.restype = c_char_p


def _check(code: int) -> None:
    if code != 0:
        raise Error(text(_acl.aclGetRecentErrMsg()), code)


# Counting the devices makes the profiler attach, which it must before the first name is reported.
check(function("aclprofxGetDeviceCount", c_void_p)(byref(c_uint32())))
_check(_acl.aclInit(None))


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
