"""Events."""

import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import treadle as tr

from ._constants import command_execution_status, command_type, event_info, profiling_info, status_code
from ._context import Context
from ._errors import DEVICE_FAILURES, Error, LogicError, RuntimeError, require_instance, translated
from ._info import HasInfo, answer

if TYPE_CHECKING:
    from ._queue import CommandQueue

__all__ = ["Event", "NannyEvent", "UserEvent", "WaitList", "wait_for_events"]

WaitList: TypeAlias = Iterable["Event"] | None


class Times(NamedTuple):
    """In nanoseconds. The first three are when the device reached a command, and the others when it had done it."""

    queued: int
    submit: int
    start: int
    end: int
    complete: int


class Event(HasInfo):
    """The end of a command.

    Unless its queue profiles, it leaves no mark in the queue until it is asked about, and then stands for all that the
    queue has been given so far.
    """

    __slots__ = ("__weakref__", "_end", "_start", "command_queue", "command_type")
    _questions = event_info

    def __init__(
        self, queue: "CommandQueue", command: int, start: tr.Event | None = None, end: tr.Event | None = None
    ) -> None:
        self.command_queue = queue
        self.command_type = command
        self._start = start
        self._end = end

    @property
    def context(self) -> Context:
        """That of its queue."""
        return self.command_queue.context

    @property
    def command_execution_status(self) -> int:
        """COMPLETE, or else SUBMITTED."""
        return command_execution_status.COMPLETE if self._mark().is_done() else command_execution_status.SUBMITTED

    @property
    def profile(self) -> Times:
        """The command's `start` and `end` on the device, in nanoseconds. This waits for it."""
        if self._start is None:
            what = "make the queue with properties=command_queue_properties.PROFILING_ENABLE"
            raise RuntimeError(what, status_code.PROFILING_INFO_NOT_AVAILABLE, "clGetEventProfilingInfo")
        start = self.command_queue._nanoseconds_at(self._start)
        # A device's clock may lose precision over long spans, so the duration is measured by itself.
        end = start + round(1e9 * self._mark().seconds_since(self._start))
        return Times(start, start, start, end, end)

    def get_profiling_info(self, param: int) -> int:
        """The part of `profile` that a `profiling_info` names."""
        return int(answer(self.profile, profiling_info, param))

    def wait(self) -> None:
        """Blocks until the command is done, and the lazy arrays of its queue are, which may have come before it."""
        if self._end is None or self.command_queue._lazy:
            self.command_queue.finish()
        else:
            self._wait_for_end()

    def set_callback(self, type: int, cb: Callable[[int], object]) -> None:
        """Calls `cb(status)` on another thread once the command is done, which is also after any earlier status."""

        def notify() -> None:
            try:
                self._wait_for_end()
            except Error as error:
                cb(error.code)
            else:
                cb(type)

        if not isinstance(self, UserEvent):
            self._mark()
        threading.Thread(target=notify, daemon=isinstance(self, UserEvent)).start()

    def _mark(self) -> tr.Event:
        if self._end is None:
            self._end = self.command_queue._queue.record()
        return self._end

    def _wait_for_end(self) -> None:
        try:
            self._mark().wait()
        except DEVICE_FAILURES as error:
            raise translated(error, "clWaitForEvents") from None

    def _hold_back(self, queue: "CommandQueue") -> None:
        """Makes later work on a queue wait for this."""
        if queue is not self.command_queue:
            queue._queue.wait(self._mark())


#: A transfer is done with the host's memory when it returns, so there is nothing to keep alive.
NannyEvent = Event


class UserEvent(Event):
    """An event that the program completes. Threads may wait for it, and commands may once it is complete."""

    def __init__(self, context: Context) -> None:
        require_instance(context, Context, "UserEvent")
        super().__init__(None, command_type.USER)  # type: ignore[arg-type]
        self._context = context
        self._status = command_execution_status.SUBMITTED
        self._is_set = threading.Event()

    @property
    def context(self) -> Context:
        """The one that it was made with."""
        return self._context

    @property
    def command_execution_status(self) -> int:
        """What `set_status` was given, or else SUBMITTED."""
        return self._status

    def set_status(self, status: int) -> None:
        """Ends the event, with COMPLETE or a negative code of failure."""
        if status > command_execution_status.COMPLETE:
            raise LogicError("the status must be COMPLETE or negative", status_code.INVALID_VALUE, "set_status")
        if self._is_set.is_set():
            raise LogicError("the status is already set", status_code.INVALID_OPERATION, "set_status")
        self._status = status
        self._is_set.set()

    def wait(self) -> None:
        """Blocks until another thread sets the status."""
        self._is_set.wait()
        if self._status < 0:
            what = f"a UserEvent has the status {self._status}"
            raise RuntimeError(what, status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "clWaitForEvents")

    _wait_for_end = wait

    def _hold_back(self, queue: "CommandQueue") -> None:
        if not self._is_set.is_set():
            what = "commands that wait for an unfinished UserEvent are not covered; call its wait() before enqueuing"
            raise LogicError(what, status_code.INVALID_EVENT_WAIT_LIST, "enqueue")
        self.wait()


def wait_for_events(events: Iterable[Event]) -> None:
    """Blocks until all are done."""
    for event in events:
        require_instance(event, Event, "wait_for_events")
        event.wait()
