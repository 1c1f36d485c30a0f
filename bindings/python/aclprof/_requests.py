"""A server's steps and requests. They do nothing while nothing records."""

from . import _native

_MAX_ID_BYTES = 256


def _encode(text: object) -> bytes:
    return str(text).encode(errors="backslashreplace").replace(b"\0", b"\\x00")


class Request:
    """Begins a request, which arrived `waited_ns` ago. Other keywords are its attributes."""

    __slots__ = ("_id", "_open")

    def __init__(self, id: str | int, /, waited_ns: int = 0, **attributes: object) -> None:
        self._id = _encode(id)
        if not 0 < len(self._id) <= _MAX_ID_BYTES:
            raise ValueError(f"a request's id has 1 to {_MAX_ID_BYTES} bytes")
        self._open = True
        text = " ".join(f"{key}={value}" for key, value in attributes.items())
        _native.request_begin(self._id, _encode(text), max(int(waited_ns), 0))

    def tokens(self, count: int = 1) -> None:
        """It has just produced this many tokens."""
        _native.request_tokens(self._id, count)

    def end(self) -> None:
        if self._open:
            self._open = False
            _native.request_end(self._id)

    def __enter__(self) -> "Request":
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()


class step:
    """Declares one step of the program on this thread: `with aclprof.step():`."""

    __slots__ = ("_name",)

    def __init__(self, name: str = "step") -> None:
        self._name = _encode(name)

    def __enter__(self) -> None:
        _native.step_begin(self._name)

    def __exit__(self, *exception: object) -> None:
        _native.pop()


def serves(request: Request | str | int | None, tokens: int) -> None:
    """This thread's step takes in so many tokens of a request. None only declares the load."""
    if isinstance(request, Request):
        _native.step_serves(request._id, tokens)
    else:
        _native.step_serves(b"" if request is None else _encode(request), tokens)
