"""The elementwise functions of `math`, `cmath`, `operator`, NumPy and Treadle."""

import cmath
import functools
import math
import operator
from collections.abc import Callable, Iterable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

import treadle

from .._core import DType, Kind
from . import calls, formulas, hosts, types
from .arithmetic import COMPARISONS, SPECIAL_NAMES, apply, choose, negation, to_integer
from .conversion import cast, fixed_integer, on_device, raw_as
from .memory import to_number
from .state import builder, current
from .values import Host, Thing, Value, is_python_number, type_of

Handler = Callable[..., Thing]

# fmt: off
_UNARY = [
    "abs", "abs2", "real", "imag", "conj", "angle", "sqrt", "rsqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2",
    "log10", "log1p", "sin", "cos", "tan", "sinpi", "cospi", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh",
    "acosh", "atanh", "erf", "erfc", "tgamma", "lgamma", "floor", "ceil", "trunc", "rint", "isnan", "isinf", "isfinite",
    "signbit", "negative", "invert",
]
_BINARY = [
    "add", "subtract", "multiply", "divide", "floor_divide", "mod", "fmod", "pow", "minimum", "maximum", "fmin", "fmax",
    "atan2", "hypot", "copysign", "nextafter", "bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift",
    *COMPARISONS,
]
# fmt: on


def define(modules: Iterable[ModuleType], handlers: dict[str, Any]) -> None:
    """Says how to compile those of these functions that each module has."""
    for module in modules:
        hosts.LIBRARY.update((id(vars(module)[name]), own) for name, own in handlers.items() if name in vars(module))


def operation(name: str) -> Handler:
    if name in _UNARY:
        return lambda x, /: apply(name, x)
    return lambda a, b, /: apply(name, a, b)


def formula(function: Handler) -> Handler:
    @functools.wraps(function)
    def handler(*arguments: Thing, **keywords: Thing) -> Thing:
        reads = current().reads
        host = Host(reads.constant(function), reads.objects)
        return calls.call_function(host, tuple(map(to_number, arguments)), keywords)

    return handler


def make_complex(real: Thing = 0.0, imag: Thing = None) -> Thing:
    real, imag = to_number(real), to_number(imag)
    if imag is None:
        return real if type_of(real).category == types.COMPLEX else make_complex(real, 0.0)
    if is_python_number(real) and is_python_number(imag):
        return hosts.compute(complex, real, imag)
    parts = types.common(type_of(real), type_of(imag))
    if parts.category > types.REAL:
        raise TypeError("the parts of a complex number must be real")
    whole = types.common(parts, types.weak_floating(types.COMPLEX))
    return Value(builder().make(whole.dtype, [raw_as(part, whole.dtype.element) for part in (real, imag)]), whole)


def round_(a: Thing, decimals: Thing = 0) -> Thing:
    """NumPy's, which keeps the type."""
    a, digits = to_number(a), fixed_integer(decimals, "the number of decimals")
    is_whole = type_of(a).category <= types.INTEGER
    if digits == 0 or (is_whole and digits > 0):
        return a if is_whole else apply("rint", a)
    scale, there, back = (10.0**digits, "multiply", "divide") if digits > 0 else (10.0**-digits, "divide", "multiply")
    rounded = apply(back, apply("rint", apply(there, a, scale)), scale)
    return to_integer(rounded) if is_whole else rounded


def _to_whole(name: str) -> Handler:
    return lambda x, /: to_integer(apply(name, x))


def _on_complex(handler: Handler) -> Handler:
    return lambda z, /, *rest: handler(make_complex(z), *rest)


def _ldexp(x: Thing, exponent: Thing, /) -> Value:
    real = on_device(apply("multiply", x, 1.0))
    if real.type.dtype.kind != Kind.real or type_of(exponent := to_number(exponent)).category > types.INTEGER:
        raise TypeError("ldexp takes a real and an integer")
    # Beyond these, every finite number overflows or vanishes.
    bounded = apply("maximum", apply("minimum", to_integer(exponent), 1 << 16), -(1 << 16))
    return Value(builder().ldexp(real.raw, raw_as(bounded, types.INT32)), real.type)


def _bitwise_count(x: Thing, /) -> Thing:
    magnitude = apply("abs", to_integer(x))
    return cast(apply("popcount", cast(magnitude, types.UINT64)), DType.of("uint8"))


_OPERATIONS = {name: operation(name) for name in _UNARY + _BINARY}
_FORMULAS: dict[str, Handler] = {
    name: formula(own) for name, own in vars(formulas).items() if isinstance(own, FunctionType)
}
_SHARED: dict[str, Handler] = (
    _OPERATIONS | _FORMULAS | {"fma": lambda a, b, c, /: apply("fma", a, b, c), "ldexp": _ldexp}
)

define(
    [operator], {f"__{special}__": _OPERATIONS[name] for special, name in SPECIAL_NAMES.items()} | {"not_": negation}
)
define(
    [np, treadle],
    _SHARED
    | {name: _OPERATIONS[name] for name in ("log", "hypot")}
    | {"deg2rad": _FORMULAS["radians"], "rad2deg": _FORMULAS["degrees"], "round": round_, "around": round_}
    | {"where": choose, "logical_not": negation}
    | {"complex": make_complex, "bitwise_count": _bitwise_count},
)
define(
    [math],
    _SHARED
    | {name: _to_whole(name) for name in ("floor", "ceil", "trunc")}
    | {"gamma": _OPERATIONS["tgamma"], "pow": _FORMULAS["float_power"], "isclose": _FORMULAS["is_close"]}
    | {"fmod": lambda a, b, /: apply("fmod", apply("multiply", a, 1.0), b), "sumprod": _FORMULAS["dot"]},
)
define(
    [cmath],
    {name: _on_complex(handler) for name, handler in _SHARED.items()}
    | {"phase": _OPERATIONS["angle"], "rect": _FORMULAS["rect"], "isclose": _FORMULAS["is_close"]},
)
