"""Norms of vectors and matrices."""

import math
from typing import Any

from .. import _core
from .._array import Array
from .._numerics._arguments import Axes, Values, checked_axes, reduced_shape, values_of
from .._operands import SourceLike


def vector_norm(x: SourceLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    """`sum(abs(x) ** ord) ** (1 / ord)` over some axes, or all.

    An `ord` of 0 counts the values that are not zero, and the infinities give the largest and smallest `abs(x)`.
    """
    if isinstance(ord, str):
        raise ValueError(f"vector_norm: `ord` is {ord!r}, but for vectors it must be a number")
    values = values_of(x)
    axes = None if axis is None else checked_axes("vector_norm", axis, len(values.shape))
    return _core.norm(values, float(ord), axes, bool(keepdims))


def norm(x: SourceLike, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Array:
    """A vector norm along one axis, or a matrix norm along two. By default it is the 2-norm of all values.

    A matrix norm's `ord` is "fro"; 1 or -1, for the largest or smallest sum of a column; or an infinity, for a row.
    """
    if ord is axis is None:
        return _core.norm(x, 2, None, bool(keepdims))
    values = values_of(x)
    axes = checked_axes("norm", axis, len(values.shape))
    if len(axes) not in (1, 2):
        raise ValueError(f"norm: it takes one axis or two, not {axes}; use vector_norm for more")
    if len(axes) == 1 or ord in (None, "fro", "f"):
        is_euclidean = ord is None or len(axes) == 2
        return vector_norm(values, axis=axes, keepdims=keepdims, ord=2 if is_euclidean else ord)
    return _extreme_line(values, ord, axes).reshape(reduced_shape(values.shape, axes, keepdims))._as_result()


def _extreme_line(values: Values, ord: Any, axes: tuple[int, ...]) -> Array:
    if ord not in (1, -1, math.inf, -math.inf):
        raise ValueError(
            f"norm: a matrix norm's `ord` must be 'fro', 1, -1, inf or -inf, not {ord!r}; there are no singular values"
        )
    summed, compared = axes if ord in (1, -1) else axes[::-1]
    return _core.norm(_core.norm(values, 1, summed, True), math.copysign(math.inf, ord), compared, True)
