"""Copies of one array: as it is, converted, rolled or repeated."""

import operator
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .. import _core
from .._array import Array
from .._devices import DeviceLike
from .._imported import to_output
from .._layout import axes_in_memory, restore_axes
from .._operands import ArrayLike, AxesLike, Casting, Order, ShapeLike, as_array, as_arrays, as_shape, in_type
from .views import atleast_1d, axis_of

__all__ = ["ascontiguousarray", "asfortranarray", "astype", "copy", "copyto", "repeat", "reverse", "roll", "tile"]


def copy(a: ArrayLike, order: Order = "K") -> Array:
    """A dense copy, by default with its axes in the same order in memory."""
    array = as_array(a)
    axes = axes_in_memory(order, array)
    if axes is None:
        return _core.copy(array, False)
    return restore_axes(_core.copy(_core.transpose(array, axes), False), axes)


def copyto(dst: Array, src: ArrayLike, casting: Casting = "same_kind", where: ArrayLike = True) -> None:
    """Writes values, broadcast to an array's shape, into those of its elements at which `where` holds."""
    dst = to_output(dst, "copyto")
    values = in_type("copyto", src, dst.dtype, casting, dst.device)
    dst[...] = values if where is True else treadle.where(as_arrays((dst, where))[1], values, dst)


def astype(x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike = None) -> Array:
    """The elements as another type; see `Array.astype`."""
    converted = as_array(x).astype(dtype, copy=copy)
    return converted if device is None else _core.to_device(converted, device)


def ascontiguousarray(a: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """An array of one axis or more, dense in C order. It is a copy only if it has to be."""
    array: Array = atleast_1d(treadle.asarray(a, dtype))
    return array if array.flags.c_contiguous else _core.copy(array, False)


def asfortranarray(a: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """An array of one axis or more, dense in Fortran order. It is a copy only if it has to be."""
    array: Array = atleast_1d(treadle.asarray(a, dtype))
    return array if array.flags.f_contiguous else _core.copy(array, True)


def reverse(a: ArrayLike) -> Array:
    """A copy of the same shape, with the elements backwards. `flip` gives a view instead."""
    return _core.copy(_core.flip(as_array(a), None), False)


def roll(a: ArrayLike, shift: ShapeLike, axis: AxesLike = None) -> Array:
    """Moves position i of each axis to (i + shift) mod its extent; by default, of the flat array. It is lazy."""
    return _core.roll(as_array(a), shift, axis)


def tile(A: ArrayLike, reps: ShapeLike) -> Array:
    """The whole array, several times along each axis."""
    array, counts = as_array(A), as_shape(reps)
    rank = max(array.ndim, len(counts))
    extents, counts = ((1,) * (rank - len(given)) + given for given in (array.shape, counts))
    pairs = list(zip(counts, extents, strict=True))
    spaced = array.reshape([n for extent in extents for n in (1, extent)])
    tiles = _core.broadcast_to(spaced, [n for pair in pairs for n in pair]).copy()
    return tiles.reshape([count * extent for count, extent in pairs])


def repeat(a: ArrayLike, repeats: ArrayLike, axis: SupportsIndex | None = None) -> Array:
    """Each position along an axis several times; by default, each element of the flat array.

    With one count for each position, it waits for the device.
    """
    array = as_arrays((a, repeats))[0] if isinstance(repeats, Array) else as_array(a)
    if axis is None or array.ndim == 0:
        array = array.ravel()
    along = 0 if axis is None else axis_of("repeat", axis, array.ndim)
    before, extent, after = array.shape[:along], array.shape[along], array.shape[along + 1 :]
    if treadle.shape(repeats) not in ((), (1,)):
        return array[(slice(None),) * along + (_repeated_positions(as_arrays((array, repeats))[1], extent),)]
    count = operator.index(np.asarray(repeats).item())
    if count < 0:
        raise ValueError(f"repeat: the count is {count}; it must not be negative")
    copies = _core.broadcast_to(_core.expand_dims(array, along + 1), (*before, extent, count, *after)).copy()
    return copies.reshape((*before, extent * count, *after))


def _repeated_positions(counts: Array, extent: int) -> Array:
    if counts.shape != (extent,):
        raise ValueError(f"repeat: counts of the shape {counts.shape} do not fit an axis of {extent}")
    if extent == 0:
        return counts.astype(np.int64)
    if counts.dtype.kind not in "biu":
        raise TypeError(f"repeat: the counts must be integers, not {counts.dtype}")
    ends = treadle.cumsum(counts.astype(np.int64))
    if treadle.any((counts < 0) | (ends < 0)):
        raise ValueError("repeat: the counts must not be negative, and their sum must be below 2^63")
    return treadle.searchsorted(ends, treadle.arange(int(ends[-1]), device=counts.device), side="right")
