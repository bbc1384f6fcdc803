"""Copies and fills. Those that involve the host are done with its memory when they return, blocking or not."""

import operator
import warnings
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import treadle as tr
from treadle import _core

from ._buffer import Buffer, host_bytes
from ._constants import command_type, status_code
from ._errors import LogicError, require_instance
from ._events import Event, WaitList
from ._queue import CommandQueue

__all__ = ["enqueue_copy", "enqueue_fill", "enqueue_fill_buffer", "enqueue_migrate_mem_objects"]

_Numbers: TypeAlias = Sequence[int]
_COPY = "enqueue_copy"


def require_usable(queue: CommandQueue, buffer: Buffer, routine: str) -> None:
    require_instance(queue, CommandQueue, routine)
    require_instance(buffer, Buffer, routine)
    if buffer.context is not queue.context and buffer.context._device != queue.context._device:
        what = f"the buffer is on {buffer.context._device} and the queue on {queue.context._device}"
        raise LogicError(what, status_code.INVALID_CONTEXT, routine)


def enqueue_copy(queue: CommandQueue, dest: Any, src: Any, **kwargs: Any) -> Event:
    """Copies between two Buffers, or between a Buffer and contiguous memory on the host. All numbers count bytes.

    Every form takes `wait_for`, and those with the host `is_blocking`.

    - Host to Buffer: `dst_offset`. Buffer to host: `src_offset`. The size is that of the host's memory.
    - Buffer to Buffer: `src_offset`, `dst_offset` and `byte_count`, by default the size of the smaller.
    - A box, with the host: `buffer_origin`, `host_origin`, `region`, `buffer_pitches` and `host_pitches`.
    - A box, between Buffers: `src_origin`, `dst_origin`, `region`, `src_pitches` and `dst_pitches`.
    """
    if isinstance(dest, Buffer):
        require_usable(queue, dest, _COPY)
        if isinstance(src, Buffer):
            require_usable(queue, src, _COPY)
            _rename(kwargs, "dest_offset", "dst_offset")
            return (_copy_box if "src_origin" in kwargs else _copy_buffer)(queue, dest, src, **kwargs)
        _rename(kwargs, "device_offset", "dst_offset")
        write = _write_box if "buffer_origin" in kwargs else _write_buffer
        return write(queue, dest, host_bytes(src, _COPY), **kwargs)
    if not isinstance(src, Buffer):
        raise TypeError(f"enqueue_copy: one side must be a Buffer, not {type(dest).__name__} and {type(src).__name__}")
    require_usable(queue, src, _COPY)
    _rename(kwargs, "device_offset", "src_offset")
    read = _read_box if "buffer_origin" in kwargs else _read_buffer
    return read(queue, host_bytes(dest, _COPY, is_written=True), src, **kwargs)


def _rename(options: dict[str, Any], old: str, new: str) -> None:
    if (value := options.pop(old, None)) is None:
        return
    if new in options:
        raise TypeError(f"enqueue_copy: {old} is an old name for {new}; give only that")
    warnings.warn(f"enqueue_copy: {old} is an old name for {new}", DeprecationWarning, stacklevel=3)
    options[new] = value


