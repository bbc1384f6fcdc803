"""Elementwise choices and logic."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import treadle as tr
from treadle.compat import pyopencl as cl

from ._arithmetic import as_flags, lazily, promoting
from ._array import Array
from ._creation import to_device

__all__ = ["if_positive", "logical_and", "logical_not", "logical_or", "maximum", "minimum"]


def _has_array(*operands: Any) -> bool:
    return any(isinstance(operand, Array) for operand in operands)


def _delivered(result: Any, out: Array | None, queue: cl.CommandQueue | None) -> Any:
    if out is None:
        return result
    if isinstance(out, Array):
        out.setitem(..., result, queue or out.queue or getattr(result, "queue", None))
    else:
        out[...] = result
    return out


def if_positive(
    criterion: Any, then_: Any, else_: Any, out: Array | None = None, queue: cl.CommandQueue | None = None
) -> Any:
    """`then_` where the criterion is above 0, and `else_` elsewhere. Three scalars give a result on the host."""
    if not _has_array(criterion, then_, else_):
        return _delivered(np.where(criterion > 0, then_, else_), out, queue)
    result = lazily(lambda test, a, b: tr.where(test > 0, a, b), criterion, then_, else_, queue=queue)
    return _delivered(result, out, queue)


def maximum(a: Any, b: Any, out: Array | None = None, queue: cl.CommandQueue | None = None) -> Any:
    """The larger of each pair, or NaN if either is. Two scalars give a scalar."""
    result = lazily(promoting(tr.maximum, a, b), a, b, queue=queue) if _has_array(a, b) else np.maximum(a, b)
    return _delivered(result, out, queue)


def minimum(a: Any, b: Any, out: Array | None = None, queue: cl.CommandQueue | None = None) -> Any:
    """The smaller of each pair, or NaN if either is. Two scalars give a scalar."""
    result = lazily(promoting(tr.minimum, a, b), a, b, queue=queue) if _has_array(a, b) else np.minimum(a, b)
    return _delivered(result, out, queue)


def _logic(test: Callable[..., Any], operands: list[Any], out: Array | None, queue: cl.CommandQueue | None) -> Any:
    if not _has_array(*operands):
        queue = queue or (None if out is None else out.queue)
        if queue is None:
            raise ValueError("a logical function of scalars alone needs a queue")
        operands[0] = to_device(queue, np.asarray(bool(operands[0])))
    truths = [operand if isinstance(operand, Array) else bool(operand) for operand in operands]
    return _delivered(lazily(as_flags(test), *truths, queue=queue), out, queue)


def logical_and(x1: Any, x2: Any, /, out: Array | None = None, queue: cl.CommandQueue | None = None) -> Any:
    """Whether neither is zero, as int8."""
    return _logic(tr.logical_and, [x1, x2], out, queue)


def logical_or(x1: Any, x2: Any, /, out: Array | None = None, queue: cl.CommandQueue | None = None) -> Any:
    """Whether either is not zero, as int8."""
    return _logic(tr.logical_or, [x1, x2], out, queue)


def logical_not(x: Any, /, out: Array | None = None, queue: cl.CommandQueue | None = None) -> Any:
    """Whether it is zero, as int8."""
    return _logic(tr.logical_not, [x], out, queue)
