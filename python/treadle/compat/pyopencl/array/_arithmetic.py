"""Lazy elementwise operations on arrays and scalars, with PyOpenCL's result types."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np

import treadle as tr
from treadle.compat import pyopencl as cl

from ._base import ArrayBase

if TYPE_CHECKING:
    from ._array import Array

_Method: TypeAlias = Callable[[Any, Any], Any]

SCALARS = (float, int, complex, np.number, np.bool_)
_OPERANDS = (ArrayBase, *SCALARS)
_SINGLE: dict[np.dtype[Any], np.dtype[Any]] = {
    np.dtype(np.float64): np.dtype(np.float32),
    np.dtype(np.complex128): np.dtype(np.complex64),
}


class DoubleDowncastWarning(UserWarning):
    """A result has single precision, since the device has no float64."""


def lazily(function: Callable[..., Any], *operands: Any, queue: cl.CommandQueue | None = None) -> Array:
    """An elementwise function of Treadle's arrays and scalars, applied to arrays and scalars.

    The result is in Fortran order if all operands that have axes are.
    """
    arrays = [operand for operand in operands if isinstance(operand, ArrayBase)]
    first = arrays[0]
    fortran = next((array for array in arrays if array._is_fortran), None)
    is_fortran = fortran is not None and all(
        not array.ndim or (array._is_fortran and array.ndim == fortran.ndim) for array in arrays
    )
    values = [
        operand if not isinstance(operand, ArrayBase) else operand._laid_out if is_fortran else operand._array
        for operand in operands
    ]
    queue = queue or first.queue or arrays[-1].queue
    return cast("Array", first._derive(function(*values), queue, is_fortran=is_fortran))


def converted(value: Any, dtype: np.dtype[Any]) -> Any:
    """Treadle's array or a scalar, as another type."""
    if not isinstance(value, tr.Array):
        return dtype.type(value)
    return value if value.dtype == dtype else value.astype(dtype)


def _numpy_type(operands: tuple[Any, ...], divides: bool) -> np.dtype[Any]:
    dtype = np.result_type(*(operand.dtype if isinstance(operand, ArrayBase) else operand for operand in operands))
    return np.dtype(np.float64) if divides and dtype.kind in "biu" else dtype


def _has_float64(operands: tuple[Any, ...]) -> bool:
    array = next(operand for operand in operands if isinstance(operand, ArrayBase))
    return array.context._device.capabilities.has_float64


def common_type(*operands: Any, divides: bool = False) -> np.dtype[Any]:
    """NumPy's result type, or its single form where the device has no float64."""
    dtype = _numpy_type(operands, divides)
    if dtype not in _SINGLE or _has_float64(operands):
        return dtype
    message = f"the device has no float64, so this gives {_SINGLE[dtype]} where NumPy gives {dtype}"
    warnings.warn(message, DoubleDowncastWarning, stacklevel=4)
    return _SINGLE[dtype]


def promoting(function: Callable[..., Any], *operands: Any) -> Callable[..., Any]:
    """The function, made to work in the common type of these operands."""
    if _has_float64(operands):
        return function
    dtype = common_type(*operands, divides=function is operator.truediv)
    return lambda *values: function(*(converted(value, dtype) for value in values))


def arithmetic(operation: Callable[[Any, Any], Any]) -> tuple[_Method, _Method, _Method]:
    """The methods for `a + b`, `b + a` and `a += b`, and their like."""

    def forward(self: Array, other: Any) -> Any:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        return lazily(promoting(operation, self, other), self, other)

    def reflected(self: Array, other: Any) -> Any:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        return lazily(promoting(operation, other, self), other, self)

    def in_place(self: Array, other: Any) -> Any:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        # Unlike NumPy, PyOpenCL truncates a real sum or product into integers.
        dtype = _numpy_type((self, other), divides=operation is operator.truediv)
        if (dtype.kind == "c" or operation is operator.truediv) and not np.can_cast(dtype, self.dtype, "same_kind"):
            raise TypeError(f"an array of {self.dtype} cannot take a result of {dtype} in place; make a new array")
        function = promoting(operation, self, other)

        def work() -> None:
            target = self._stored
            target[...] = function(target, other._array if isinstance(other, ArrayBase) else other)

        self._update(work)
        return self

    return forward, reflected, in_place


def as_flags(test: Callable[..., Any]) -> Callable[..., Any]:
    """A test that gives PyOpenCL's truth values, which are int8."""
    return lambda *values: test(*values).astype(np.int8)


def comparison(operation: Callable[[Any, Any], Any]) -> _Method:
    """The method for `a < b`, and its like."""
    flags = as_flags(operation)

    def compare(self: Array, other: Any) -> Any:
        return lazily(flags, self, other) if isinstance(other, _OPERANDS) else NotImplemented

    return compare
