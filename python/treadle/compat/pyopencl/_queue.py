"""Command queues."""

import functools
import time
import weakref
from collections.abc import Callable, Sequence
from typing import Protocol

import treadle as tr
from treadle import _core

from ._constants import command_queue_info, command_queue_properties, command_type, queue_properties, status_code
from ._context import Context
from ._devices import Device
from ._errors import DEVICE_FAILURES, LogicError, require_instance, translated
from ._events import Event, WaitList
from ._info import HasInfo

__all__ = ["CommandQueue", "enqueue_barrier", "enqueue_marker"]

_PROFILING = command_queue_properties.PROFILING_ENABLE
_OUT_OF_ORDER = command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE


@functools.cache
def _epoch(device: tr.Device) -> tuple[tr.Event, int]:
    """One moment on a device and on the host's monotonic clock, from which the times of all its queues count."""
    mark = tr.Queue(device).record()
    mark.wait()
    return mark, time.monotonic_ns()


class _Lazy(Protocol):
    def settle(self) -> None: ...


class CommandQueue(HasInfo):
    """Runs commands in order, also if it may do otherwise. A `with` block finishes it at its end."""

    _questions = command_queue_info

    def __init__(
        self, context: Context, device: Device | None = None, properties: int | Sequence[int] | None = 0
    ) -> None:
        require_instance(context, Context, "CommandQueue")
        self.context = context
        self.device = context.devices[0]
        if device not in (None, self.device):
            what = f"a context works on its first device, {self.device.name}; make a Context([device]) for {device!r}"
            raise LogicError(what, status_code.INVALID_DEVICE, "CommandQueue")
        if isinstance(properties, Sequence) and len(properties) == 2 and properties[0] == queue_properties.PROPERTIES:
            properties = properties[1]
        properties = properties or 0
        if not isinstance(properties, int) or properties & ~(_PROFILING | _OUT_OF_ORDER):
            what = f"the properties are PROFILING_ENABLE and OUT_OF_ORDER_EXEC_MODE_ENABLE, not {properties!r}"
            raise LogicError(what, status_code.INVALID_VALUE, "CommandQueue")
        self.properties = properties
        self._queue = tr.Queue(context._device)
        #: The results that are still alive and may not be computed yet, oldest first.
        self._lazy: weakref.WeakKeyDictionary[_Lazy, None] = weakref.WeakKeyDictionary()
        self._is_profiling = bool(properties & _PROFILING)
        if self._is_profiling:
            _epoch(context._device)

    def finish(self) -> None:
        """Blocks until all commands and lazy arrays so far are done, and raises any error that the device found."""
        self.flush()
        try:
            self._queue.synchronize()
        except DEVICE_FAILURES as error:
            raise translated(error, "clFinish") from None

    def flush(self) -> None:
        """Starts computing the lazy arrays that are still alive. Commands go to the device as they are enqueued."""
        for reference in self._lazy.keyrefs():
            if (result := reference()) is not None:
                result.settle()

    def __enter__(self) -> "CommandQueue":
        return self

    def __exit__(self, *exception: object) -> None:
        self.finish()

    def _enqueue(
        self, work: Callable[[], object], wait_for: WaitList = None, command: int = command_type.NDRANGE_KERNEL
    ) -> Event:
        """Calls `work` with this queue current."""
        for event in wait_for or ():
            require_instance(event, Event, "wait_for")
            event._hold_back(self)
        scope = _core.begin_use(self._queue)
        try:
            if not self._is_profiling:
                work()
                return Event(self, command)
            start = self._queue.record()
            work()
            return Event(self, command, start, self._queue.record())
        except DEVICE_FAILURES as error:
            raise translated(error, command_type.to_string(command)) from None
        finally:
            _core.end_use(scope)

    def _nanoseconds_at(self, mark: tr.Event) -> int:
        epoch, nanoseconds = _epoch(self.context._device)
        return nanoseconds + round(1e9 * mark.seconds_since(epoch))

    def _get_cl_version(self) -> tuple[int, int]:
        return (1, 2)


def enqueue_marker(queue: CommandQueue, wait_for: WaitList = None) -> Event:
    """An event that is complete once `wait_for` and the queue's commands so far are."""
    return _enqueue_mark(queue, wait_for, command_type.MARKER)


def enqueue_barrier(queue: CommandQueue, wait_for: WaitList = None) -> Event:
    """The same as a marker, since queues are in order."""
    return _enqueue_mark(queue, wait_for, command_type.BARRIER)


def _enqueue_mark(queue: CommandQueue, wait_for: WaitList, command: int) -> Event:
    require_instance(queue, CommandQueue, "enqueue_marker")
    queue.flush()
    event = queue._enqueue(lambda: None, wait_for, command)
    event._mark()
    return event
