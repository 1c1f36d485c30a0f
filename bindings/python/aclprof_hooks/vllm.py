"""A vLLM plug-in that declares the server's requests and steps."""

from __future__ import annotations

import ctypes
import functools
import importlib
import time
from collections.abc import Callable
from typing import Any

from . import _library
from ._library import encode
from .imports import after_import

# The first and the last release whose scheduler we know.
KNOWN_RELEASES = ((0, 18), (0, 36))
_MAX_ID_BYTES = 256

_registered = False


def register() -> None:
    """vLLM calls this in each of its processes, through the entry point."""
    global _registered
    library = _library.loaded()
    if _registered or library is None or not library.aclprofxStampsAreOn():
        return
    _registered = True
    version = str(importlib.import_module("vllm").__version__)
    release = tuple(int(part) if part.isdigit() else -1 for part in version.split(".")[:2])
    if not KNOWN_RELEASES[0] <= release <= KNOWN_RELEASES[1]:
        known = " to ".join(dict.fromkeys(".".join(map(str, end)) for end in KNOWN_RELEASES))
        _library.warn(
            f"vLLM {version} is unknown to this plug-in, which knows {known}; "
            "its requests and steps will not be declared"
        )
        return
    server = _Server(library)
    after_import(
        "vllm.v1.core.sched.scheduler",
        lambda module: server.wrap(module.Scheduler, "__init__", after=server.follow_scheduler),
    )
    after_import(
        "vllm.v1.worker.worker_base",
        lambda module: server.wrap(
            module.WorkerWrapperBase, "init_device", after=server.follow_worker
        ),
    )


def _id(request_id: str) -> bytes:
    return encode(request_id)[-_MAX_ID_BYTES:]


class _Server:
    """A step runs from the scheduling of one batch to that of the next, or to its output."""

    def __init__(self, library: ctypes.PyDLL) -> None:
        self._library = library
        self._failed = False
        self._has_scheduler = False
        self._in_step = False
        self._batches_under_way = 0
        self._finished: list[bytes] | None = None  # While outputs are being processed.

    def wrap(
        self,
        owner: Any,
        name: str,
        before: Callable[..., None] | None = None,
        after: Callable[..., None] | None = None,
    ) -> None:
        """`before` gets the method's positional arguments, and `after` its result and those."""
        method = getattr(owner, name, None)
        if method is None:
            return self._fail(f"{owner!r} has no {name}")

        @functools.wraps(method)
        def wrapped(*args: Any, **kwargs: Any) -> Any:
            arguments = args or tuple(kwargs.values())
            self._call(before, *arguments)
            result = method(*args, **kwargs)
            self._call(after, result, *arguments)
            return result

        setattr(owner, name, wrapped)

    def _call(self, hook: Callable[..., None] | None, *arguments: Any) -> None:
        try:
            if hook is not None and not self._failed:
                hook(*arguments)
        except Exception as error:
            self._fail(repr(error))

    def _fail(self, why: str) -> None:
        if not self._failed:
            _library.warn(f"vLLM's requests and steps are no longer declared: {why}")
        self._failed = True
        self._end_step()

    # On the object, because platforms such as vllm-ascend override these methods.
    def follow_scheduler(self, _: None, scheduler: Any, *rest: Any) -> None:
        self._has_scheduler = True

        def arrive(request: Any) -> None:
            if request.request_id not in scheduler.requests:  # Else it is more input for one.
                self._begin_request(request)

        self.wrap(scheduler, "add_request", arrive)
        self.wrap(scheduler, "schedule", lambda *_: self._end_step(), self._begin_batch)
        self.wrap(scheduler, "update_from_output", self._await_tokens, self._end_batch)
        self.wrap(scheduler, "_free_request", self._end_request)

    # A worker in a process of its own declares only the load of its steps.
    def follow_worker(self, _: None, wrapper: Any, *rest: Any) -> None:
        def begin(batch: Any, *rest: Any) -> None:
            if not self._has_scheduler and batch.total_num_scheduled_tokens > 0:
                self._begin_step()
                self._library.aclprofxStepServes(None, batch.total_num_scheduled_tokens)

        def end(output: Any, *rest: Any) -> None:
            # Without an output, the tokens are still to be sampled.
            if not self._has_scheduler and output is not None:
                self._end_step()

        self.wrap(wrapper.worker, "execute_model", begin, end)
        self.wrap(wrapper.worker, "sample_tokens", after=lambda *_: end(True))

    def _begin_request(self, request: Any) -> None:
        waited_ns = max(int((time.time() - request.arrival_time) * 1e9), 0)
        self._library.aclprofxRequestBegin(
            _id(request.request_id),
            encode(f"prompt_tokens={request.num_prompt_tokens} max_tokens={request.max_tokens}"),
            ctypes.c_uint64(waited_ns),
        )

    def _end_request(self, request: Any, *rest: Any) -> None:
        if self._finished is None:
            self._library.aclprofxRequestEnd(_id(request.request_id))
        else:
            self._finished.append(_id(request.request_id))  # Its last tokens come first.

    def _begin_batch(self, batch: Any, *rest: Any) -> None:
        if batch.total_num_scheduled_tokens == 0:
            return
        self._batches_under_way += 1
        self._begin_step()
        for request_id, tokens in batch.num_scheduled_tokens.items():
            self._library.aclprofxStepServes(_id(request_id), int(tokens))

    def _await_tokens(self, *arguments: Any) -> None:
        self._finished = []

    def _end_batch(self, outputs: Any, batch: Any, *rest: Any) -> None:
        for of_client in outputs.values():
            for output in of_client.outputs:
                if count := len(output.new_token_ids):
                    self._library.aclprofxRequestTokens(_id(output.request_id), count)
        finished, self._finished = self._finished, None
        for request_id in finished or ():
            self._library.aclprofxRequestEnd(request_id)
        if batch.total_num_scheduled_tokens > 0:
            self._batches_under_way = max(self._batches_under_way - 1, 0)
        if self._batches_under_way == 0:
            self._end_step()

    def _begin_step(self) -> None:
        self._end_step()
        self._in_step = self._library.aclprofxStepBegin(None) == 0

    def _end_step(self) -> None:
        if self._in_step:
            self._in_step = False
            self._library.aclprofxStepEnd()
