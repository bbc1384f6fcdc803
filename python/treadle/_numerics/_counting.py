"""Histograms."""

import operator
from typing import Any

import numpy as np

import treadle

from .. import _core
from .._array import Array
from .._operands import ArrayLike, SourceLike
from ._arguments import Values, array_of, converted, integers_of, values_of

__all__ = ["bincount", "histogram", "histogram_bin_edges"]


def bincount(x: SourceLike, /, weights: SourceLike = None, minlength: int = 0, *, length: int | None = None) -> Array:
    """How often each of 0, 1, 2, ... occurs, or the sum of its weights.

    The call waits for the largest value, unless `length` gives the number of bins. A value beyond those then raises
    IndexError at the next synchronisation.
    """
    values = integers_of(x, weights)
    if len(values.shape) != 1:
        raise ValueError(f"bincount: the values have the shape {values.shape}, but must have one axis; use ravel")
    return _core.bincount(values, None if weights is None else values_of(weights, values), minlength, length)


def histogram(
    a: SourceLike,
    bins: ArrayLike = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: SourceLike = None,
) -> tuple[Array, Array]:
    """The counts, or sums of weights, in a number of equal bins or between given edges; and the edges.

    The call waits for the device, unless it is given a number of bins and a `range`.
    """
    if isinstance(bins, str):
        raise ValueError(f"histogram: rules such as {bins!r} are not supported; give a number of bins or their edges")
    values = values_of(a, bins, weights)
    weights = None if weights is None else values_of(weights, values)
    if _has_edges(bins):
        return _core.histogram_between(values, array_of(values_of(bins, values)), None, weights, bool(density))
    ends = None
    if range is not None:
        first, last = range
        ends, values = (float(first), float(last)), _as_precise_as(values, first, last)
    return _core.histogram(values, operator.index(bins), ends, weights, bool(density))


def histogram_bin_edges(
    a: SourceLike, bins: ArrayLike = 10, range: tuple[float, float] | None = None, weights: SourceLike = None
) -> Array:
    """The edges that `histogram` would use."""
    values = values_of(a, bins, weights)
    if weights is not None and (shape := values_of(weights, values).shape) != values.shape:
        raise ValueError(f"histogram_bin_edges: the values have the shape {values.shape}, but the weights {shape}")
    if range is None and values.size > 0 and not _has_edges(bins):
        return histogram(treadle.stack([treadle.min(values), treadle.max(values)]), bins)[1]
    return histogram(values_of(np.empty(0, values.dtype), values, bins), bins, range)[1]


def _has_edges(bins: Any) -> bool:
    return isinstance(bins, list | tuple | range) or getattr(bins, "ndim", 0) > 0


def _as_precise_as(values: Values, *ends: Any) -> Values:
    """Ends that have a dtype may make the edges more precise than float32 values."""
    if values.dtype != np.float32:
        return values
    return converted(values, np.result_type(values.dtype, *(end.dtype for end in ends if hasattr(end, "dtype"))))
