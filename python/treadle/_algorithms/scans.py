"""Scans by any operator."""

import operator

import numpy as np

from .. import _core
from .._array import Array
from .._operands import AxesLike, SourceBase
from .operands import Input, Output, Result, leaves, new_output, to_input
from .operators import OperatorLike, has_neutral, to_operator

__all__ = ["exclusive_scan", "inclusive_scan", "scan"]


def scan(
    values: Input,
    op: OperatorLike = operator.add,
    neutral: Input = None,
    axis: AxesLike = None,
    *,
    segment_starts: Input = None,
    sequential: bool = False,
    out: Output = None,
) -> Result:
    """Combines the values up to each one, in their own type, into a new array of their shape or into `out`.

    A function as `out` is called as `out(i, item, prev_item, last_item)`, and may leave out trailing values: `item`
    includes the value at `i`, `prev_item` does not, and `last_item` is the total. The scan runs through the chosen
    axes, by default all, and afresh where `segment_starts` is not zero; `prev_item` is `neutral` at each start.
    `sequential` runs it strictly in order, for debugging.
    """
    return _scan(values, op, neutral, axis, segment_starts, sequential, out, is_exclusive=False)


def inclusive_scan(
    values: Input,
    op: OperatorLike = operator.add,
    neutral: Input = None,
    axis: AxesLike = None,
    *,
    segment_starts: Input = None,
    sequential: bool = False,
    out: Output = None,
) -> Result:
    """`scan`, which works in place unless `out` is given or the values are a Source."""
    return _scan(values, op, neutral, axis, segment_starts, sequential, _in_place(values, out), is_exclusive=False)


def exclusive_scan(
    values: Input,
    op: OperatorLike = operator.add,
    neutral: Input = None,
    axis: AxesLike = None,
    *,
    segment_starts: Input = None,
    sequential: bool = False,
    out: Output = None,
) -> Result:
    """Combines the values before each one, and works in place unless `out` is given or the values are a Source.

    A function as `out` is called as `out(i, prev_item)`.
    """
    return _scan(values, op, neutral, axis, segment_starts, sequential, _in_place(values, out), is_exclusive=True)


def to_scanner(
    op: OperatorLike, neutral: Input, source: Array | _core.Source, out: Output, is_exclusive: bool
) -> _core.Operator:
    """A scan needs no neutral value if nothing can see it."""
    if neutral is None and not has_neutral(op) and not is_exclusive and _is_stored(out):
        neutral = np.zeros((), source.dtype)[()]
    return to_operator(op, neutral, source)


def _in_place(values: Input, out: Output) -> Output:
    return values if out is None and not isinstance(values, SourceBase) and not callable(values) else out


def _scan(
    values: Input,
    op: OperatorLike,
    neutral: Input,
    axis: AxesLike,
    starts: Input,
    sequential: bool,
    out: Output,
    is_exclusive: bool,
) -> Result:
    source = to_input(values, starts, out)
    if starts is not None:
        starts = to_input(starts, source, out)
    if out is None:
        out = new_output(source, source.shape, starts)
    _core.scan(
        source, to_scanner(op, neutral, source, out, is_exclusive), out, is_exclusive, axis, starts, bool(sequential)
    )
    return out


def _is_stored(out: Output) -> bool:
    return all(isinstance(part, Array) for part in leaves([out]))
