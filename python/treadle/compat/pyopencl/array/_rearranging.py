"""Taking, putting and joining."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import treadle as tr
from treadle.compat import pyopencl as cl

from .._events import WaitList
from ._array import Array
from ._base import Allocator, enqueued

__all__ = ["concatenate", "diff", "hstack", "multi_put", "multi_take", "multi_take_put", "stack", "take"]


def take(
    a: Array, indices: Array, out: Array | None = None, queue: cl.CommandQueue | None = None, wait_for: WaitList = None
) -> Array:
    """`a[indices[i]]`, where indices count the elements as they lie in memory."""
    if out is None:
        return a._compute(lambda: tr.take(a._laid_out, indices._array), queue, wait_for)
    out._update(lambda: tr.take(a._laid_out, indices._array, out=out._array), queue or a.queue, wait_for)
    return out


def _outputs(
    operation: str, arrays: Sequence[Array], out: Sequence[Array] | None, shape: Any, queue: Any
) -> Sequence[Array]:
    if out is None:
        if shape is None:
            raise TypeError(f"{operation}: it needs either out or dest_shape")
        return [type(a)(queue or a.context, shape, a.dtype, allocator=a.allocator) for a in arrays]
    if len(out) != len(arrays):
        raise ValueError(f"{operation}: {len(arrays)} arrays need as many outputs, not {len(out)}")
    for array, output in zip(arrays, out, strict=True):
        if array.dtype != output.dtype:
            raise TypeError(f"{operation}: an array of {array.dtype} needs an output of that type, not {output.dtype}")
    return out


def multi_take(
    arrays: Sequence[Array], indices: Array, out: Sequence[Array] | None = None, queue: cl.CommandQueue | None = None
) -> Sequence[Array]:
    """`take` from each of the arrays."""
    queue = queue or indices.queue
    outputs = _outputs("multi_take", arrays, out, indices.shape, queue)
    for array, output in zip(arrays, outputs, strict=True):
        take(array, indices, output, queue)
    return outputs


def multi_take_put(
    arrays: Sequence[Array],
    dest_indices: Array,
    src_indices: Array,
    dest_shape: int | Sequence[int] | None = None,
    out: Sequence[Array] | None = None,
    queue: cl.CommandQueue | None = None,
    src_offsets: Sequence[int] | None = None,
) -> Sequence[Array]:
    """`out[k][dest_indices[i]] = arrays[k][src_indices[i] + src_offsets[k]]`. New outputs start uninitialised."""
    if not arrays:
        return []
    queue = queue or src_indices.queue
    outputs = _outputs("multi_take_put", arrays, out, dest_shape, queue)
    to, sources = [output._laid_out for output in outputs], [array._laid_out for array in arrays]
    _, event = enqueued(
        queue, lambda: tr.multi_take_put(to, dest_indices._array, sources, src_indices._array, src_offsets)
    )
    for output in outputs:
        output.add_event(event)
    return outputs


def multi_put(
    arrays: Sequence[Array],
    dest_indices: Array,
    dest_shape: int | Sequence[int] | None = None,
    out: Sequence[Array] | None = None,
    queue: cl.CommandQueue | None = None,
    wait_for: WaitList = None,
) -> Sequence[Array]:
    """`out[k][dest_indices[i]] = arrays[k][i]`, where an array repeats if it is short."""
    if not arrays:
        return []
    queue = queue or dest_indices.queue
    outputs = _outputs("multi_put", arrays, out, dest_shape, queue)

    def work() -> None:
        for array, output in zip(arrays, outputs, strict=True):
            tr.put(output._laid_out, dest_indices._array, array._laid_out)

    _, event = enqueued(queue, work, wait_for)
    for output in outputs:
        output.add_event(event)
    return outputs


def _first(operation: str, arrays: Sequence[Array]) -> Array:
    """The first array, with the first queue among them."""
    if len(arrays) == 0:
        raise ValueError(f"{operation}: it needs at least one array")
    return arrays[0].with_queue(next((array.queue for array in arrays if array.queue is not None), None))


def concatenate(
    arrays: Sequence[Array], axis: int = 0, queue: cl.CommandQueue | None = None, allocator: Allocator | None = None
) -> Array:
    """Joins arrays along one of their axes, in their common type."""
    result = _first("concatenate", arrays)._compute(lambda: tr.concatenate([a._array for a in arrays], axis), queue)
    result.allocator = allocator or result.allocator
    return result


def hstack(arrays: Sequence[Array], queue: cl.CommandQueue | None = None) -> Array:
    """Joins arrays along their last axis."""
    return concatenate(arrays, -1, queue)


def stack(arrays: Sequence[Array], axis: int = 0, queue: cl.CommandQueue | None = None) -> Array:
    """Joins arrays along a new axis. The result is in C order if that is the first, and else in Fortran order."""
    first = _first("stack", arrays)
    if axis == 0 or not first.ndim:
        return first._compute(lambda: tr.stack([a._array for a in arrays], axis), queue)
    return first._compute(lambda: tr.stack([a._array.T for a in arrays], -1 - axis), queue, is_fortran=True)


def diff(array: Array, queue: cl.CommandQueue | None = None, allocator: Allocator | None = None) -> Array:
    """`array[i + 1] - array[i]`, for an array of one axis."""
    if array.ndim != 1:
        raise ValueError(f"diff: it takes an array of one axis, not one of shape {array.shape}")
    values = array._stored
    result = array._derive(values[1:] - values[:-1], queue)
    result.allocator = allocator or result.allocator
    return result
