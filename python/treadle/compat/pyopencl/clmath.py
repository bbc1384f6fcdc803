"""OpenCL's mathematical functions, on arrays. They are lazy, and keep the type of reals and complex numbers."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

import treadle as tr

from . import _bessel
from ._queue import CommandQueue
from .array import Array
from .array._arithmetic import common_type, converted, lazily
from .tools import dtype_to_ctype


class _Unary(Protocol):
    def __call__(self, array: Array, queue: CommandQueue | None = None) -> Array: ...


@functools.cache
def _built_in(name: str, dtype: np.dtype[Any], arity: int) -> tr.Ufunc:
    """A function of OpenCL C, on operands and a result of one real type."""
    if dtype.kind != "f":
        raise TypeError(f"{name}: it takes float32 or float64, not {dtype}; convert the array with astype")
    names = "xy"[:arity]
    parameters = ", ".join(f"{dtype_to_ctype(dtype)} {operand}" for operand in names)
    return tr.Ufunc(tr.Snippet(parameters, f"{name}({', '.join(names)})", result=dtype, name=name))


def _unary(name: str, meaning: str, own: Callable[[tr.Array], tr.Array] | None = None) -> _Unary:
    def function(array: Array, queue: CommandQueue | None = None) -> Array:
        return array._mapped(own or _built_in(name, array.dtype, 1), queue)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{meaning}, of each element x."
    return function


def _not_a_number(codes: tr.Array) -> tr.Array:
    return tr.full(codes.shape, np.nan, np.float64 if codes.dtype.itemsize == 8 else np.float32, device=codes.device)


acos = _unary("acos", "The inverse cosine", tr.arccos)
acosh = _unary("acosh", "The inverse hyperbolic cosine", tr.arccosh)
acospi = _unary("acospi", "acos(x) / pi")
asin = _unary("asin", "The inverse sine", tr.arcsin)
asinh = _unary("asinh", "The inverse hyperbolic sine", tr.arcsinh)
asinpi = _unary("asinpi", "asin(x) / pi")
atan = _unary("atan", "The inverse tangent", tr.arctan)
atanh = _unary("atanh", "The inverse hyperbolic tangent", tr.arctanh)
atanpi = _unary("atanpi", "atan(x) / pi")
cbrt = _unary("cbrt", "The cube root", tr.cbrt)
ceil = _unary("ceil", "The least whole number that is not smaller", tr.ceil)
cos = _unary("cos", "The cosine", tr.cos)
cosh = _unary("cosh", "The hyperbolic cosine", tr.cosh)
cospi = _unary("cospi", "cos(pi x)", tr.cospi)
erf = _unary("erf", "The error function", tr.erf)
erfc = _unary("erfc", "1 - erf(x)", tr.erfc)
exp = _unary("exp", "e to the power x", tr.exp)
exp2 = _unary("exp2", "2 to the power x", tr.exp2)
exp10 = _unary("exp10", "10 to the power x")
expm1 = _unary("expm1", "exp(x) - 1", tr.expm1)
fabs = _unary("fabs", "The absolute value", tr.fabs)
floor = _unary("floor", "The greatest whole number that is not larger", tr.floor)
ilogb = _unary("ilogb", "The binary exponent, as C's int has it")
lgamma = _unary("lgamma", "log |tgamma(x)|", tr.lgamma)
log = _unary("log", "The natural logarithm", tr.log)
log2 = _unary("log2", "The logarithm to base 2", tr.log2)
log10 = _unary("log10", "The logarithm to base 10", tr.log10)
log1p = _unary("log1p", "log(1 + x)", tr.log1p)
logb = _unary("logb", "The binary exponent")
nan = _unary("nan", "NaN, in the real type of the same width and whatever the value", _not_a_number)
rint = _unary("rint", "The nearest whole number, with halves going to the even one", tr.rint)
round = _unary("round", "The nearest whole number, with halves going away from zero")
sin = _unary("sin", "The sine", tr.sin)
sinh = _unary("sinh", "The hyperbolic sine", tr.sinh)
sinpi = _unary("sinpi", "sin(pi x)", tr.sinpi)
sqrt = _unary("sqrt", "The square root", tr.sqrt)
tan = _unary("tan", "The tangent", tr.tan)
tanh = _unary("tanh", "The hyperbolic tangent", tr.tanh)
tanpi = _unary("tanpi", "tan(pi x)")
tgamma = _unary("tgamma", "The gamma function", tr.tgamma)
trunc = _unary("trunc", "The whole part", tr.trunc)


def _binary(function: Callable[..., Any], x: Array, y: Array, queue: CommandQueue | None) -> Array:
    dtype = common_type(x, y)
    return lazily(lambda *values: function(*(converted(value, dtype) for value in values)), x, y, queue=queue)


def _both(function: Callable[[tr.Array], Any], array: Array, queue: CommandQueue | None) -> tuple[Array, Array]:
    first, second = (array._derive(part, queue, is_fortran=array._is_fortran) for part in function(array._laid_out))
    return first, second


def atan2(y: Array, x: Array, queue: CommandQueue | None = None) -> Array:
    """The angle of each point (x, y)."""
    return _binary(tr.arctan2, y, x, queue)


def atan2pi(y: Array, x: Array, queue: CommandQueue | None = None) -> Array:
    """atan2(y, x) / pi."""
    return _binary(_built_in("atan2pi", common_type(y, x), 2), y, x, queue)


def fmod(arg: Array, mod: Array, queue: CommandQueue | None = None) -> Array:
    """The remainders of `arg / mod`, with the sign of `arg`."""
    return _binary(tr.fmod, arg, mod, queue)


def frexp(arg: Array, queue: CommandQueue | None = None) -> tuple[Array, Array]:
    """The significands, whose size is in [0.5, 1), and the int32 exponents."""
    return _both(tr.frexp, arg, queue)


def ldexp(significand: Array, exponent: Array, queue: CommandQueue | None = None) -> Array:
    """`significand * 2 ** exponent`, where an exponent loses its fraction."""
    return lazily(lambda x, n: tr.ldexp(x, converted(n, np.dtype(np.int32))), significand, exponent, queue=queue)


def modf(arg: Array, queue: CommandQueue | None = None) -> tuple[Array, Array]:
    """The fractions and the whole parts, each with the sign of its element."""
    return _both(tr.modf, arg, queue)


def _special(name: str, code: str, n: int, x: Array, kinds: str, queue: CommandQueue | None) -> Array:
    if x.dtype.kind not in kinds:
        wanted = {"f": "reals", "c": "complex numbers", "fc": "reals or complex numbers"}[kinds]
        raise TypeError(f"{name}: it takes {wanted}, not {x.dtype}")
    if abs(operator.index(n)) > _bessel.MAX_ORDER:
        raise ValueError(f"{name}: the size of the order may be up to {_bessel.MAX_ORDER}, not {n}")

    def work() -> tr.Array:
        arguments = n, converted(x._laid_out, np.dtype(np.complex128))
        values: tr.Array = tr.evaluate(tr.Source(_bessel.snippet(code), arguments).astype(x.dtype))
        return values

    return x._compute(work, queue, is_fortran=x._is_fortran)


def bessel_jn(n: int, x: Array, queue: CommandQueue | None = None) -> Array:
    """Bessel's function of the first kind and order n, of reals or complex numbers. It needs float64."""
    return _special("bessel_jn", "bessel_j", n, x, "fc", queue)


def bessel_yn(n: int, x: Array, queue: CommandQueue | None = None) -> Array:
    """Bessel's function of the second kind and order n, of reals. It needs float64."""
    return _special("bessel_yn", "bessel_y", n, x, "f", queue)


def hankel_01(x: Array, queue: CommandQueue | None = None) -> tuple[Array, Array]:
    """Hankel's functions of the first kind and orders 0 and 1, of complex numbers. It needs float64."""
    return _special("hankel_01", "hankel", 0, x, "c", queue), _special("hankel_01", "hankel", 1, x, "c", queue)
