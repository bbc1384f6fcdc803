"""Searches in sorted values, and for values that are not zero. The latter wait for the size of their result."""

from typing import Any

import numpy as np

import treadle

from .. import _core
from .._array import Array
from .._operands import SourceLike
from ._arguments import Axis, array_of, arrays_of, converted, values_of
from ._indexing import take

__all__ = ["argwhere", "compress", "digitize", "extract", "flatnonzero", "interp", "nonzero", "searchsorted"]


def searchsorted(a: SourceLike, v: SourceLike, side: str = "left", sorter: SourceLike = None) -> Array:
    """Where each of `v` would go in the ascending `a`: to the left or the right of those that equal it.

    `sorter` has the positions that put `a` in order, if it is not.
    """
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: `side` is {side!r}, but must be 'left' or 'right'")
    table = values_of(a, v, sorter)
    if sorter is not None:
        order = values_of(sorter, table)
        if len(table.shape) != 1 or order.shape != table.shape:
            raise ValueError(f"searchsorted: `a` has the shape {table.shape} and `sorter` {order.shape}; give one axis")
        table = _core.take(table, order, None)
    return _core.searchsorted(table, values_of(v, table), side == "right")


def digitize(x: SourceLike, bins: SourceLike, right: bool = False) -> Array:
    """The number of the bin that each value is in. The call waits to see whether the edges ascend or descend."""
    values, edges = values_of(x, bins), array_of(values_of(bins, x))
    if "c" in (values.dtype.kind, edges.dtype.kind):
        raise TypeError("digitize: the values and the bins must be real")
    if edges.ndim != 1:
        raise ValueError(f"digitize: the bins have the shape {edges.shape}, but must have one axis")
    side = "left" if right else "right"
    if _ascends(edges):
        return searchsorted(edges, values, side)
    if _ascends(edges[::-1]):
        return edges.size - searchsorted(edges[::-1], values, side)
    raise ValueError("digitize: the bins must ascend or descend; sort them")


def interp(
    x: SourceLike,
    xp: SourceLike,
    fp: SourceLike,
    left: complex | None = None,
    right: complex | None = None,
    period: float | None = None,
) -> Array:
    """The values at `x` of the straight lines between the points (xp, fp), where `xp` ascends.

    Beyond them it gives `left` and `right`, by default the values at the ends; or, with a `period`, it wraps around.
    """
    x, xp, fp = arrays_of(x, xp, fp)
    if xp.ndim != 1 or xp.shape != fp.shape or xp.size == 0 < x.size:
        raise ValueError(f"interp: xp and fp have the shapes {xp.shape} and {fp.shape}; give as many of each, and some")
    if "c" in (x.dtype.kind, xp.dtype.kind):
        raise TypeError("interp: x and xp must be real")
    x, xp, fp = converted(x, float), converted(xp, float), converted(fp, np.result_type(fp.dtype, float))
    if x.size == 0:
        return treadle.empty_like(x, fp.dtype)
    if period is not None:
        if period == 0:
            raise ValueError("interp: the period must not be 0")
        return interp(x % abs(period), *_wrapped_points(xp, fp, abs(period)))

    after = searchsorted(xp, x, "right")
    low, high = treadle.maximum(after - 1, 0), treadle.minimum(after, xp.size - 1)
    x0, x1, y0, y1 = take(xp, low), take(xp, high), take(fp, low), take(fp, high)
    slope = (y1 - y0) / (x1 - x0)
    # An infinite end makes NaN of the line that starts from it.
    y = _or_else(slope * (x - x0) + y0, _or_else(slope * (x - x1) + y1, treadle.where(y0 == y1, y0, np.nan)))
    y = treadle.where((x == x0) | (low == high), y0, y)
    if left is not None:
        y = treadle.where(x < xp[0], fp.dtype.type(left), y)
    if right is not None:
        y = treadle.where(x > xp[-1], fp.dtype.type(right), y)
    return (y if xp.size == 1 else treadle.where(x == x, y, x))._as_result()


def nonzero(a: SourceLike) -> tuple[Array, ...]:
    """For each axis, the indices of the values that are not zero."""
    return tuple(_core.nonzero(a))


def flatnonzero(a: SourceLike) -> Array:
    """The row-major indices of the values that are not zero."""
    return _core.flatnonzero(a)


def argwhere(a: SourceLike) -> Array:
    """One row of indices for each value that is not zero."""
    values = values_of(a)
    return treadle.stack(nonzero(values), 1) if values.shape else flatnonzero(values)[:, None][:, :0]


def extract(condition: SourceLike, arr: SourceLike) -> Array:
    """The values at the row-major indices where the condition is not zero."""
    mask, values = values_of(condition, arr), values_of(arr, condition)
    return _core.extract(mask, values) if mask.shape == values.shape else take(values, flatnonzero(mask))


def compress(condition: SourceLike, a: SourceLike, axis: Axis = None, out: Array | None = None) -> Array:
    """The slices along an axis, or the flattened values, for which a condition of one axis is not zero."""
    mask = values_of(condition, a, out)
    if len(mask.shape) != 1:
        raise ValueError(f"compress: the condition has the shape {mask.shape}, but must have one axis")
    return take(a, flatnonzero(mask), axis, out)


def _ascends(edges: Array) -> bool:
    """NaN may come last, as after a sort."""
    earlier, later = edges[:-1], edges[1:]
    return bool(treadle.all((earlier <= later) | (later != later)))


def _or_else(values: Array, fallback: Any) -> Array:
    return treadle.where(values == values, values, fallback)


def _wrapped_points(xp: Array, fp: Array, period: float) -> tuple[Array, Array]:
    """The points within one period, in order, and the nearest beyond each of its ends."""
    order = treadle.argsort(xp % period)
    xp, fp = take(xp % period, order), take(fp, order)
    return treadle.concatenate([xp[-1:] - period, xp, xp[:1] + period]), treadle.concatenate([fp[-1:], fp, fp[:1]])
