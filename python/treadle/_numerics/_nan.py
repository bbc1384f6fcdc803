"""Reductions that leave out NaN. Only NaN differs from itself."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .._array import Array
from .._operands import SourceLike
from . import _moments, _reductions
from ._arguments import Axes, array_of, converted, deliver, mask_of, values_of

__all__ = ["nanmax", "nanmean", "nanmin", "nanstd", "nansum", "nanvar"]


def nansum(
    a: SourceLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: SourceLike = True,
) -> Array:
    """The sum of the values that are not NaN."""
    array = array_of(values_of(a, where, out))
    if array.dtype.kind in "fc":
        array = treadle.where(array == array, array, 0)
    return _reductions.sum(array, axis, dtype, out, keepdims, initial, where)


def nanmean(
    a: SourceLike,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: SourceLike = True,
) -> Array:
    """The mean of the values that are not NaN, or NaN if there are none."""
    array = array_of(values_of(a, where, out))
    return _moments.mean(array, axis, dtype, out, keepdims, where=_averaged("nanmean", array, dtype, out, where))


def nanvar(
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
    """`var` of the values that are not NaN, or NaN if there are no more than `ddof`."""
    return deliver("nanvar", _variance("nanvar", a, axis, dtype, out, ddof, keepdims, where, mean, correction), out)


def nanstd(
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
    """The square root of `nanvar`."""
    variance = _variance("nanstd", a, axis, dtype, out, ddof, keepdims, where, mean, correction)
    return deliver("nanstd", converted(treadle.sqrt(variance), variance.dtype), out, "same_kind")


def nanmin(
    a: SourceLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: SourceLike = True,
) -> Array:
    """The smallest value that is not NaN, or NaN if there is none."""
    return _extreme("nanmin", _reductions.min, np.inf, a, axis, out, keepdims, initial, where)


def nanmax(
    a: SourceLike,
    axis: Axes = None,
    out: Array | None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: SourceLike = True,
) -> Array:
    """The largest value that is not NaN, or NaN if there is none."""
    return _extreme("nanmax", _reductions.max, -np.inf, a, axis, out, keepdims, initial, where)


def _counted(name: str, array: Array, where: SourceLike) -> Any:
    return array == array if where is True else (array == array) & mask_of(name, where, array)


def _averaged(name: str, array: Array, dtype: DTypeLike | None, out: Array | None, where: SourceLike) -> Any:
    """The `where` of a mean or a variance."""
    if array.dtype.kind not in "fc":
        return where
    for result_type in (dtype, getattr(out, "dtype", None)):
        if result_type is not None and treadle.dtype(result_type).kind not in "fc":
            raise TypeError(f"{name}: the result may be NaN, so it cannot be of {treadle.dtype(result_type)}")
    return _counted(name, array, where)


def _variance(
    name: str,
    a: SourceLike,
    axis: Axes,
    dtype: DTypeLike | None,
    out: Array | None,
    ddof: float,
    keepdims: bool,
    where: SourceLike,
    mean: SourceLike,
    correction: float | None,
) -> Array:
    array = array_of(values_of(a, where, mean, out))
    mask = _averaged(name, array, dtype, out, where)
    variance = _moments.var(array, axis, dtype, None, ddof, keepdims, where=mask, mean=mean, correction=correction)
    lost = ddof if correction is None else correction
    if array.dtype.kind not in "fc" or lost <= 0:
        return variance
    return treadle.where(_reductions.count_nonzero(mask, axis, keepdims=keepdims) > lost, variance, np.nan)


def _extreme(
    name: str,
    extreme: Callable[..., Array],
    worst: float,
    a: SourceLike,
    axis: Axes,
    out: Array | None,
    keepdims: bool,
    initial: Any,
    where: SourceLike,
) -> Array:
    array = array_of(values_of(a, where, out))
    if array.dtype.kind not in "fc":
        return extreme(array, axis, out, keepdims, initial, where)
    filler = complex(worst, worst) if array.dtype.kind == "c" else worst
    numbers = treadle.where(array == array, array, filler)
    if initial is not None and initial == initial:
        return extreme(numbers, axis, out, keepdims, initial, where)
    found = extreme(numbers, axis, None, keepdims, None if initial is None else filler, where)
    has_numbers = _reductions.any(_counted(name, array, where), axis, keepdims=keepdims)
    return deliver(name, treadle.where(has_numbers, found, np.nan), out)
