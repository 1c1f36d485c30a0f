"""Compiles torch_bridge.cc for the user's own build of PyTorch, once."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

from ._library import warn

SOURCE = Path(__file__).with_name("torch_bridge.cc")


class Error(RuntimeError):
    """PyTorch's operators cannot be recorded."""


def release(torch: Any) -> tuple[int, ...]:
    return tuple(int(number) for number in str(torch.__version__).split(".")[:2])


def compiler_flags(torch: Any) -> list[str]:
    return [
        "-std=c++20" if release(torch) >= (2, 10) else "-std=c++17",
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        "-UNDEBUG" if torch.version.debug else "-DNDEBUG",
        f"-isystem{Path(torch.__file__).parent / 'include'}",
    ]


def build(torch: Any) -> Path:
    """Returns the compiled library. Of several processes, one compiles and the others wait."""
    libraries = Path(torch.__file__).parent / "lib"
    arguments = [*compiler_flags(torch), "-O2", "-fPIC", "-shared", "-fvisibility=hidden"]
    arguments += [f"-L{libraries}", "-Wl,--no-as-needed", "-lc10", "-ltorch_cpu"]
    build_id = [str(torch.__version__), torch.version.git_version, os.uname().machine, *arguments]
    digest = hashlib.sha256(SOURCE.read_bytes() + repr(build_id).encode()).hexdigest()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "aclprof"
    bridge = cache / f"torch-{digest[:16]}.so"
    if bridge.exists():
        return bridge
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with bridge.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not bridge.exists():
                _compile(torch, arguments, bridge)
    except OSError as error:
        raise Error(f"{error}; set XDG_CACHE_HOME to a folder that can be written") from None
    return bridge


def _compile(torch: Any, arguments: list[str], bridge: Path) -> None:
    compiler = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    if shutil.which(compiler[0]) is None:
        raise Error(f"there is no C++ compiler named {compiler[0]}; install g++, or set CXX")
    # So that each rank and worker does not try again in turn.
    failure = bridge.with_suffix(f".{hashlib.sha256(repr(compiler).encode()).hexdigest()[:8]}.log")
    failed = Error(
        f"{compiler[0]} could not compile the bridge; its messages are in {failure}, "
        "which you must delete to have it tried again"
    )
    if failure.exists():
        raise failed
    warn(f"compiling the bridge to PyTorch {torch.__version__}, which is needed only once")
    partial, log = bridge.with_suffix(".partial"), bridge.with_suffix(".log")
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    with log.open("w") as output:
        command = [*compiler, str(SOURCE), "-o", str(partial), *arguments]
        status = subprocess.call(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    if status != 0:
        log.replace(failure)
        raise failed
    partial.replace(bridge)
    log.unlink()
