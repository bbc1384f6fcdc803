"""Devices, queues and profiles."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from . import _core
from ._core import Capabilities, Device, Event, MemoryUsage, ProfileRow, Queue, Statistics, statistics, synchronize

__all__ = [
    "Capabilities",
    "Device",
    "Event",
    "MemoryUsage",
    "Profile",
    "ProfileRow",
    "Queue",
    "Statistics",
    "borrow_stream",
    "statistics",
    "synchronize",
    "use",
]

DeviceLike: TypeAlias = Device | str | None


@contextmanager
def use(where: Queue | Device | str) -> Iterator[Queue]:
    """Makes a queue, or a device's default queue, current on this thread within a `with` block."""
    queue = where if isinstance(where, Queue) else _core.default_queue(where)
    scope = _core.begin_use(queue)
    try:
        yield queue
    finally:
        _core.end_use(scope)


def borrow_stream(stream: Any, device: DeviceLike = None) -> Queue:
    """A queue whose work goes to another library's CUDA stream.

    It takes a stream of PyTorch or CuPy, any object with `__cuda_stream__`, or an address. The stream must be one of
    `device`, which by default is the current one.
    """
    if hasattr(stream, "__cuda_stream__"):
        address = stream.__cuda_stream__()[1]
    else:
        address = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(address, int) or address < 0:
        raise TypeError(f"borrow_stream: {stream!r} is not a CUDA stream or the address of one")
    return _core.borrow_stream(address, device, stream)


class Profile:
    """Times every kernel that is launched, on any thread, within a `with` block."""

    def __init__(self) -> None:
        self._running: _core.Profile | None = None
        self._rows: list[ProfileRow] = []
        self._table = ""

    def __enter__(self) -> "Profile":
        self._running = _core.Profile()
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self._rows, self._table = self.rows(), self.table()
        finally:
            self._running = None

    def rows(self) -> list[ProfileRow]:
        """One row for each kernel name and device, longest first. Waits for the launches."""
        return self._running.rows() if self._running else self._rows

    def table(self) -> str:
        """The rows as a table of times and bandwidths."""
        return self._running.table() if self._running else self._table
