"""Reductions, which give arrays of no axes, and running sums. A `slice` counts elements as they lie in memory."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle as tr
from treadle.compat import pyopencl as cl

from .._events import WaitList
from ._arithmetic import SCALARS, common_type, converted
from ._array import Array

__all__ = ["all", "any", "cumsum", "dot", "max", "min", "subset_dot", "subset_max", "subset_min", "sum", "vdot"]


def _sliced(values: tr.Array, part: builtins.slice | None) -> tr.Array:
    return values if part is None else values.reshape(-1)[part]


def _subset(subset: Array, values: tr.Array, part: builtins.slice | None) -> tr.Source:
    return tr.gather(values, _sliced(subset._laid_out, part))


def _initial(operation: str, initial: Any, dtype: np.dtype[Any]) -> Any:
    if not isinstance(initial, SCALARS):
        raise ValueError(f"{operation}: the initial value must be a scalar, not {type(initial).__name__}")
    return dtype.type(initial)


def sum(
    a: Array,
    dtype: DTypeLike | None = None,
    queue: cl.CommandQueue | None = None,
    slice: builtins.slice | None = None,
    initial: Any = None,
) -> Array:
    """The sum of the elements. Without a dtype, integers are widened to 64 bits."""

    def work() -> tr.Array:
        total = tr.sum(_sliced(a._laid_out, slice), dtype=dtype)
        return total if initial is None else total + _initial("sum", initial, total.dtype)

    return a._compute(work, queue)


def any(a: Array, queue: cl.CommandQueue | None = None, wait_for: WaitList = None) -> Any:
    """`a.any()`, or a scalar 0 if there are no elements."""
    return a.any(queue, wait_for) if a.size else np.int8(False)


def all(a: Array, queue: cl.CommandQueue | None = None, wait_for: WaitList = None) -> Any:
    """`a.all()`, or a scalar 1 if there are no elements."""
    return a.all(queue, wait_for) if a.size else np.int8(True)


def _sum_of_products(
    a: Array,
    b: Array,
    dtype: DTypeLike | None,
    queue: cl.CommandQueue | None,
    choose: Callable[[tr.Array], tr.Array],
) -> Array:
    result_type = common_type(a, b) if dtype is None else np.dtype(dtype)
    working_type = np.result_type(common_type(a, b), result_type)

    def work() -> tr.Array:
        pair = (a._laid_out, b._laid_out) if a._is_fortran == b._is_fortran else (a._array, b._array)
        x, y = map(choose, pair)
        if x.size != y.size:
            raise ValueError(f"dot: the arrays must have equally many elements, not {x.size} and {y.size}")
        if x.shape != y.shape:
            x, y = x.reshape(-1), y.reshape(-1)
        return tr.sum(converted(x, working_type) * converted(y, working_type), dtype=result_type)

    return a._compute(work, queue or a.queue or b.queue)


def dot(
    a: Array,
    b: Array,
    dtype: DTypeLike | None = None,
    queue: cl.CommandQueue | None = None,
    slice: builtins.slice | None = None,
) -> Array:
    """The sum of the products of all elements, by default in their common type."""
    return _sum_of_products(a, b, dtype, queue, lambda values: _sliced(values, slice))


def vdot(
    a: Array,
    b: Array,
    dtype: DTypeLike | None = None,
    queue: cl.CommandQueue | None = None,
    slice: builtins.slice | None = None,
) -> Array:
    """`dot`, with `a` conjugated."""
    return dot(a.conj(), b, dtype, queue, slice)


def subset_dot(
    subset: Array,
    a: Array,
    b: Array,
    dtype: DTypeLike | None = None,
    queue: cl.CommandQueue | None = None,
    slice: builtins.slice | None = None,
) -> Array:
    """`dot` of the elements at the indices `subset[slice]`."""
    return _sum_of_products(a, b, dtype, queue, lambda values: tr.evaluate(_subset(subset, values, slice)))


def _extreme(reduce: Callable[..., tr.Array], a: Any, queue: cl.CommandQueue | None, initial: Any) -> Any:
    if isinstance(a, SCALARS):
        return np.asarray(a)[()]
    if initial is None:
        return a._compute(lambda: reduce(a._laid_out), queue)
    bound = _initial(reduce.__name__, initial, a.dtype)
    return a._compute(lambda: reduce(a._laid_out, initial=bound), queue) if a.size else initial


def min(a: Any, queue: cl.CommandQueue | None = None, initial: Any = None) -> Any:
    """The least element, or NaN if there is one. An empty array needs `initial`, and gives that itself."""
    return _extreme(tr.min, a, queue, initial)


def max(a: Any, queue: cl.CommandQueue | None = None, initial: Any = None) -> Any:
    """The greatest element, or NaN if there is one. An empty array needs `initial`, and gives that itself."""
    return _extreme(tr.max, a, queue, initial)


def subset_min(
    subset: Array, a: Array, queue: cl.CommandQueue | None = None, slice: builtins.slice | None = None
) -> Array:
    """The least of the elements at the indices `subset[slice]`."""
    return a._compute(lambda: tr.min(_subset(subset, a._laid_out, slice)), queue)


def subset_max(
    subset: Array, a: Array, queue: cl.CommandQueue | None = None, slice: builtins.slice | None = None
) -> Array:
    """The greatest of the elements at the indices `subset[slice]`."""
    return a._compute(lambda: tr.max(_subset(subset, a._laid_out, slice)), queue)


def cumsum(
    a: Array,
    output_dtype: DTypeLike | None = None,
    queue: cl.CommandQueue | None = None,
    wait_for: WaitList = None,
    return_event: bool = False,
) -> Any:
    """The running sums. With `return_event`, the event comes before them.

    By default they have the array's own type, or NumPy's if that has under 4 bytes, as truth values do.
    """
    dtype = a.dtype if output_dtype is None and a.dtype.itemsize >= 4 else output_dtype
    result = a._compute(lambda: tr.cumsum(a._array, dtype=dtype), queue, wait_for)
    return (result.events[-1], result) if return_event else result
