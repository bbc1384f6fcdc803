"""New arrays, and new views."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

import treadle as tr
from treadle import _core
from treadle.compat import pyopencl as cl

from . import _layout
from ._array import SAME_QUEUE, Array
from ._base import Allocator, enqueued

__all__ = ["arange", "as_strided", "empty", "empty_like", "reshape", "to_device", "transpose", "zeros", "zeros_like"]

empty = Array


def to_device(
    queue: cl.CommandQueue,
    ary: NDArray[Any],
    allocator: Allocator | None = None,
    async_: bool | None = False,
    array_queue: cl.CommandQueue | None = SAME_QUEUE,
) -> Array:
    """A copy of a host array, in the same order. It has `array_queue`, which by default is the queue that copies it."""
    host = np.asarray(ary)
    is_fortran = host.flags.f_contiguous and not host.flags.c_contiguous
    if allocator is None:
        elements = (host.T if is_fortran else host).view(_layout.element_type(host.dtype))
        laid_out, event = enqueued(queue, lambda: tr.asarray(elements, order="C", device=queue.context._device))
        result = Array._wrap(queue.context, queue, laid_out, dtype=host.dtype, is_fortran=is_fortran, event=event)
    else:
        result = Array(queue, host.shape, host.dtype, "F" if is_fortran else "C", allocator)
        result.set(host)
    return result if array_queue is SAME_QUEUE else result.with_queue(array_queue)


def _zeroed(array: Array) -> Array:
    array._update(lambda: _core.zero_bytes(_layout.bytes_of(array._laid_out)))
    return array


def zeros(
    queue: cl.CommandQueue,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    order: str = "C",
    allocator: Allocator | None = None,
) -> Array:
    """An array whose bytes are all zero."""
    return _zeroed(Array(queue, shape, dtype, order, allocator))


def empty_like(ary: Array, queue: cl.CommandQueue | None = SAME_QUEUE, allocator: Allocator | None = None) -> Array:
    """An uninitialised array of the same shape, dtype and order."""
    order = "F" if ary._is_fortran else "C"
    result = type(ary)(ary.context, ary.shape, ary.dtype, order=order, allocator=allocator or ary.allocator)
    result.queue = ary.queue if queue is SAME_QUEUE else queue
    return result


def zeros_like(ary: Array) -> Array:
    """Zeros of the same shape, dtype and order."""
    return _zeroed(empty_like(ary))


def _arange_arguments(positional: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
    given = {}
    if positional and isinstance(positional[-1], np.dtype):
        positional, given = positional[:-1], {"dtype": positional[-1]}
    if len(positional) > 3:
        raise TypeError(f"arange: it takes a start, a stop and a step, not {len(positional)} numbers")
    given.update(zip(("stop",) if len(positional) == 1 else ("start", "stop", "step"), positional, strict=False))
    for name in named:
        if name in given or name not in ("start", "stop", "step", "dtype", "allocator"):
            raise TypeError(f"arange: the argument {name!r} is unknown, or is given twice")
    given.update((name, value) for name, value in named.items() if value is not None)
    if "stop" not in given or "dtype" not in given:
        raise TypeError("arange: it needs a stop and a dtype")
    return {"start": 0, "step": 1, "allocator": None, **given}


def arange(queue: cl.CommandQueue, *args: Any, **kwargs: Any) -> Array:
    """`arange(queue, [start,] stop[, step], dtype=, allocator=)`: the values `start + i * step` that precede `stop`."""
    given = _arange_arguments(args, kwargs)
    dtype = np.dtype(given["dtype"])
    convert = int if dtype.kind in "iu" else dtype.type
    start, stop, step = (convert(given[name]) for name in ("start", "stop", "step"))
    if step == 0:
        raise ValueError(f"arange: the step {given['step']} is 0 as {dtype}")
    size = -((start - stop) // step) if dtype.kind in "iu" else math.ceil(((stop - start) / step).real)
    result = Array(queue, _layout.extents(max(size, 0)), dtype, allocator=given["allocator"])

    def work() -> None:
        positions = tr.arange(result.size, device=queue.context._device).astype(dtype)
        # Unsigned integers count down by wrapping.
        result._laid_out[...] = dtype.type(start) + positions * np.asarray(step).astype(dtype)[()]

    result._update(work)
    return result


def as_strided(ary: Array, shape: Sequence[int] | None = None, strides: Sequence[int] | None = None) -> Array:
    """A view with any shape and byte strides that stay within the array's buffer."""
    view = Array(
        ary.context,
        ary.shape if shape is None else shape,
        ary.dtype,
        allocator=ary.allocator,
        data=ary.base_data,
        offset=ary.offset,
        strides=ary.strides if strides is None else strides,
    )
    return view.with_queue(ary.queue)


def transpose(a: Array, axes: Sequence[int] | None = None) -> Array:
    """`a.transpose(axes)`."""
    return a.transpose(axes)


def reshape(a: Array, shape: int | Sequence[int]) -> Array:
    """`a.reshape(shape)`."""
    return a.reshape(shape)
