"""Mappings of buffers, which are copies on the host that go back when they are released."""

import math
import operator
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from treadle import _core

from ._buffer import Buffer, host_bytes
from ._constants import command_type, map_flags, status_code
from ._errors import LogicError
from ._events import Event, WaitList
from ._queue import CommandQueue
from ._transfers import require_usable

__all__ = ["MemoryMap", "enqueue_map_buffer"]


class MemoryMap:
    """The `base` of a mapped array. It is released by `release`, at the end of a `with` block, or with its arrays."""

    def __init__(self, queue: CommandQueue, buffer: Buffer, flags: int, offset: int, size: int) -> None:
        self._is_mapped = False
        self._queue = queue
        self._flags = flags
        #: What a mapping that may be written held at first.
        self._original: NDArray[np.uint8] | None = None
        self._on_device = buffer._range(offset, size, "enqueue_map_buffer")
        own = None if buffer.hostbuf is None else host_bytes(buffer.hostbuf, "enqueue_map_buffer")
        self._on_host = (
            own[offset : offset + size] if own is not None and own.flags.writeable else np.empty(size, np.uint8)
        )
        self.__array_interface__: dict[str, Any] = {}

    def release(self, queue: CommandQueue | None = None, wait_for: WaitList = None) -> Event:
        """Ends the mapping. If it was for writing and the array has changed, the buffer gets what that holds now."""
        if not self._is_mapped:
            raise LogicError("the mapping has already been released", status_code.INVALID_VALUE, "MemoryMap.release")
        event = (queue or self._queue)._enqueue(self._write_back, wait_for, command_type.UNMAP_MEM_OBJECT)
        self._is_mapped, self._original = False, None
        return event

    def __enter__(self) -> "MemoryMap":
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def __del__(self, is_finalizing: Any = sys.is_finalizing) -> None:
        if self._is_mapped and not is_finalizing():
            self.release()

    def _read(self) -> None:
        if self._flags != map_flags.WRITE_INVALIDATE_REGION:
            _core.download(self._on_device, self._on_host)
            if self._flags != map_flags.READ:
                self._original = self._on_host.copy()
        self._is_mapped = True

    def _write_back(self) -> None:
        # Programs leave `map_to_host()` to the collector, which must not undo what kernels have written since.
        is_unchanged = self._original is not None and np.array_equal(self._on_host, self._original)
        if self._flags != map_flags.READ and not is_unchanged:
            _core.write_bytes(self._on_device, self._on_host)

    def _as_array(self, shape: Sequence[int], dtype: np.dtype[Any], order: Any, strides: Any) -> NDArray[Any]:
        """Only through the array interface does NumPy take an object like this for an array's base."""
        view: NDArray[Any] = np.ndarray(shape, dtype, self._on_host, strides=strides, order=order)
        self.__array_interface__ = view.__array_interface__ | ({"descr": dtype} if dtype.names else {})
        return np.asarray(self)


def enqueue_map_buffer(
    queue: CommandQueue,
    buf: Buffer,
    flags: int,
    offset: int,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: str = "C",
    strides: Sequence[int] | None = None,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> tuple[NDArray[Any], Event]:
    """An array of the buffer's bytes from `offset` on, whose `base` is a MemoryMap, and an event. It blocks."""
    require_usable(queue, buf, "enqueue_map_buffer")
    extents = [operator.index(extent) for extent in (shape if isinstance(shape, Sequence) else [shape])]
    element = np.dtype(dtype)
    if element.hasobject:
        raise TypeError(f"enqueue_map_buffer: a buffer cannot hold {element}")
    size = math.prod(extents) * element.itemsize
    if strides is not None and size > 0:
        size = element.itemsize + sum((extent - 1) * step for extent, step in zip(extents, strides, strict=True))
    mapping = MemoryMap(queue, buf, flags, offset, size)
    array = mapping._as_array(extents, element, order, strides)
    return array, queue._enqueue(mapping._read, wait_for, command_type.MAP_BUFFER)
