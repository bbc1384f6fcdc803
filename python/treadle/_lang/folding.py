"""Arithmetic on Python's numbers, which the host does before each launch, with all their bits.

It must not raise, since the device may never reach the expression. So it gives what the device would.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

#: Larger powers and shifts would fit no type, and could take very long.
_LARGEST_EXPONENT = 1100

_INFALLIBLE: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negative": operator.neg,
    "abs": abs,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, complex) or isinstance(exponent, complex):
        return base**exponent
    is_whole = isinstance(base, int) and isinstance(exponent, int) and exponent >= 0
    return base**exponent if is_whole and (exponent <= _LARGEST_EXPONENT or abs(base) < 2) else math.pow(base, exponent)


_FALLIBLE: dict[str, Callable[..., Any]] = {
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "mod": operator.mod,
    "pow": _power,
    "invert": lambda x: ~int(x) if isinstance(x, bool) else ~x,
    "left_shift": lambda x, count: x << count if 0 <= count <= _LARGEST_EXPONENT else 0,
    "right_shift": lambda x, count: x >> (count if count >= 0 else _LARGEST_EXPONENT),
    "tgamma": math.gamma,
    "rsqrt": lambda x: 1 / math.sqrt(x) if x else math.inf,
}


@functools.cache
def on_host(name: str) -> Callable[..., Any] | None:
    """The host's form of one of the builder's operations, if it has one."""
    if name in _INFALLIBLE:
        return _INFALLIBLE[name]
    numpy = getattr(np, name, None)
    python = _FALLIBLE.get(name) or (None if name in ("floor", "ceil", "trunc") else getattr(math, name, None))
    if python is None and numpy is None:
        return None

    def compute(*operands: Any) -> Any:
        if python is not None and (name in _FALLIBLE or complex not in map(type, operands)):
            try:
                return python(*operands)
            except (ArithmeticError, ValueError):
                pass
        if numpy is None:
            return math.nan
        with np.errstate(all="ignore"):
            return np.asarray(numpy(*(x + 0.0 if name == "pow" else x for x in operands))).item()

    return compute


def to_integer(number: Any) -> int:
    """It saturates, and takes NaN as 0."""
    if isinstance(number, int | np.integer):
        return int(number)
    return 0 if number != number else int(max(-(1 << 63), min((1 << 63) - 1, number)))
