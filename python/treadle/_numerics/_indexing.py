"""Reading and writing at indices. One that is out of bounds raises IndexError at the next synchronisation."""

import math

import numpy as np

import treadle

from .. import _core
from .._array import Array
from .._imported import to_output
from .._layout import is_fortran
from .._operands import Order, ShapeLike, SourceLike, as_shape, to_values
from ._arguments import (
    Axis,
    Values,
    array_of,
    checked_axis,
    converted,
    deliver,
    integers_of,
    lenient_axis,
    values_of,
)

__all__ = ["put", "put_along_axis", "take", "take_along_axis", "unravel_index"]


def take(a: SourceLike, indices: SourceLike, axis: Axis = None, out: Array | None = None, mode: str = "raise") -> Array:
    """The flattened values, or the slices along an axis, at the indices.

    The modes "wrap" and "clip" bring every index within bounds; with "clip", negative ones mean 0.
    """
    values = values_of(a, indices, out)
    along = lenient_axis("take", axis, len(values.shape))
    length = values.size if along is None else values.shape[along]
    taken = _core.take(values, _within("take", indices, values, length, mode), along)
    return deliver("take", taken, out, "same_kind")


def put(a: Array, ind: SourceLike, v: SourceLike, mode: str = "raise") -> None:
    """`a.flat[ind] = v`, with the modes of `take`. Too few values repeat. Of those for one index, any may be stored."""
    a = to_output(a, "put")
    indices, values = _within("put", ind, a, a.size, mode), _values_for(a, v)
    if values.size > 0:
        _core.put(a, indices, values)


def take_along_axis(arr: SourceLike, indices: SourceLike, axis: Axis = -1) -> Array:
    """For each line along an axis, its values at its own indices, such as `argsort` gives."""
    values = values_of(arr, indices)
    positions = _indices_along("take_along_axis", indices, values, axis)
    if axis is None:
        return _core.take(values, positions, None)
    return _core.take_along_axis(values, positions, checked_axis("take_along_axis", axis, len(values.shape)))


def put_along_axis(arr: Array, indices: SourceLike, values: SourceLike, axis: Axis) -> None:
    """Stores the values in the elements that `take_along_axis` would read."""
    arr = to_output(arr, "put_along_axis")
    positions, stored = _indices_along("put_along_axis", indices, arr, axis), _values_for(arr, values)
    if axis is None:
        _core.put(arr, positions, treadle.broadcast_to(array_of(stored), positions.shape))
    else:
        _core.put_along_axis(arr, positions, stored, checked_axis("put_along_axis", axis, arr.ndim))


def unravel_index(indices: SourceLike, shape: ShapeLike, order: Order = "C") -> tuple[Array, ...]:
    """For each axis of a shape, the positions of flat indices. The call waits to see that they are within bounds."""
    flat, extents = array_of(integers_of(indices)), as_shape(shape)
    if flat.dtype.kind not in "biu":
        raise TypeError(f"unravel_index: the indices are of {flat.dtype}, but must be integers")
    flat, size = converted(flat, np.int64), math.prod(extents)
    if min(extents, default=0) < 0 or size >= 2**63 or treadle.any((flat < 0) | (flat >= size)):
        raise ValueError(f"unravel_index: an index is out of bounds for the shape {extents}")
    steps = (math.prod(extents[:k] if is_fortran(order) else extents[k + 1 :]) for k in range(len(extents)))
    return tuple(flat // step % extent for step, extent in zip(steps, extents, strict=True))


def _values_for(target: Array, values: SourceLike) -> Values:
    return converted(values_of(to_values(values, target.dtype), target), target.dtype)


def _indices_along(name: str, indices: SourceLike, values: Values, axis: Axis) -> Values:
    positions = integers_of(indices, values)
    if positions.dtype.kind not in "iu":
        raise IndexError(f"{name}: the indices are of {positions.dtype}, but must be integers")
    if axis is None and len(positions.shape) != 1:
        raise ValueError(f"{name}: the indices have the shape {positions.shape}; without an axis they must have one")
    return positions


def _within(name: str, indices: SourceLike, values: Values, length: int, mode: str) -> Values:
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"{name}: `mode` is {mode!r}, but must be 'raise', 'wrap' or 'clip'")
    positions = integers_of(indices, values)
    if positions.dtype.kind not in "biu":
        raise TypeError(f"{name}: the indices are of {positions.dtype}, but must be integers")
    if mode == "raise" or length == 0:
        return converted(positions, np.uint8) if positions.dtype == bool else positions
    wide = converted(array_of(positions), np.uint64 if positions.dtype.kind == "u" else np.int64)
    return wide % length if mode == "wrap" else treadle.clip(wide, 0, length - 1)
