"""Stable sorts."""

from collections.abc import Callable
from typing import Any

import numpy as np

import treadle

from .. import _core
from .._array import Array
from .._operands import ArrayLike, SourceLike
from ._arguments import Axis, Values, array_of, arrays_of, checked_axis, lenient_axis, values_of

__all__ = ["argpartition", "argsort", "lexsort", "partition", "sort"]

_KINDS = ("quicksort", "mergesort", "heapsort", "stable")


def sort(
    a: SourceLike,
    axis: Axis = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    key_bits: int | None = None,
) -> Array:
    """A copy that is sorted along an axis, or flattened and sorted. NaN comes last in both directions.

    It is stable, whatever `kind` and `stable` allow. With `key_bits`, only that many low bits of integers count.
    """
    _check_options("sort", kind, order, stable)
    return _along("sort", _core.sort, values_of(a), axis, descending, key_bits)


def argsort(
    a: SourceLike,
    axis: Axis = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    key_bits: int | None = None,
) -> Array:
    """The int64 positions that put the values in the order of `sort`. Those of equal values ascend."""
    _check_options("argsort", kind, order, stable)
    keys = values_of(a)
    return _along("argsort", _core.argsort, keys, lenient_axis("argsort", axis, len(keys.shape)), descending, key_bits)


def partition(a: SourceLike, kth: ArrayLike, axis: Axis = -1, kind: str = "introselect", order: None = None) -> Array:
    """A copy with the values at the positions `kth` in their sorted places, and lesser ones before them. It sorts."""
    return sort(_to_partition("partition", a, kth, axis, kind), axis, order=order)


def argpartition(
    a: SourceLike, kth: ArrayLike, axis: Axis = -1, kind: str = "introselect", order: None = None
) -> Array:
    """The int64 positions that put the values in the order of `partition`."""
    return argsort(_to_partition("argpartition", a, kth, axis, kind), axis, order=order)


def lexsort(keys: Any, axis: int = -1) -> Array:
    """The positions that sort by the last of several keys, and among equals by the one before it, and so on."""
    columns = arrays_of(*(keys if isinstance(keys, list | tuple) else array_of(keys)))
    if not columns:
        raise TypeError("lexsort: it needs at least one key")
    if any(column.shape != columns[0].shape for column in columns):
        raise ValueError(
            f"lexsort: the keys have the shapes {[column.shape for column in columns]}; they must be equal"
        )
    along = lenient_axis("lexsort", axis, columns[0].ndim)
    if along is None:
        return _core.zeros((), int, columns[0].device)
    order = argsort(columns[0], along)
    for column in columns[1:]:
        order = treadle.sort_by_key(_core.take_along_axis(column, order, along), order, along)
    return order


def _check_options(name: str, kind: str | None, order: object, stable: bool | None) -> None:
    if order is not None:
        raise ValueError(f"{name}: `order` is not supported; give the fields to lexsort, the most significant last")
    if kind is not None and kind not in _KINDS:
        raise ValueError(f"{name}: `kind` is {kind!r}, but must be one of {_KINDS}")
    if kind is not None and stable is not None:
        raise ValueError(f"{name}: give either `kind` or `stable`, not both")


def _to_partition(name: str, a: SourceLike, kth: ArrayLike, axis: Axis, kind: str) -> Values:
    """Sorted values are partitioned at every position, so the arguments only need checking."""
    if kind != "introselect":
        raise ValueError(f"{name}: the only kind is 'introselect', not {kind!r}")
    values, places = values_of(a), np.asarray(kth)
    if places.dtype.kind not in "iu":
        raise TypeError(f"{name}: `kth` must be an integer or several, not {kth!r}")
    length = values.size if axis is None else values.shape[checked_axis(name, axis, len(values.shape))]
    if places.ndim > 1 or (values.size > 0 and np.any((places < -length) | (places >= length))):
        raise ValueError(f"{name}: `kth` is {kth}, but must be a position or a list of some among {length} values")
    return values


def _along(
    name: str, sorter: Callable[..., Array], keys: Values, axis: Axis, descending: bool, key_bits: int | None
) -> Array:
    if axis is None:
        keys, axis = keys if len(keys.shape) == 1 else array_of(keys).reshape(-1), 0
    return sorter(keys, checked_axis(name, axis, len(keys.shape)), bool(descending), key_bits)
