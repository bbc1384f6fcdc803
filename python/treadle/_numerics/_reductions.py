"""Sums, products, extremes and truth. Each begins with the plain call, which must stay cheap."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .. import _core
from .._array import Array
from .._imported import to_output
from .._operands import SourceLike
from ._arguments import (
    Axes,
    Axis,
    Values,
    array_of,
    checked_axes,
    converted,
    deliver,
    device_of,
    length_along,
    lenient_axes,
    lenient_axis,
    mask_of,
    reduced_shape,
    values_of,
)

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "max",
    "min",
    "prod",
    "ptp",
    "sum",
    "trace",
]

_Reducer: TypeAlias = Callable[[object, Any, bool], Array]


def sum(
    a: SourceLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: SourceLike = True,
) -> Array:
    """The sum over some axes, or all. Booleans and integers are widened to 64 bits, unless a `dtype` is given."""
    if axis is dtype is out is initial is None and keepdims is False and where is True:
        return _core.sum(a, None, False)
    return _total("sum", _core.sum, 0, operator.add, a, axis, dtype, out, keepdims, initial, where)


def prod(
    a: SourceLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: SourceLike = True,
) -> Array:
    """The product over some axes, or all. Booleans and integers are widened to 64 bits, unless a `dtype` is given."""
    if axis is dtype is out is initial is None and keepdims is False and where is True:
        return _core.prod(a, None, False)
    return _total("prod", _core.prod, 1, operator.mul, a, axis, dtype, out, keepdims, initial, where)


def min(
    a: SourceLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: SourceLike = True,
) -> Array:
    """The smallest value, or NaN if there is one. An empty axis, or a `where`, needs an `initial`."""
    if axis is out is initial is None and keepdims is False and where is True:
        return _core.min(a, None, False)
    return deliver("min", _extreme("min", _core.min, values_of(a, where, out), axis, keepdims, initial, where), out)


def max(
    a: SourceLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: SourceLike = True,
) -> Array:
    """The largest value, or NaN if there is one. An empty axis, or a `where`, needs an `initial`."""
    if axis is out is initial is None and keepdims is False and where is True:
        return _core.max(a, None, False)
    return deliver("max", _extreme("max", _core.max, values_of(a, where, out), axis, keepdims, initial, where), out)


amin = min
amax = max


def ptp(a: SourceLike, axis: Axes = None, out: Array | None = None, keepdims: bool = False) -> Array:
    """The largest value less the smallest, in their own type."""
    values = values_of(a, out)
    return deliver("ptp", max(values, axis, keepdims=keepdims) - min(values, axis, keepdims=keepdims), out, "same_kind")


def argmin(a: SourceLike, axis: Axis = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """The position of the first NaN, or else of the first smallest value, along an axis or among all values."""
    return _position("argmin", _core.argmin, a, axis, out, keepdims)


def argmax(a: SourceLike, axis: Axis = None, out: Array | None = None, *, keepdims: bool = False) -> Array:
    """The position of the first NaN, or else of the first largest value, along an axis or among all values."""
    return _position("argmax", _core.argmax, a, axis, out, keepdims)


def any(
    a: SourceLike, axis: Axes = None, out: Array | None = None, keepdims: bool = False, *, where: SourceLike = True
) -> Array:
    """Whether any value is not zero."""
    if axis is out is None and keepdims is False and where is True:
        return _core.any(a, None, False)
    return deliver("any", _reduce("any", _core.any, values_of(a, where, out), axis, keepdims, where, False), out)


def all(
    a: SourceLike, axis: Axes = None, out: Array | None = None, keepdims: bool = False, *, where: SourceLike = True
) -> Array:
    """Whether no value is zero."""
    if axis is out is None and keepdims is False and where is True:
        return _core.all(a, None, False)
    return deliver("all", _reduce("all", _core.all, values_of(a, where, out), axis, keepdims, where, True), out)


def count_nonzero(a: SourceLike, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """How many values are not zero."""
    if axis is None and keepdims is False:
        return _core.count_nonzero(a, None, False)
    return _reduce("count_nonzero", _core.count_nonzero, values_of(a), axis, keepdims)


def trace(
    a: SourceLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The sum of the elements [i, i + offset] of two axes."""
    return sum(treadle.diagonal(array_of(values_of(a, out)), offset, axis1, axis2), -1, dtype, out)


def _reduce(
    name: str, reducer: _Reducer, values: Values, axis: Axes, keepdims: bool, where: SourceLike = True, filler: Any = 0
) -> Array:
    """The filler stands in for the values that `where` leaves out."""
    if where is not True:
        array = array_of(values)
        values = treadle.where(mask_of(name, where, array), array, _scalar(name, filler, array.dtype))
    return reducer(values, lenient_axes(name, axis, len(values.shape)), bool(keepdims))


def _scalar(name: str, value: Any, dtype: np.dtype[Any]) -> Any:
    host = np.asarray(value, dtype)
    if host.ndim != 0:
        raise ValueError(f"{name}: `initial` has the shape {host.shape}, but must be a scalar")
    return host[()]


def working_type(name: str, values: Values, dtype: DTypeLike | None, out: Array | None) -> DTypeLike | None:
    """Without a `dtype`, NumPy adds and multiplies in the common type of the values and `out`."""
    if dtype is not None or out is None:
        return dtype
    return np.result_type(values.dtype, to_output(out, name).dtype)


def _total(
    name: str,
    reducer: _Reducer,
    neutral: int,
    combine: Callable[[Array, Any], Array],
    a: SourceLike,
    axis: Axes,
    dtype: DTypeLike | None,
    out: Array | None,
    keepdims: bool,
    initial: Any,
    where: SourceLike,
) -> Array:
    values = values_of(a, where, out)
    dtype = working_type(name, values, dtype, out)
    # A total that wraps at 64 bits has the low bits of one that wraps sooner.
    total = converted(_reduce(name, reducer, converted(values, dtype), axis, keepdims, where, neutral), dtype)
    return deliver(name, total if initial is None else combine(total, _scalar(name, initial, total.dtype)), out)


def _extreme(
    name: str, reducer: _Reducer, values: Values, axis: Axes, keepdims: bool, initial: Any, where: SourceLike
) -> Array:
    if initial is None:
        if where is not True:
            raise ValueError(f"{name}: `where` may leave no values, so it needs an `initial`")
        return _reduce(name, reducer, values, axis, keepdims)
    first = _scalar(name, initial, values.dtype)
    axes = checked_axes(name, lenient_axes(name, axis, len(values.shape)), len(values.shape))
    if length_along(values.shape, axes) == 0:
        return treadle.full(reduced_shape(values.shape, axes, keepdims), first, device=device_of(values))
    found = _reduce(name, reducer, values, axes, keepdims, where, first)
    # Unlike `minimum` and `maximum`, the reducer orders complex numbers too.
    return reducer(treadle.stack([treadle.full_like(found, first), found]), 0, False)


def _position(name: str, reducer: _Reducer, a: SourceLike, axis: Axis, out: Array | None, keepdims: bool) -> Array:
    if axis is out is None and keepdims is False:
        return reducer(a, None, False)
    values = values_of(a, out)
    if isinstance(out, Array) and out.dtype.kind not in "iu":
        raise TypeError(f"{name}: `out` is of {out.dtype}, but must be of integers")
    return deliver(name, reducer(values, lenient_axis(name, axis, len(values.shape)), bool(keepdims)), out)
