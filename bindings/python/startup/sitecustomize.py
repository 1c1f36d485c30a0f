"""`aclprof run` puts this folder on PYTHONPATH, so Python runs this file as it starts."""

import atexit
import os
import sys


def _attach(torch: object) -> None:
    from aclprof_hooks.torch import attach_or_warn

    attach_or_warn(torch)


def _close_capture_if_interrupted() -> None:
    """Python then ends by the signal, without the exit handlers of C."""
    if isinstance(getattr(sys, "last_value", None), KeyboardInterrupt):
        from aclprof_hooks._library import loaded

        library = loaded()
        if library is not None:
            library.aclprofxStopCapture()


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    if sys.version_info >= (3, 9):  # noqa: UP036
        from aclprof_hooks.imports import after_import

        after_import("torch", _attach)
        atexit.register(_close_capture_if_interrupted)

    # Make way for the file of this name that we have shadowed, if there is one.
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


_start()