def _write_buffer(
    queue: CommandQueue,
    dest: Buffer,
    host: NDArray[np.uint8],
    dst_offset: int = 0,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    to = dest._range(dst_offset, host.size, _COPY)
    return _ended(queue._enqueue(lambda: _core.write_bytes(to, host), wait_for, command_type.WRITE_BUFFER), is_blocking)


def _read_buffer(
    queue: CommandQueue,
    host: NDArray[np.uint8],
    src: Buffer,
    src_offset: int = 0,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    source = src._range(src_offset, host.size, _COPY)
    return queue._enqueue(lambda: _core.download(source, host), wait_for, command_type.READ_BUFFER)


def _copy_buffer(
    queue: CommandQueue,
    dest: Buffer,
    src: Buffer,
    byte_count: int = -1,
    src_offset: int = 0,
    dst_offset: int = 0,
    wait_for: WaitList = None,
) -> Event:
    size = min(dest.size, src.size) if byte_count < 0 else byte_count
    to, source = dest._range(dst_offset, size, _COPY), src._range(src_offset, size, _COPY)
    return queue._enqueue(lambda: _core.assign(to, source), wait_for, command_type.COPY_BUFFER)


def _ended(event: Event, is_blocking: bool) -> Event:
    if is_blocking:
        event.wait()
    return event


class _Box:
    """Slices of rows of bytes. OpenCL gives its numbers for bytes first, and may leave out the last ones."""

    def __init__(self, origin: _Numbers, region: _Numbers, pitches: _Numbers | None, size: int) -> None:
        (x, y, z), (width, height, depth) = _padded(origin, 3, 0), _padded(region, 3, 1)
        row, layer = _padded(() if pitches is None else pitches, 2, 0)
        row = row or width
        layer = layer or row * height
        self.start = z * layer + y * row + x
        self.shape = (depth, height, width)
        self.strides = (layer, row, 1)
        end = self.start + (depth - 1) * layer + (height - 1) * row + width
        if 0 in self.shape or row < width or layer < row * height or end > size:
            what = f"a region of {region} at {origin} with pitches {(row, layer)} does not fit them or {size} bytes"
            raise LogicError(what, status_code.INVALID_VALUE, _COPY)

    def on_device(self, buffer: Buffer) -> tr.Array:
        return _core.placed(buffer._bytes, np.uint8, self.shape, self.strides, self.start)

    def on_host(self, host: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return np.ndarray(self.shape, np.uint8, host, self.start, self.strides)


def _padded(numbers: _Numbers, count: int, filler: int) -> list[int]:
    given = [operator.index(number) for number in numbers]
    if len(given) > count or any(number < 0 for number in given):
        raise LogicError(f"{numbers} must be up to {count} numbers, none negative", status_code.INVALID_VALUE, _COPY)
    return given + [filler] * (count - len(given))


def _write_box(
    queue: CommandQueue,
    dest: Buffer,
    host: NDArray[np.uint8],
    buffer_origin: _Numbers,
    host_origin: _Numbers,
    region: _Numbers,
    buffer_pitches: _Numbers | None = None,
    host_pitches: _Numbers | None = None,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    to = _Box(buffer_origin, region, buffer_pitches, dest.size).on_device(dest)
    source = _Box(host_origin, region, host_pitches, host.size).on_host(host)
    return _ended(
        queue._enqueue(lambda: _core.assign(to, source), wait_for, command_type.WRITE_BUFFER_RECT), is_blocking
    )


def _read_box(
    queue: CommandQueue,
    host: NDArray[np.uint8],
    src: Buffer,
    buffer_origin: _Numbers,
    host_origin: _Numbers,
    region: _Numbers,
    buffer_pitches: _Numbers | None = None,
    host_pitches: _Numbers | None = None,
    wait_for: WaitList = None,
    is_blocking: bool = True,
) -> Event:
    to = _Box(host_origin, region, host_pitches, host.size).on_host(host)
    source = _Box(buffer_origin, region, buffer_pitches, src.size).on_device(src)
    return queue._enqueue(lambda: np.copyto(to, np.asarray(source)), wait_for, command_type.READ_BUFFER_RECT)


def _copy_box(
    queue: CommandQueue,
    dest: Buffer,
    src: Buffer,
    src_origin: _Numbers,
    dst_origin: _Numbers,
    region: _Numbers,
    src_pitches: _Numbers | None = None,
    dst_pitches: _Numbers | None = None,
    wait_for: WaitList = None,
) -> Event:
    to = _Box(dst_origin, region, dst_pitches, dest.size).on_device(dest)
    source = _Box(src_origin, region, src_pitches, src.size).on_device(src)
    return queue._enqueue(lambda: _core.assign(to, source), wait_for, command_type.COPY_BUFFER_RECT)


def enqueue_fill_buffer(
    queue: CommandQueue, mem: Buffer, pattern: Any, offset: int, size: int, wait_for: WaitList = None
) -> Event:
    """Repeats the bytes of `pattern`, such as a NumPy scalar, over `size` bytes from `offset`."""
    routine = "enqueue_fill_buffer"
    require_usable(queue, mem, routine)
    unit = host_bytes(pattern, routine)
    if unit.size not in (1, 2, 4, 8, 16, 32, 64, 128) or offset % unit.size or size % unit.size:
        what = f"the pattern has {unit.size} bytes; that must be a power of two to 128, and divide the offset and size"
        raise LogicError(what, status_code.INVALID_VALUE, routine)
    dtype = np.dtype(f"u{unit.size}") if unit.size <= 8 else tr.vector(np.uint64, unit.size // 8)
    to, value = mem._range(offset, size, routine).view(dtype), unit.view(dtype)[0]
    return queue._enqueue(lambda: _core.assign(to, value), wait_for, command_type.FILL_BUFFER)


def enqueue_fill(
    queue: CommandQueue, dest: Buffer, pattern: Any, size: int, *, offset: int = 0, wait_for: WaitList = None
) -> Event:
    """Another spelling of `enqueue_fill_buffer`."""
    return enqueue_fill_buffer(queue, dest, pattern, offset, size, wait_for)


def enqueue_migrate_mem_objects(
    queue: CommandQueue, mem_objects: Sequence[Buffer], flags: int = 0, wait_for: WaitList = None
) -> Event:
    """Moves nothing, since a buffer is always on its context's device."""
    require_instance(queue, CommandQueue, "enqueue_migrate_mem_objects")
    for buffer in mem_objects:
        require_usable(queue, buffer, "enqueue_migrate_mem_objects")
    return queue._enqueue(lambda: None, wait_for, command_type.MIGRATE_MEM_OBJECTS)
