"""Diagonals and triangles."""

import operator
from typing import SupportsIndex

import numpy as np

import treadle

from .. import _core
from .._array import Array
from .._imported import to_output
from .._operands import ArrayLike, as_array
from .views import axis_of

__all__ = ["diag", "diagonal", "fill_diagonal", "tril", "triu"]


def diagonal(a: ArrayLike, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1) -> Array:
    """A view of the elements [i, i + offset] of two axes, as a last axis in their place. It can be written to."""
    array = as_array(a)
    rows, columns = (axis_of("diagonal", axis, array.ndim) for axis in (axis1, axis2))
    return _core.diagonal(array, _clamped(offset, array.shape[rows], array.shape[columns]), rows, columns)


def diag(v: ArrayLike, k: SupportsIndex = 0) -> Array:
    """A view of the diagonal `k` of a matrix, or a new matrix that has an array of one axis there."""
    array = as_array(v)
    if array.ndim == 2:
        return diagonal(array, k)
    if array.ndim != 1:
        raise ValueError(f"diag: the array has the shape {array.shape}; it must have one axis or two")
    side = array.size + abs(operator.index(k))
    matrix = treadle.zeros((side, side), array.dtype, device=array.device)
    diagonal(matrix, k)[...] = array
    return matrix


def fill_diagonal(a: Array, val: ArrayLike) -> None:
    """Sets the elements [i, i, ...]. Too few values repeat."""
    a = to_output(a, "fill_diagonal")
    if a.ndim < 2 or (a.ndim > 2 and len(set(a.shape)) > 1):
        raise ValueError(f"fill_diagonal: the shape is {a.shape}; it needs two axes, or more of one extent")
    line = a
    while line.ndim > 1:
        line = diagonal(line)
    if treadle.ndim(val) == 0:
        line[...] = val
    else:
        treadle.put(line, treadle.arange(line.size, device=a.device), val)


def tril(m: ArrayLike, k: SupportsIndex = 0) -> Array:
    """Zeros above the diagonal `k` of the last two axes, and the elements elsewhere. It is lazy."""
    array = as_array(m)
    rows, columns = _positions("tril", array, k)
    return treadle.where(columns <= rows, array, np.zeros((), array.dtype)[()])


def triu(m: ArrayLike, k: SupportsIndex = 0) -> Array:
    """Zeros below the diagonal `k` of the last two axes, and the elements elsewhere. It is lazy."""
    array = as_array(m)
    rows, columns = _positions("triu", array, k)
    return treadle.where(columns >= rows, array, np.zeros((), array.dtype)[()])


def _clamped(offset: SupportsIndex, rows: int, columns: int) -> int:
    """All diagonals beyond the corners are alike."""
    return max(-rows, min(operator.index(offset), columns))


def _positions(operation: str, array: Array, offset: SupportsIndex) -> tuple[Array, Array]:
    """The numbers of the rows and columns, which are equal on a diagonal. One axis stands for the rows of a square."""
    if array.ndim == 0:
        raise ValueError(f"{operation}: the array has no axes")
    rows, columns = (array.shape * 2)[-2:]
    first = _clamped(offset, rows, columns)
    device = array.device
    return treadle.arange(first, first + rows, device=device)[:, None], treadle.arange(columns, device=device)
