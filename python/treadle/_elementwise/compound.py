"""The elementwise functions that take more than arrays, or give more than one."""

import operator
from typing import Any, SupportsIndex, overload

import numpy as np

import treadle

from .. import _core
from .._array import Array
from .._operands import ArrayLike, as_array, as_arrays, store
from . import table

__all__ = [
    "allclose",
    "angle",
    "around",
    "array_equal",
    "clip",
    "complex",
    "divmod",
    "frexp",
    "if_positive",
    "isclose",
    "isneginf",
    "isposinf",
    "modf",
    "nan_to_num",
    "round",
    "where",
]

Outs = tuple[Array | None, Array | None]

_angle = _core.unary_function("angle")


@overload
def where(condition: ArrayLike, /) -> tuple[Array, ...]: ...
@overload
def where(condition: ArrayLike, x: ArrayLike, y: ArrayLike, /) -> Array: ...
def where(condition: ArrayLike, x: ArrayLike = None, y: ArrayLike = None, /) -> Array | tuple[Array, ...]:
    """`x` where the condition is not zero, else `y`. Without those two, it is `nonzero(condition)`."""
    if x is None and y is None:
        return treadle.nonzero(condition)
    if x is None or y is None:
        raise ValueError("where: give both x and y, or neither")
    return _core.where(_beside(condition, x, y), x, y)


def if_positive(criterion: ArrayLike, x: ArrayLike, y: ArrayLike, /, out: Array | None = None) -> Array:
    """`x` where the criterion is above 0, else `y`."""
    return store("if_positive", _core.if_positive(_beside(criterion, x, y), x, y), out)


def clip(
    a: ArrayLike,
    a_min: ArrayLike = None,
    a_max: ArrayLike = None,
    out: Array | None = None,
    *,
    min: ArrayLike = None,
    max: ArrayLike = None,
) -> Array:
    """minimum(maximum(a, a_min), a_max), where None leaves a side open. The bounds are also called `min` and `max`."""
    if min is not None or max is not None:
        if a_min is not None or a_max is not None:
            raise ValueError("clip: give a_min and a_max, or min and max, not both")
        a_min, a_max = min, max
    array = _beside(a, a_min, a_max)
    # A bound that is too wide for a Scalar clips no integer.
    if type(a_min) is int and a_min < -(2**63) and array.dtype.kind in "iu":
        a_min = None
    if type(a_max) is int and a_max >= 2**64 and array.dtype.kind in "iu":
        a_max = None
    return store("clip", _core.clip(array, a_min, a_max), out)


def round(a: ArrayLike, decimals: SupportsIndex = 0, out: Array | None = None) -> Array:
    """The nearest multiple of 10^-decimals. Halves go to the even one."""
    places = operator.index(decimals)
    if abs(places) >= 2**31:
        raise OverflowError(f"round: {places} decimals do not fit 32 bits")
    return store("round", _core.round_to(as_array(a), places), out)


around = round


def nan_to_num(
    x: ArrayLike, copy: bool = True, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Array:
    """Replaces NaN and the infinities; those, by default, with the largest finite numbers. `copy=False` is in place."""
    array = as_array(x)
    limits = (None if limit is None else float(limit) for limit in (posinf, neginf))
    return store("nan_to_num", _core.nan_to_num(array, float(nan), *limits), None if copy else array)


def angle(z: ArrayLike, deg: bool = False) -> Array:
    """The angle of a complex number from the real axis, in radians or degrees."""
    return _angle(z) * (180 / np.pi) if deg else _angle(z)


def complex(real: ArrayLike, imag: ArrayLike, /) -> Array:
    """Complex numbers from their parts. Unlike `real + 1j * imag`, it keeps infinities and the signs of zeros."""
    return _core.from_parts(real, imag)


def isposinf(x: ArrayLike, out: Array | None = None) -> Array:
    """Whether x is positive infinity."""
    array = as_array(x)
    return table.logical_and(table.isinf(array), array > 0, out)


def isneginf(x: ArrayLike, out: Array | None = None) -> Array:
    """Whether x is negative infinity."""
    array = as_array(x)
    return table.logical_and(table.isinf(array), array < 0, out)


def isclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Array:
    """Whether |a - b| <= atol + rtol * |b|. An infinity is close only to itself."""
    return _core.isclose(a, b, float(rtol), float(atol), bool(equal_nan))


def allclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds everywhere. It waits for the device."""
    return bool(treadle.all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Whether two arrays have the same shape and equal elements. It waits for the device."""
    a, b = as_arrays((a1, a2))
    if a.shape != b.shape:
        return False
    return bool(treadle.all((a == b) | (table.isnan(a) & table.isnan(b)) if equal_nan else a == b))


def frexp(x: ArrayLike, /, *, out: Outs = (None, None)) -> tuple[Array, Array]:
    """The mantissa, whose size is in [0.5, 1), and the int32 exponent. 0, NaN and the infinities have exponent 0."""
    return _store_both("frexp", _core.frexp(as_array(x)), out)


def modf(x: ArrayLike, /, *, out: Outs = (None, None)) -> tuple[Array, Array]:
    """The fraction and the whole part, each with the sign of x."""
    return _store_both("modf", _core.modf(as_array(x)), out)


def divmod(x1: ArrayLike, x2: ArrayLike, /, *, out: Outs = (None, None)) -> tuple[Array, Array]:
    """x1 // x2 and x1 % x2."""
    return _store_both("divmod", (table.floor_divide(x1, x2), table.remainder(x1, x2)), out)


def _beside(value: ArrayLike, *others: Any) -> Array:
    if isinstance(value, Array):
        return value
    return as_arrays((value, *(other for other in others if isinstance(other, Array))))[0]


def _store_both(operation: str, results: tuple[Array, Array], out: Outs) -> tuple[Array, Array]:
    if not isinstance(out, tuple) or len(out) != 2:
        raise TypeError(f"{operation}: out must be a tuple of two arrays, of which either may be None")
    return store(operation, results[0], out[0]), store(operation, results[1], out[1])
