"""A profiler for Ascend NPUs, with the interface of AscendCL's aclprof."""

from . import flight, prof, stats
from . import torch as torch  # Not in __all__, where it would hide PyTorch itself.
from ._captures import Capture, Columns, load, tables
from ._library import Error, library_path, losses, set_option, version
from ._native import mark
from ._profile import Flags, Metrics, Profile, profile
from ._ranges import async_range, range
from ._requests import Request, serves, step
from ._subscriptions import Operator, Subscription, Tensor, subscribe

__version__ = version()

__all__ = [
    "Capture",
    "Columns",
    "Error",
    "Flags",
    "Metrics",
    "Operator",
    "Profile",
    "Request",
    "Subscription",
    "Tensor",
    "async_range",
    "flight",
    "library_path",
    "load",
    "losses",
    "mark",
    "prof",
    "profile",
    "range",
    "serves",
    "set_option",
    "stats",
    "step",
    "subscribe",
    "tables",
]
