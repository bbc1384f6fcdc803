"""Uniform random arrays. Each call hashes a fresh seed and the index with splitmix64, so none can be repeated."""

import functools
import operator
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

import treadle as tr

from ._errors import require_instance
from ._queue import CommandQueue
from .array import Array
from .tools import dtype_to_ctype

__all__ = ["fill_rand", "rand"]

_SPLITMIX = """
    ulong splitmix(ulong seed, ulong index) {
      ulong z = seed + (index + 1) * 0x9e3779b97f4a7c15UL;
      z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9UL;
      z = (z ^ z >> 27) * 0x94d049bb133111ebUL;
      return z ^ z >> 31;
    }"""


@functools.cache
def _uniform(dtype: np.dtype[Any]) -> tr.Elementwise:
    """Fills `out` from `low` on. Integers take their number, and reals the end and the last value before it."""
    name = dtype_to_ctype(dtype)
    if dtype.kind == "f":
        bits = np.finfo(dtype).nmant + 1
        bounds = f"{name} low, {name} high, {name} last"
        code = f"""const {name} u = ({name})(splitmix(seed, i) >> {64 - bits}) / ({name})(1UL << {bits});
                   out[i] = clamp((1 - u) * low + u * high, low, last)"""
    else:
        bounds = "ulong low, ulong count"
        code = f"out[i] = ({name})(low + mul_hi(splitmix(seed, i), count))"
    return tr.Elementwise(f"{name} *out, ulong seed, {bounds}", code, name="rand", preamble=_SPLITMIX)


def _bounds(dtype: np.dtype[Any], a: Any, b: Any) -> tuple[object, ...]:
    if dtype.kind == "f":
        low, high = dtype.type(a), dtype.type(b)
        if -np.inf < low < high < np.inf:
            return low, high, np.nextafter(high, low)
    elif dtype.kind in "iu":
        first, end = (operator.index(int(x) if x == int(x) else x) for x in (a, b))
        if np.iinfo(dtype).min <= first < end <= np.iinfo(dtype).max + 1 and end - first < 2**64:
            return np.uint64(first % 2**64), np.uint64(end - first)
    else:
        raise TypeError(f"rand: the array must be of integers or reals, not {dtype}")
    raise ValueError(f"rand: [{a}, {b}) must hold values, and lie within the range of {dtype}")


def fill_rand(result: Array, queue: CommandQueue | None = None, a: float = 0, b: float = 1) -> None:
    """Fills an array of integers or reals with values from `a` up to, but without, `b`."""
    require_instance(result, Array, "fill_rand")
    bounds, seed = _bounds(result.dtype, a, b), np.uint64(secrets.randbits(64))
    result._update(lambda: _uniform(result.dtype)(result._array, seed, *bounds), queue)


def rand(
    queue: CommandQueue, shape: int | Sequence[int], dtype: DTypeLike, luxury: None = None, a: float = 0, b: float = 1
) -> Array:
    """A new array that `fill_rand` has filled."""
    result = Array(queue, shape, dtype)
    fill_rand(result, queue, a, b)
    return result


def __getattr__(name: str) -> Any:
    raise AttributeError(f"clrandom.{name}: Treadle's PyOpenCL front covers only rand and fill_rand")
