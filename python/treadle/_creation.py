"""New arrays. They are on the current device unless another is named, or they are like an array that is elsewhere."""

import operator
from collections.abc import Callable
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array
from ._devices import DeviceLike
from ._layout import axes_in_memory, is_fortran, restore_axes
from ._operands import ArrayLike, Order, ShapeLike, as_array, as_shape
from ._stand_ins import StandIn

__all__ = ["empty", "empty_like", "eye", "full", "full_like", "identity", "ones", "ones_like", "zeros", "zeros_like"]

_Allocate = Callable[[ShapeLike, DTypeLike, DeviceLike], Array]


def empty(shape: ShapeLike, dtype: DTypeLike | None = None, order: Order = "C", *, device: DeviceLike = None) -> Array:
    """An array of uninitialised elements, by default of float64."""
    return _new(_core.empty, shape, dtype, order, device)


def zeros(shape: ShapeLike, dtype: DTypeLike | None = None, order: Order = "C", *, device: DeviceLike = None) -> Array:
    """An array of zeros, by default of float64."""
    return _new(_core.zeros, shape, dtype, order, device)


def ones(shape: ShapeLike, dtype: DTypeLike | None = None, order: Order = "C", *, device: DeviceLike = None) -> Array:
    """An array of ones, by default of float64."""
    return _filled(empty(shape, dtype, order, device=device), 1)


def full(
    shape: ShapeLike,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: DeviceLike = None,
) -> Array:
    """An array of one value, or of values that broadcast to the shape; by default, in their type."""
    if dtype is None:
        dtype = (fill_value if isinstance(fill_value, Array | StandIn) else np.asarray(fill_value)).dtype
    if device is None and isinstance(fill_value, Array):
        device = fill_value.device
    return _filled(empty(shape, dtype, order, device=device), fill_value)


def empty_like(
    prototype: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """Uninitialised elements, by default with the type, order of axes, shape and device of another array."""
    return _like(_core.empty, prototype, dtype, order, shape, device)


def zeros_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """Zeros, by default with the type, order of axes, shape and device of another array."""
    return _like(_core.zeros, a, dtype, order, shape, device)


def ones_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """Ones, by default with the type, order of axes, shape and device of another array."""
    return _filled(_like(_core.empty, a, dtype, order, shape, device), 1)


def full_like(
    a: ArrayLike,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: Order = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> Array:
    """One value, by default with the type, order of axes, shape and device of another array."""
    return _filled(_like(_core.empty, a, dtype, order, shape, device), fill_value)


def eye(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike | None = None,
    order: Order = "C",
    *,
    device: DeviceLike = None,
) -> Array:
    """An N by M matrix with ones on a diagonal, which lies above the main one if `k` is positive."""
    matrix = zeros((N, N if M is None else M), dtype, order, device=device)
    matrix.diagonal(operator.index(k))[...] = 1
    return matrix


def identity(n: SupportsIndex, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Array:
    """The n by n identity matrix."""
    return eye(n, dtype=dtype, device=device)


def _new(allocate: _Allocate, shape: ShapeLike, dtype: DTypeLike | None, order: Order, device: DeviceLike) -> Array:
    if order != "C" and is_fortran(order):
        return _new(allocate, as_shape(shape)[::-1], dtype, "C", device).T
    return allocate(shape, float if dtype is None else dtype, device)


def _like(
    allocate: _Allocate,
    prototype: ArrayLike,
    dtype: DTypeLike | None,
    order: Order,
    shape: ShapeLike | None,
    device: DeviceLike,
) -> Array:
    other = as_array(prototype)
    extents = other.shape if shape is None else as_shape(shape)
    dtype, device = other.dtype if dtype is None else dtype, other.device if device is None else device
    if len(extents) != other.ndim:
        return _new(allocate, extents, dtype, "F" if order != "K" and is_fortran(order, other) else "C", device)
    axes = axes_in_memory(order, other)
    if axes is None:
        return allocate(extents, dtype, device)
    return restore_axes(allocate([extents[axis] for axis in axes], dtype, device), axes)


def _filled(array: Array, values: ArrayLike) -> Array:
    array[...] = _core.to_device(values, array.device) if isinstance(values, Array) else values
    return array
