"""Distinct values, and membership. The functions that find distinct values wait for their number."""

from typing import Any, NamedTuple

import numpy as np

import treadle

from .. import _core
from .._array import Array
from .._operands import SourceLike
from ._arguments import Axis, array_of, arrays_of, checked_axis, converted
from ._sorting import lexsort, sort

__all__ = ["isin", "unique", "unique_all", "unique_counts", "unique_inverse", "unique_values"]


class UniqueAllResult(NamedTuple):
    """The distinct values, where each first occurs, which of them each element is, and how often each occurs."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    """The distinct values, and how often each occurs."""

    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    """The distinct values, and which of them each element is."""

    values: Array
    inverse_indices: Array


def unique(
    ar: SourceLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Axis = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct values, or the distinct slices along an axis. They always ascend.

    On request, a tuple that also has where each first occurs, which of them each element is, and how often each occurs.
    """
    wanted = bool(return_index), bool(return_inverse), bool(return_counts)
    if axis is not None:
        ar = array_of(ar)
        axis = checked_axis("unique", axis, ar.ndim)
    if axis is None or ar.ndim == 1:
        found = _core.unique(ar, *wanted, bool(equal_nan))
    else:
        _, firsts, *others = _core.unique(_ranks_of_slices(ar, axis), True, *wanted[1:], False)
        found = [_core.take(ar, firsts, axis), *[firsts] * wanted[0], *others]
    return tuple(found) if any(wanted) else found[0]


def unique_values(x: SourceLike) -> Array:
    """The distinct values, in ascending order. Here and in the other `unique_` functions, each NaN is distinct."""
    return _core.unique(x, False, False, False, False)[0]


def unique_counts(x: SourceLike) -> UniqueCountsResult:
    """The distinct `values` and their `counts`."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: SourceLike) -> UniqueInverseResult:
    """The distinct `values`, and the `inverse_indices` that take `x` from them."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_all(x: SourceLike) -> UniqueAllResult:
    """The distinct `values`, the flat `indices` where they first occur, `inverse_indices` and `counts`."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def isin(
    element: SourceLike,
    test_elements: SourceLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Array:
    """Whether each element equals any of the test elements. It sorts those, and searches them."""
    if kind not in (None, "sort"):
        raise ValueError(f"isin: the only kind is 'sort', not {kind!r}")
    elements, tests = arrays_of(element, test_elements)
    if {elements.dtype.kind, tests.dtype.kind} == {"i", "u"} and np.uint64 in (elements.dtype, tests.dtype):
        # The common type of uint64 and a signed integer would round them.
        alike = converted(tests, elements.dtype)
        tests = _core.extract(alike == tests, alike)
    if tests.size == 0:
        return treadle.full(elements.shape, bool(invert), device=elements.device)
    table = sort(tests, None)
    nearest = _core.take(table, _core.searchsorted(table[:-1], elements, False), None)
    found: Array = nearest != elements if invert else nearest == elements
    return found


def _ranks_of_slices(array: Array, axis: int) -> Array:
    """For each slice, an integer that compares as it does. One with a NaN equals no other."""
    count = array.shape[axis]
    ranks = treadle.zeros(count, int, device=array.device)
    if array.size > 0:
        rows = treadle.moveaxis(array, axis, 0).reshape(count, -1)
        order = lexsort(rows.T[::-1])
        rows = rows[order]
        ranks[order[1:]] = treadle.cumsum(treadle.any(rows[1:] != rows[:-1], 1))
    return ranks
