"""Reductions by any operator."""

import operator
from typing import NamedTuple

from .. import _core
from .._array import Array
from .._operands import AxesLike
from .operands import Input, Output, Result, new_output, pair_of, split_parts, to_input, trim
from .operators import OperatorLike, to_reducer

__all__ = ["ReducedRuns", "reduce", "reduce_by_key", "segmented_reduce"]


class ReducedRuns(NamedTuple):
    """A key and a total for each of `count` runs. Later elements are unspecified, and the count is on the device."""

    keys: Result
    totals: Result
    count: Array  # type: ignore[assignment]

    def trimmed(self) -> tuple[Result, Result]:
        """Waits for the count, and gives views of the runs' keys and totals."""
        count = int(self.count)
        return trim(self.keys, count), trim(self.totals, count)


def reduce(
    values: Input,
    op: OperatorLike = operator.add,
    neutral: Input = None,
    axis: AxesLike = None,
    *,
    keepdims: bool = False,
    out: Output = None,
) -> Result:
    """Combines values in their own type, in the row-major order of the chosen axes, which by default are all.

    `op` must be associative and `neutral` its identity, which is also the result for no values.
    """
    source = to_input(values, beside=out)
    combine = to_reducer(op, neutral, source)
    if out is None:
        return split_parts(_core.reduce_to_array(source, combine, axis, bool(keepdims)), source)
    _core.reduce_to_sink(source, combine, axis, bool(keepdims), out)
    return out


def segmented_reduce(
    values: Input, offsets: Input, op: OperatorLike = operator.add, neutral: Input = None, *, out: Output = None
) -> Result:
    """Combines, for each k, the values from `offsets[k]` up to `offsets[k + 1]`. An empty segment gives `neutral`.

    Offsets that fall, or lie outside the values, raise IndexError at the next synchronisation.
    """
    source = to_input(values, beside=(offsets, out))
    bounds = to_input(offsets, beside=(source, out))
    combine = to_reducer(op, neutral, source)
    if out is None:
        return split_parts(_core.segmented_reduce_to_array(source, bounds, combine), source)
    _core.segmented_reduce_to_sink(source, bounds, combine, out)
    return out


def reduce_by_key(
    keys: Input, values: Input, op: OperatorLike = operator.add, neutral: Input = None, *, out: Output = None
) -> ReducedRuns:
    """Combines the values of each run of equal keys. They broadcast to the keys' shape, so 1 counts the runs' lengths.

    `out` is a pair of outputs of the input's length, for the keys and the totals.
    """
    keys = to_input(keys, values, out)
    values = to_input(values, keys, out)
    if out is None:
        out = new_output(keys, keys.size, values), new_output(values, keys.size, keys)
    run_keys, totals = pair_of(out, "reduce_by_key", "keys and the totals")
    count = _core.reduce_by_key(keys, values, to_reducer(op, neutral, values), run_keys, totals)
    return ReducedRuns(run_keys, totals, count)
