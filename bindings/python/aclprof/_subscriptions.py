"""Operators as they finish."""

from collections import deque
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, cast

from . import _native
from ._library import c_id
from ._profile import Metrics

_WAIT_MS = 100  # How long a signal's handler can be kept waiting.


class Tensor(NamedTuple):
    shape: tuple[int, ...]
    dtype: str
    format: str


class Operator(NamedTuple):
    """One execution of an operator."""

    name: str
    type: str
    core: str
    start_ns: int  # On CLOCK_MONOTONIC_RAW.
    duration_ns: int
    device: int
    model: int | None
    stream: int | None  # A collective has none.
    thread: int  # Of the launch.
    blocks: int
    mix_blocks: int
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    metrics: dict[str, float]


@lru_cache(maxsize=4096)
def _inputs_and_outputs(tensors: tuple[Any, ...]) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...]]:
    return (
        tuple(Tensor(*rest) for is_output, *rest in tensors if not is_output),
        tuple(Tensor(*rest) for is_output, *rest in tensors if is_output),
    )


class Subscription:
    """An iterator that waits for operators, and ends once it is closed and all have been read."""

    def __init__(self, source: _native.Subscription) -> None:
        self._source = source
        self._received: deque[Operator] = deque()

    def close(self) -> None:
        """Ends the subscription, from any thread. What has finished by now can still be read."""
        self._source.close()

    def poll(self) -> list[Operator]:
        """The operators that have arrived, without waiting for more."""
        while self._receive(0):
            pass
        return [self._received.popleft() for _ in range(len(self._received))]

    def __iter__(self) -> "Subscription":
        return self

    def __next__(self) -> Operator:
        while not self._received:
            if not self._receive(_WAIT_MS) and self._source.done():
                raise StopIteration
        return self._received.popleft()

    def __enter__(self) -> "Subscription":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _receive(self, timeout_ms: int) -> bool:
        rows = self._source.read(timeout_ms)
        self._received.extend(
            Operator(*fields, *_inputs_and_outputs(tensors), metrics)
            for fields, tensors, metrics in rows
        )
        return bool(rows)


class _Model(Protocol):
    id: int


def subscribe(
    *, model: int | _Model | None = None, device: int | None = None, metrics: Metrics = Metrics.NONE
) -> Subscription:
    """Subscribes to the operators of a loaded model, or to all that run on a device.

    `model` is an id, or has one as `id`, as a `sim.Model` does.
    """
    if model is not None and device is None:
        id = c_id("model", cast(int, getattr(model, "id", model)))
    elif device is not None and model is None:
        id = c_id("device", device)
    else:
        raise TypeError("give either a model or a device")
    return Subscription(_native.Subscription(model is not None, id, int(Metrics(metrics))))
