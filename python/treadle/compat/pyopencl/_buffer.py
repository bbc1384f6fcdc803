"""Buffers and local memory."""

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

import treadle as tr
from treadle import _core

from ._constants import mem_flags, mem_info, mem_object_type, status_code
from ._context import Context
from ._errors import DEVICE_FAILURES, LogicError, require_instance, translated
from ._info import HasInfo

__all__ = ["Buffer", "LocalMemory", "MemoryObject", "MemoryObjectHolder"]

_FROM_HOST = mem_flags.USE_HOST_PTR | mem_flags.COPY_HOST_PTR


def host_bytes(host: Any, routine: str, *, is_written: bool = False) -> NDArray[np.uint8]:
    """The memory of an object with the buffer protocol, which may be in C's or Fortran's order."""
    if not isinstance(host, np.ndarray):
        try:
            view = memoryview(host)
        except TypeError:
            raise TypeError(f"{routine}: {type(host).__name__} is neither a Buffer nor memory on the host") from None
        host = np.frombuffer(view, np.uint8) if view.c_contiguous else np.asarray(view)
    if not host.flags.forc:
        raise ValueError(f"{routine}: the host's array is not contiguous; use np.ascontiguousarray")
    if is_written and not host.flags.writeable:
        raise ValueError(f"{routine}: the host's memory is read-only")
    flat: NDArray[np.uint8] = np.asarray(host).ravel("K").view(np.uint8)
    return flat


class Buffer(HasInfo):
    """Bytes on a context's device, from Treadle's pool.

    COPY_HOST_PTR and USE_HOST_PTR both copy `hostbuf`. With the second, a mapping of the buffer lies in `hostbuf`.
    """

    _questions = mem_info
    _memory: tr.Array | None
    type = mem_object_type.BUFFER
    flags = mem_flags.READ_WRITE
    hostbuf: Any = None
    #: Of a sub-buffer, the buffer that it is part of, and where.
    associated_memobject: "Buffer | None" = None
    offset = 0

    def __init__(self, context: Context, flags: int, size: int = 0, hostbuf: Any = None) -> None:
        require_instance(context, Context, "Buffer")
        size = operator.index(size)
        if (hostbuf is not None) != bool(flags & _FROM_HOST):
            what = "a hostbuf needs COPY_HOST_PTR or USE_HOST_PTR among the flags, and those need a hostbuf"
            raise LogicError(what, status_code.INVALID_HOST_PTR, "Buffer")
        host = None if hostbuf is None else host_bytes(hostbuf, "Buffer")
        if host is not None:
            size = size or host.size
            if size > host.size:
                raise LogicError(
                    f"the size is {size}, but hostbuf has {host.size}", status_code.INVALID_VALUE, "Buffer"
                )
        limit = context.devices[0].max_mem_alloc_size
        if not 0 < size <= limit:
            raise LogicError(f"the size is {size}; it must be 1 to {limit}", status_code.INVALID_BUFFER_SIZE, "Buffer")
        try:
            if host is None:
                self._memory = _core.empty(size, np.uint8, context._device)
            else:
                self._memory = _core.upload(host[:size], size, np.uint8, context._device)
        except DEVICE_FAILURES as error:
            raise translated(error, "Buffer") from None
        self.context = context
        self.flags = flags
        self.size = size
        if flags & mem_flags.USE_HOST_PTR:
            self.hostbuf = hostbuf

    @classmethod
    def _wrap(cls, context: Context, bytes_array: tr.Array) -> "Buffer":
        """A buffer that shares a dense one-dimensional array of uint8."""
        buffer = cls.__new__(cls)
        buffer._memory = bytes_array
        buffer.context = context
        buffer.size = bytes_array.size
        return buffer

    @property
    def _bytes(self) -> tr.Array:
        if self._memory is None:
            raise LogicError("the buffer has been released", status_code.INVALID_MEM_OBJECT, "Buffer")
        return self._memory

    def _range(self, offset: int, size: int, routine: str) -> tr.Array:
        if offset == 0 and size == self.size:
            return self._bytes
        if offset < 0 or size < 0 or int(offset) + int(size) > self.size:
            what = f"{size} bytes at {offset} do not lie within a buffer of {self.size}"
            raise LogicError(what, status_code.INVALID_VALUE, routine)
        part: tr.Array = self._bytes[offset : operator.index(offset) + operator.index(size)]
        return part

    def release(self) -> None:
        """Gives up the memory, which returns to the pool once no sub-buffer, array or command needs it."""
        if self._memory is None:
            raise LogicError("the buffer has already been released", status_code.INVALID_VALUE, "Buffer.release")
        self._memory = None

    def get_sub_region(self, origin: int, size: int, flags: int = 0) -> "Buffer":
        """A buffer that shares `size` bytes of this one. `origin` need only be aligned for what is stored there."""
        if size == 0:
            raise LogicError("the size is 0", status_code.INVALID_BUFFER_SIZE, "Buffer.get_sub_region")
        part = Buffer._wrap(self.context, self._range(origin, size, "Buffer.get_sub_region"))
        part.flags = flags or self.flags
        part.associated_memobject = self
        part.offset = origin
        if self.hostbuf is not None:
            part.hostbuf = host_bytes(self.hostbuf, "Buffer")[origin : origin + size]
        return part

    def __getitem__(self, where: slice) -> "Buffer":
        require_instance(where, slice, "Buffer[]")
        start, stop, step = where.indices(self.size)
        if step != 1 or stop <= start:
            raise LogicError(f"{where} must be dense and not empty", status_code.INVALID_VALUE, "Buffer[]")
        return self.get_sub_region(start, stop - start)

    def get_host_array(self, shape: int | tuple[int, ...], dtype: DTypeLike, order: Any = "C") -> NDArray[Any]:
        """A view of the `hostbuf` of a buffer that was made with USE_HOST_PTR."""
        if self.hostbuf is None:
            raise LogicError("the buffer lacks USE_HOST_PTR", status_code.INVALID_VALUE, "Buffer.get_host_array")
        return np.ndarray(shape, dtype, host_bytes(self.hostbuf, "Buffer")[: self.size], order=order)


#: Buffers are the only memory objects.
MemoryObject = MemoryObjectHolder = Buffer


class LocalMemory:
    """The argument for a `__local` pointer: `size` bytes for each group."""

    def __init__(self, size: int) -> None:
        self.size = operator.index(size)
        if self.size < 0:
            raise LogicError(f"the size is {size}", status_code.INVALID_ARG_SIZE, "LocalMemory")
