"""What an array is: one of Treadle's, with a context, a queue, events, and a Buffer that is made on demand."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

import treadle as tr
from treadle import _core
from treadle.compat import pyopencl as cl

from .._events import WaitList
from . import _layout

if TYPE_CHECKING:
    from typing_extensions import Self

_Result = TypeVar("_Result")

#: Gives a Buffer of so many bytes.
Allocator: TypeAlias = Callable[[int], cl.Buffer]

_KEPT_EVENTS = 12


class ArrayHasOffsetError(ValueError):
    """`data` was asked of an array that does not start where its buffer does."""


class _Memory:
    """What an array shares with its views."""

    __slots__ = ("__weakref__", "buffer", "events", "lazy", "queue")

    def __init__(self, buffer: cl.Buffer | None = None) -> None:
        self.buffer = buffer
        self.events: list[cl.Event] = []
        #: Elements that may not be computed yet, and the queue that owes them.
        self.lazy: tr.Array | None = None
        self.queue: cl.CommandQueue | None = None

    def defer(self, lazy: tr.Array, queue: cl.CommandQueue | None) -> None:
        self.lazy, self.queue = lazy, queue
        if queue is not None:
            queue._lazy[self] = None

    def settle(self) -> None:
        """Enqueues lazy elements. If that fails, the queue is rid of them, and their next use tries again."""
        lazy, queue = self.lazy, self.queue
        if lazy is not None and queue is not None:
            queue._lazy.pop(self, None)
            self.events.append(queue._enqueue(lazy.evaluate))
        self.lazy = self.queue = None


def required(queue: cl.CommandQueue | None) -> cl.CommandQueue:
    if queue is None:
        raise ValueError("the array has no queue; pass one as queue=, or attach one with with_queue()")
    return queue


def enqueued(
    queue: cl.CommandQueue | None, work: Callable[[], _Result], wait_for: WaitList = None
) -> tuple[_Result, cl.Event]:
    """Runs `work` with a queue current, and gives its result and its event."""
    results: list[_Result] = []
    event = required(queue)._enqueue(lambda: results.append(work()), wait_for)
    return results[0], event


class ArrayBase:
    """The state and attributes of an Array."""

    context: cl.Context
    queue: cl.CommandQueue | None
    allocator: Allocator | None
    dtype: np.dtype[Any]
    # An array in Fortran order is kept as its transpose. So `_laid_out` counts elements as memory and kernels do, and
    # arithmetic keeps the order without taking a view, which would compute it.
    _laid_out: tr.Array
    _is_fortran: bool
    _memory: _Memory

    def __init__(
        self,
        cq: cl.CommandQueue | cl.Context,
        shape: int | Sequence[int],
        dtype: DTypeLike,
        order: str = "C",
        allocator: Allocator | None = None,
        data: cl.Buffer | None = None,
        offset: int = 0,
        strides: Sequence[int] | None = None,
        events: list[cl.Event] | None = None,
    ) -> None:
        if isinstance(cq, cl.CommandQueue):
            self.context, self.queue = cq.context, cq
        elif isinstance(cq, cl.Context):
            self.context, self.queue = cq, None
        else:
            raise TypeError(f"Array: the first argument is a queue or a context, not {type(cq).__name__}")
        self.allocator, self.dtype = allocator, np.dtype(dtype)
        element, extents = _layout.element_type(self.dtype), _layout.extents(shape)
        steps = _layout.dense_strides(extents, self.dtype.itemsize, order) if strides is None else strides
        size = math.prod(extents)
        if data is None and allocator is not None and size:
            data = allocator(size * self.dtype.itemsize)
        if data is None:
            memory = _layout.bytes_of(tr.empty(extents, element, device=self.context._device))
        elif isinstance(data, cl.Buffer):
            memory = data._bytes
        else:
            raise TypeError(f"Array: its memory must be a Buffer, not {type(data).__name__}")
        self._memory = _Memory(data)
        self._lay_out(_core.placed(memory, element, extents, steps, offset))
        if events is not None:
            self._memory.events = events

    @classmethod
    def _wrap(
        cls,
        context: cl.Context,
        queue: cl.CommandQueue | None,
        laid_out: tr.Array,
        *,
        dtype: np.dtype[Any] | None = None,
        allocator: Allocator | None = None,
        is_fortran: bool = False,
        event: cl.Event | None = None,
    ) -> Self:
        """An array of new elements. Without the event that made them, they count as not yet computed."""
        array = object.__new__(cls)
        array.context, array.queue, array.allocator = context, queue, allocator
        array.dtype = laid_out.dtype if dtype is None else dtype
        array._laid_out, array._is_fortran = laid_out, is_fortran
        array._memory = _Memory()
        if event is None:
            array._memory.defer(laid_out, queue)
        else:
            array._memory.events.append(event)
        return array

    def _derive(
        self,
        laid_out: tr.Array,
        queue: cl.CommandQueue | None = None,
        *,
        is_fortran: bool = False,
        event: cl.Event | None = None,
    ) -> Self:
        """A new array that was made from this one, and has its class and allocator."""
        return self._wrap(
            self.context,
            queue or self.queue,
            laid_out,
            dtype=self.dtype if laid_out.dtype == self._laid_out.dtype else None,
            allocator=self.allocator,
            is_fortran=is_fortran,
            event=event,
        )

    def _mapped(self, function: Callable[[tr.Array], tr.Array], queue: cl.CommandQueue | None = None) -> Self:
        """A lazy elementwise function of this array."""
        return self._derive(function(self._laid_out), queue, is_fortran=self._is_fortran)

    def _compute(
        self,
        work: Callable[[], tr.Array],
        queue: cl.CommandQueue | None = None,
        wait_for: WaitList = None,
        *,
        is_fortran: bool = False,
    ) -> Self:
        """`_derive`, of what `work` makes on the queue."""
        laid_out, event = enqueued(queue or self.queue, lambda: work().evaluate(), wait_for)
        return self._derive(laid_out, queue, is_fortran=is_fortran, event=event)

    def _update(
        self, work: Callable[[], object], queue: cl.CommandQueue | None = None, wait_for: WaitList = None
    ) -> cl.Event:
        """Runs work that writes this array."""
        event = enqueued(queue or self.queue, work, wait_for)[1]
        self.add_event(event)
        return event

    def _lay_out(self, view: tr.Array) -> None:
        flags = _layout.Flags.of(view) if view.ndim > 1 else None
        self._is_fortran = flags is not None and flags.f_contiguous and not flags.c_contiguous
        self._laid_out = view.transpose() if self._is_fortran else view

    def _alias(self) -> Self:
        alias = object.__new__(type(self))
        alias.__dict__.update(self.__dict__)
        return alias

    def _viewed(self, view: tr.Array) -> Self:
        alias = self._alias()
        alias._lay_out(view)
        return alias

    @property
    def _array(self) -> tr.Array:
        """The same elements, as Treadle's array."""
        return self._stored if self._is_fortran else self._laid_out

    def __treadle_array__(self) -> tr.Array:
        """Lets `treadle.asarray` share the elements."""
        return self._array

    @property
    def _stored(self) -> tr.Array:
        self._memory.settle()
        return self._laid_out.transpose() if self._is_fortran else self._laid_out

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each axis."""
        return self._laid_out.shape[::-1] if self._is_fortran else self._laid_out.shape

    @property
    def strides(self) -> tuple[int, ...]:
        """The step along each axis, in bytes."""
        if self._memory.lazy is not None:
            return _layout.dense_strides(self.shape, self.dtype.itemsize, "F" if self._is_fortran else "C")
        return self._laid_out.strides[::-1] if self._is_fortran else self._laid_out.strides

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self._laid_out.ndim

    @property
    def size(self) -> int:
        """The number of elements."""
        return self._laid_out.size

    @property
    def nbytes(self) -> int:
        """The size of the elements together."""
        return self.size * self.dtype.itemsize

    @property
    def flags(self) -> _layout.Flags:
        """Whether the elements are dense: `c_contiguous`, `f_contiguous`, and `forc` for either."""
        return _layout.Flags.of(self)

    @property
    def base_data(self) -> cl.Buffer | None:
        """The Buffer that holds the elements, from `offset` on. An array without elements has none."""
        if self._memory.buffer is None and self.size:
            self._memory.buffer = cl.Buffer._wrap(self.context, _core.whole_storage(self._stored))
        return self._memory.buffer

    @property
    def offset(self) -> int:
        """How many bytes of `base_data` come before the first element."""
        if self._memory.lazy is not None or not self.size:
            return 0
        buffer = self._memory.buffer
        return _core.storage_offset(self._laid_out) - (0 if buffer is None else _core.storage_offset(buffer._bytes))

    @property
    def data(self) -> cl.Buffer | None:
        """`base_data`, for an array that starts where that does."""
        if self.offset:
            raise ArrayHasOffsetError(
                f"data: the array starts {self.offset} bytes into its buffer; use base_data and offset, or a copy()"
            )
        return self.base_data

    @property
    def events(self) -> list[cl.Event]:
        """The events of the latest work on this array and its views."""
        self._memory.settle()
        return self._memory.events

    def add_event(self, evt: cl.Event) -> None:
        """Adds to `events`, and forgets the oldest of many. Treadle itself orders the work on an array."""
        self._memory.events.append(evt)
        del self._memory.events[:-_KEPT_EVENTS]

    def finish(self) -> None:
        """Computes the elements, and waits for `events`."""
        for event in self.events:
            event.wait()
        self._memory.events.clear()

    def with_queue(self, queue: cl.CommandQueue | None) -> Self:
        """The same elements, with another queue or none."""
        if queue is not None and queue.context != self.context:
            raise ValueError("with_queue: the queue belongs to another context than the array")
        alias = self._alias()
        alias.queue = queue
        return alias
