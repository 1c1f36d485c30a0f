"""The program's own ranges. They do nothing while nothing records."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from . import _native

Function = TypeVar("Function", bound=Callable[..., Any])


class async_range:
    """A range that need not nest in others, so its block can `await` or `yield`."""

    __slots__ = ("_message", "_started")

    def __init__(self, message: str) -> None:
        self._message = _native.Range(message).message
        self._started: _native.AsyncRange | None = None

    def __enter__(self) -> None:
        if self._started is not None:
            raise RuntimeError("this async_range is open: make a new one for each block")
        self._started = _native.AsyncRange(self._message)

    def __exit__(self, *exception: object) -> None:
        started, self._started = self._started, None
        if started is not None:
            started.end()

    def __call__(self, function: Function) -> Function:
        return range(self._message)(function)


class range(_native.Range):
    """A range on this thread: `with aclprof.range("decode"):`, or `@aclprof.range()`.

    As a decorator without a message, it takes the function's name.
    """

    __slots__ = ()

    def __call__(self, function: Function) -> Function:
        if inspect.isasyncgenfunction(function):
            raise TypeError("use `with aclprof.async_range(...)` inside an asynchronous generator")
        message = self.message or getattr(function, "__qualname__", type(function).__qualname__)
        push, pop = _native.Range(message).__enter__, _native.pop

        def call(*args: Any, **kwargs: Any) -> Any:
            push()  # Cheaper than a `with`.
            try:
                return function(*args, **kwargs)
            finally:
                pop()

        def generate(*args: Any, **kwargs: Any) -> Any:
            with async_range(message):
                return (yield from function(*args, **kwargs))

        async def wait(*args: Any, **kwargs: Any) -> Any:
            with async_range(message):
                return await function(*args, **kwargs)

        wrapper: Callable[..., Any] = call
        if inspect.iscoroutinefunction(function):
            wrapper = wait
        elif inspect.isgeneratorfunction(function):
            wrapper = generate
        return cast(Function, functools.wraps(function)(wrapper))
