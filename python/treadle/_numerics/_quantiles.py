"""Medians and quantiles, which are read from sorted lines."""

from typing import Any

import numpy as np

import treadle

from .. import _core
from .._array import Array
from .._operands import ArrayLike, SourceLike
from ._arguments import (
    Axes,
    array_of,
    checked_axes,
    converted,
    deliver,
    floating,
    length_along,
    reduced_shape,
    values_of,
)

__all__ = ["median", "percentile", "quantile"]


def median(
    a: SourceLike, axis: Axes = None, out: Array | None = None, overwrite_input: bool = False, keepdims: bool = False
) -> Array:
    """The middle value, or the mean of the two in the middle; NaN if any value is. The input is never overwritten."""
    lines, shape = _sorted_lines("median", array_of(values_of(a, out)), axis, keepdims)
    length = lines.shape[-1]
    middle = _core.mean(lines[:, (length - 1) // 2 : length // 2 + 1], 1, False)
    return deliver("median", (_unless_nan(lines, middle) if length else middle).reshape(shape), out)


def quantile(
    a: SourceLike,
    q: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """The values at the fractions `q` of the way through the sorted ones, by linear interpolation.

    The axes of `q` come first in the result, which is NaN if any value is. The input is never overwritten.
    """
    return _quantiles("quantile", a, q, np.asarray(q), axis, out, method, keepdims)


def percentile(
    a: SourceLike,
    q: ArrayLike,
    axis: Axes = None,
    out: Array | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """`quantile`, with `q` from 0 to 100."""
    return _quantiles("percentile", a, q, np.asarray(np.asarray(q) / 100), axis, out, method, keepdims)


def _sorted_lines(name: str, array: Array, axis: Axes, keepdims: bool) -> tuple[Array, tuple[int, ...]]:
    """One sorted row for each result, and the shape of the results."""
    axes = checked_axes(name, axis, array.ndim)
    others = tuple(k for k in range(array.ndim) if k not in axes)
    rows = array.transpose(others + axes).reshape(length_along(array.shape, others), length_along(array.shape, axes))
    return _core.sort(rows, 1, False, None), reduced_shape(array.shape, axes, keepdims)


def _unless_nan(lines: Array, results: Array) -> Array:
    """A NaN is the last of its line."""
    last = lines[:, -1]
    return treadle.where(last == last, results, last) if lines.dtype.kind in "fc" else results


def _quantiles(
    name: str,
    a: SourceLike,
    q: ArrayLike,
    fractions: np.ndarray[Any, Any],
    axis: Axes,
    out: Array | None,
    method: str,
    keepdims: bool,
) -> Array:
    if method != "linear":
        raise ValueError(f"{name}: the only method is 'linear', not {method!r}")
    if fractions.dtype.kind not in "biuf" or not np.all((fractions >= 0) & (fractions <= 1)):
        raise ValueError(f"{name}: q is {q}, but must be from 0 to {100 if name == 'percentile' else 1}")
    array = array_of(values_of(a, out))
    is_exact = fractions.dtype.kind != "f"
    if array.dtype.kind not in ("biuf" if is_exact else "iuf"):
        raise TypeError(f"{name}: the values are of {array.dtype}, but must be integers or reals")
    lines, shape = _sorted_lines(name, array, axis, keepdims)
    last = lines.shape[1] - 1
    if last < 0:
        raise IndexError(f"{name}: the shape {array.shape} has no values along the axes to reduce")

    places = fractions.astype(np.float64).reshape(-1, 1) * last
    below = np.floor(places[:, 0]).astype(np.int64)
    results = lines.T[below]
    if not is_exact:
        dtype = floating(array.dtype) if type(q) in (int, float) else np.result_type(array.dtype, fractions.dtype)
        low, high = converted(results, dtype), converted(lines.T[np.minimum(below + 1, last)], dtype)
        share = treadle.asarray(places % 1, dtype, device=array.device)
        # Starting from the nearer end makes both ends exact.
        results = treadle.where(share < 0.5, low + (high - low) * share, high - (high - low) * (1 - share))
    return deliver(name, _unless_nan(lines, results).reshape(fractions.shape + shape), out, "same_kind")
