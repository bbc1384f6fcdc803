"""Means and variances."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .. import _core
from .._array import Array
from .._operands import SourceLike
from ._arguments import (
    Axes,
    Values,
    array_of,
    arrays_of,
    checked_axes,
    converted,
    deliver,
    floating,
    length_along,
    lenient_axes,
    mask_of,
    reduced_shape,
    values_of,
)
from ._reductions import count_nonzero, sum, working_type

__all__ = ["average", "mean", "std", "var"]


def mean(
    a: SourceLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: SourceLike = True,
) -> Array:
    """The mean over some axes, or all: float64 for booleans and integers, and NaN if there are no values."""
    if axis is dtype is out is None and keepdims is False and where is True:
        return _core.mean(a, None, False)
    values = values_of(a, where, out)
    axes = _counted_axes("mean", axis, len(values.shape), where)
    if dtype is None and values.dtype.kind in "fc":
        dtype = working_type("mean", values, None, out)
    working = floating(values.dtype) if dtype is None else treadle.dtype(dtype)
    if where is True and working.kind in "fc":
        return deliver("mean", _core.mean(converted(values, dtype), axes, bool(keepdims)), out)
    array = array_of(values)
    mask = where if where is True else mask_of("mean", where, array)
    total = sum(array, axes, working, keepdims=keepdims, where=mask)
    return deliver("mean", _divide(total, _count(array, axes, keepdims, mask)), out)


def var(
    a: SourceLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: SourceLike = True,
    mean: SourceLike = None,
    correction: float | None = None,
) -> Array:
    """The sum of the squared distances from the mean, over their number less `ddof` (or `correction`).

    A first pass finds the mean, unless it is given, so a large offset costs no accuracy.
    """
    values = values_of(a, where, mean, out)
    return deliver("var", _variance("var", values, axis, dtype, ddof, keepdims, where, mean, correction), out)


def std(
    a: SourceLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: SourceLike = True,
    mean: SourceLike = None,
    correction: float | None = None,
) -> Array:
    """The square root of `var`."""
    variance = _variance("std", values_of(a, where, mean, out), axis, dtype, ddof, keepdims, where, mean, correction)
    return deliver("std", converted(treadle.sqrt(variance), variance.dtype), out, "same_kind")


def average(
    a: SourceLike, axis: Axes = None, weights: SourceLike = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    """The weighted mean; with `returned`, also the sum of the weights.

    The weights have the shape of `a`, or its extents along `axis`. The call waits to see that their sums are not zero.
    """
    if weights is None:
        result = mean(a, axis, keepdims=keepdims)
        if not returned:
            return result
        shape = values_of(a).shape
        count = length_along(shape, checked_axes("average", axis, len(shape)))
        return result, treadle.full_like(result, count)._as_result()

    array, weights = arrays_of(a, weights)
    axes = checked_axes("average", axis, array.ndim)
    if weights.shape != array.shape:
        weights = _spread_along(weights, axis, axes, array.shape)
    dtype = np.result_type(floating(array.dtype), weights.dtype)
    weights = converted(weights, dtype)
    scale = sum(weights, axes, keepdims=keepdims)
    result = sum(array * weights, axes, keepdims=keepdims) / scale
    if not treadle.all(scale):
        raise ZeroDivisionError("average: the weights sum to zero")
    return (result, treadle.broadcast_to(scale, result.shape).copy()._as_result()) if returned else result


def _spread_along(weights: Array, axis: Axes, axes: tuple[int, ...], shape: tuple[int, ...]) -> Array:
    if axis is None:
        raise TypeError(f"average: the values have the shape {shape} and the weights {weights.shape}; name an axis")
    if weights.shape != tuple(shape[k] for k in axes):
        raise ValueError(f"average: weights of shape {weights.shape} do not fit the axes {axes} of the shape {shape}")
    ascending = sorted(range(len(axes)), key=axes.__getitem__)
    others = tuple(k for k in range(len(shape)) if k not in axes)
    return weights.transpose(ascending).reshape(reduced_shape(shape, others, keepdims=True))


def _counted_axes(name: str, axis: Axes, rank: int, where: SourceLike) -> tuple[int, ...]:
    """NumPy counts a mask by a sum, whose rule for axes then holds."""
    return checked_axes(name, axis if where is True else lenient_axes(name, axis, rank), rank)


def _count(array: Array, axes: tuple[int, ...], keepdims: bool, mask: SourceLike) -> Any:
    return length_along(array.shape, axes) if mask is True else count_nonzero(mask, axes, keepdims=keepdims)


def _divide(total: Array, count: Any) -> Array:
    """The quotient keeps the type of the total."""
    if isinstance(count, Array):
        count = converted(count, np.finfo(floating(total.dtype)).dtype)
    quotient: Array = total / count
    return converted(quotient, total.dtype)


def _variance(
    name: str,
    values: Values,
    axis: Axes,
    dtype: DTypeLike | None,
    ddof: float,
    keepdims: bool,
    where: SourceLike,
    centre: SourceLike,
    correction: float | None,
) -> Array:
    if correction is not None and ddof != 0:
        raise ValueError(f"{name}: `ddof` and `correction` mean the same; give only one")
    lost = float(ddof if correction is None else correction)
    array = array_of(values)
    axes = _counted_axes(name, axis, array.ndim, where)
    mask = where if where is True else mask_of(name, where, array)
    distances = array - (mean(array, axes, dtype, keepdims=True, where=mask) if centre is None else centre)
    if dtype is None and array.dtype.kind not in "fc":
        dtype = np.float64
    total = sum(treadle.abs2(distances), axes, dtype, keepdims=keepdims, where=mask)
    count = _count(array, axes, keepdims, mask)
    if isinstance(count, Array):
        return _divide(total, treadle.maximum(converted(count, np.finfo(floating(total.dtype)).dtype) - lost, 0))
    return _divide(total, max(count - lost, 0))
