"""Products of vectors, matrices and tensors. Sums are made in the operands' common type."""

import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .. import _core
from .._algorithms.operands import SinkBase
from .._array import Array
from .._imported import to_output
from .._operands import SourceLike
from ._arguments import (
    Values,
    arrays_of,
    check_out,
    checked_axes,
    checked_axis,
    converted,
    deliver,
    length_along,
    values_of,
)
from ._reductions import sum

__all__ = ["cross", "dot", "inner", "matmul", "outer", "tensordot", "vdot", "vecdot"]

_Code = TypeVar("_Code", bound=SinkBase | Callable[..., object])


def dot(a: SourceLike, b: SourceLike, out: Array | None = None) -> Array:
    """The sums of products over the last axis of `a` and the last but one, or only, axis of `b`."""
    left, right = values_of(a, b, out), values_of(b, a, out)
    if out is None:
        return _core.dot(left, right)
    dtype = np.result_type(left.dtype, right.dtype)
    if (given := to_output(out, "dot").dtype) != dtype:
        raise ValueError(f"dot: `out` is of {given}, but must be of the result's {dtype}")
    if left.shape and len(right.shape) in (1, 2):
        return _multiply_into("dot", left, right, out)
    return deliver("dot", _core.dot(left, right), out)


def vdot(a: SourceLike, b: SourceLike, /) -> Array:
    """The sum of the products of all values, with `a` conjugated. The sizes must be equal."""
    return _core.vdot(values_of(a, b), values_of(b, a))


@overload
def matmul(x1: SourceLike, x2: SourceLike, /, out: Array | None = None, *, dtype: DTypeLike | None = None) -> Array: ...
@overload
def matmul(x1: SourceLike, x2: SourceLike, /, out: _Code, *, dtype: DTypeLike | None = None) -> _Code: ...
def matmul(x1: SourceLike, x2: SourceLike, /, out: Any = None, *, dtype: DTypeLike | None = None) -> Any:
    """The matrix product over the last two axes; those before them broadcast. A vector is a row or a column.

    A Sink or a function as `out` gets each element once, after its row-major index.
    """
    left, right = _in_type("matmul", values_of(x1, x2, out), dtype), _in_type("matmul", values_of(x2, x1, out), dtype)
    if isinstance(out, SinkBase) or callable(out):
        _core.matmul_to_sink(left, right, out)
        return out
    return _core.matmul(left, right) if out is None else _multiply_into("matmul", left, right, out)


def vecdot(
    x1: SourceLike, x2: SourceLike, /, out: Array | None = None, *, axis: int = -1, keepdims: bool = False
) -> Array:
    """The dot products of the vectors along an axis, with `x1` conjugated. The other axes broadcast."""
    left, right = (_with_last("vecdot", x, axis) for x in arrays_of(values_of(x1, x2, out), x2))
    if left.shape[-1] != right.shape[-1]:
        raise ValueError(f"vecdot: the vectors have the lengths {left.shape[-1]} and {right.shape[-1]}")
    terms = (treadle.conj(left) if left.dtype.kind == "c" else left) * right
    result = sum(terms, -1, terms.dtype)
    return deliver("vecdot", treadle.expand_dims(result, axis) if keepdims else result, out, "same_kind")


def inner(a: SourceLike, b: SourceLike, /) -> Array:
    """The sums of products over the last axis of each, without conjugation."""
    left, right = values_of(a, b), values_of(b, a)
    return tensordot(a, b, (-1, -1)) if left.shape and len(right.shape) > 1 else _core.dot(left, right)


def outer(a: SourceLike, b: SourceLike, out: Array | None = None) -> Array:
    """The matrix of the products of each value of `a` with each of `b`. It is lazy, like other arithmetic."""
    left, right = arrays_of(values_of(a, b, out), b)
    return deliver("outer", left.reshape(left.size, 1) * right.reshape(right.size), out, "same_kind")


def tensordot(a: SourceLike, b: SourceLike, axes: Any = 2) -> Array:
    """The sums of products over pairs of axes, as `(axes_of_a, axes_of_b)`.

    A number n pairs the last n axes of `a` with the first n of `b`.
    """
    left, right = arrays_of(a, b)
    if not isinstance(axes, Iterable):
        if not 0 <= operator.index(axes) <= min(left.ndim, right.ndim):
            raise IndexError(f"tensordot: the shapes {left.shape} and {right.shape} have no {axes} axes to pair")
        axes = range(-axes, 0), range(axes)
    of_left, of_right = axes
    summed_left, kept_left = _split_axes(left, of_left)
    summed_right, kept_right = _split_axes(right, of_right)
    if [left.shape[k] for k in summed_left] != [right.shape[k] for k in summed_right]:
        raise ValueError(
            f"tensordot: the axes {summed_left} of {left.shape} and {summed_right} of {right.shape} do not match"
        )
    product = _core.matmul(_as_matrix(left, kept_left, summed_left), _as_matrix(right, summed_right, kept_right))
    return product.reshape([left.shape[k] for k in kept_left] + [right.shape[k] for k in kept_right])


def cross(
    a: SourceLike, b: SourceLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Array:
    """The cross products of vectors of three components. `axis` stands for the axes of `a`, `b` and the result."""
    if axis is not None:
        axisa = axisb = axisc = axis
    left, right = arrays_of(a, b)
    u, v = _with_last("cross", left, axisa), _with_last("cross", right, axisb)
    if u.shape[-1] != 3 or v.shape[-1] != 3:
        raise ValueError(f"cross: the vectors have {u.shape[-1]} and {v.shape[-1]} components, but must have 3")
    parts = [u[..., j] * v[..., k] - u[..., k] * v[..., j] for j, k in ((1, 2), (2, 0), (0, 1))]
    return treadle.stack(parts, axisc)


def _in_type(name: str, values: Values, dtype: DTypeLike | None) -> Values:
    if dtype is not None and not np.can_cast(values.dtype, treadle.dtype(dtype), "same_kind"):
        raise TypeError(f"{name}: an operand of {values.dtype} cannot be taken as {treadle.dtype(dtype)}; use astype")
    return converted(values, dtype)


def _multiply_into(name: str, left: Values, right: Values, out: Array) -> Array:
    if not left.shape or not right.shape:
        raise ValueError(f"{name}: each of the shapes {left.shape} and {right.shape} needs an axis")
    batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    shape = batch + left.shape[-2:-1] + right.shape[1:][-1:]
    check_out(name, to_output(out, name), shape, np.result_type(left.dtype, right.dtype), "same_kind")
    _core.matmul_into(left, right, out)
    return out


def _with_last(name: str, array: Array, axis: int) -> Array:
    """A view would compute a lazy array, so none is made without need."""
    along = checked_axis(name, axis, array.ndim)
    return array if along == array.ndim - 1 else treadle.moveaxis(array, along, -1)


def _split_axes(array: Array, chosen: Any) -> tuple[tuple[int, ...], tuple[int, ...]]:
    axes = checked_axes("tensordot", tuple(chosen) if isinstance(chosen, Iterable) else (chosen,), array.ndim)
    return axes, tuple(k for k in range(array.ndim) if k not in axes)


def _as_matrix(array: Array, rows: tuple[int, ...], columns: tuple[int, ...]) -> Array:
    return array.transpose(rows + columns).reshape(length_along(array.shape, rows), length_along(array.shape, columns))
