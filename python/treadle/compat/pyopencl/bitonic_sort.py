"""Sorting in place along an axis."""

import treadle as tr

from . import _snippets
from ._context import Context
from ._events import Event, WaitList
from ._queue import CommandQueue
from .array import Array

__all__ = ["BitonicSort"]


class BitonicSort:
    """Treadle's own sort under PyOpenCL's name. It takes any length, is stable, and puts NaN last."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def __call__(
        self,
        arr: Array,
        idx: Array | None = None,
        queue: CommandQueue | None = None,
        wait_for: WaitList = None,
        axis: int = 0,
    ) -> tuple[Array, Event]:
        """Sorts `arr`, moves the elements of `idx` with its own, and returns `arr` and the event."""
        if idx is not None and idx.shape != arr.shape:
            raise ValueError(f"BitonicSort: idx must have the array's shape {arr.shape}, not {idx.shape}")
        columns = tuple(array._stored for array in (arr, idx) if array is not None)
        queue = _snippets.queue_for("BitonicSort", queue, (arr, idx))
        event = arr._update(lambda: tr.sort_by_key(columns[0], columns, axis, out=columns), queue, wait_for)
        if idx is not None:
            idx.add_event(event)
        return arr, event
