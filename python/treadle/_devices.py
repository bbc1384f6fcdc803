"""Devices, queues and profiles."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

from . import _core
from ._core import Device, Event, Queue, statistics, synchronize

__all__ = ["Device", "Event", "Profile", "Queue", "statistics", "synchronize", "use"]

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


class Profile:
    """Times every kernel that is launched, on any thread, within a `with` block."""

    def __init__(self) -> None:
        self._running: _core.Profile | None = None
        self._rows: list[_core.ProfileRow] = []
        self._table = ""

    def __enter__(self) -> "Profile":
        self._running = _core.Profile()
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self._rows, self._table = self.rows(), self.table()
        finally:
            self._running = None

    def rows(self) -> list[_core.ProfileRow]:
        """One row for each kernel name and device, longest first. Waits for the launches."""
        return self._running.rows() if self._running else self._rows

    def table(self) -> str:
        """The rows as a table of times and bandwidths."""
        return self._running.table() if self._running else self._table
