"""Reductions, scans and sorts. The indices that Sources and Sinks see count from the start of the rank's block."""

import operator

from .. import _core
from .._algorithms.operands import Input, Output, Result, is_zipped, new_output, split_parts, to_input
from .._algorithms.operators import OperatorLike, to_reducer
from .._algorithms.scans import _in_place, to_scanner
from .._algorithms.sorting import as_tuple
from .._array import Array
from ._ranks import Comm, collective


def gather(block: Input, comm: Comm) -> Result:
    """The whole of a distributed array, on every rank."""
    with collective(comm) as ranks:
        source = to_input(block)
        return split_parts(_core.distributed_gather(source, ranks), source)


def reduce(values: Input, comm: Comm, op: OperatorLike = operator.add, neutral: Input = None) -> Result:
    """Combines all values of all ranks in order, as `treadle.reduce` does. Every rank gets the result."""
    with collective(comm) as ranks:
        source = to_input(values)
        return split_parts(_core.distributed_reduce(source, ranks, to_reducer(op, neutral, source)), source)


def sum(values: Input, comm: Comm) -> Array:
    """The sum of all values, on every rank. Booleans and integers are widened to 64 bits."""
    with collective(comm) as ranks:
        return _core.distributed_sum(to_input(values), ranks)._as_result()


def cumsum(values: Input, comm: Comm) -> Array:
    """This rank's block of the running sums, flattened. Booleans and integers are widened to 64 bits."""
    with collective(comm) as ranks:
        return _core.distributed_cumsum(to_input(values), ranks)


def scan(
    values: Input, comm: Comm, op: OperatorLike = operator.add, neutral: Input = None, *, out: Output = None
) -> Result:
    """This rank's block of `treadle.scan` through all values, in a new array or in `out`."""
    return _scan(values, comm, op, neutral, out, is_exclusive=False)


def exclusive_scan(
    values: Input, comm: Comm, op: OperatorLike = operator.add, neutral: Input = None, *, out: Output = None
) -> Result:
    """The same for the values before each one. As on one device, an array changes in place unless `out` is given."""
    return _scan(values, comm, op, neutral, _in_place(values, out), is_exclusive=True)


def sort(values: Input, comm: Comm, *, descending: bool = False, key_bits: int | None = None) -> Array:
    """Sorts real numbers or booleans of one axis, stably. Each rank gets its even `block` of the result."""
    with collective(comm) as ranks:
        return _core.distributed_sort(to_input(values), ranks, bool(descending), key_bits)


def sort_by_key(
    keys: Input, values: Input, comm: Comm, *, descending: bool = False, key_bits: int | None = None
) -> Result:
    """The values, or each of a tuple of them, in the order that `sort` gives the keys. The keys may be among them.

    Values have a row, of any type and shape, for each key.
    """
    with collective(comm) as ranks:
        values = as_tuple(values)
        order = to_input(keys, values)
        given = values if is_zipped(values) else (values,)
        columns = [None if column is keys else to_input(column, order) for column in given]
        done = _core.distributed_sort_by_key(order, columns, ranks, bool(descending), key_bits)
        results = tuple(
            array if column is None else split_parts(array, column) for array, column in zip(done, columns, strict=True)
        )
        return results if is_zipped(values) else results[0]


def _scan(values: Input, comm: Comm, op: OperatorLike, neutral: Input, out: Output, is_exclusive: bool) -> Result:
    with collective(comm) as ranks:
        source = to_input(values, out)
        if out is None:
            out = new_output(source, source.shape)
        run = _core.distributed_exclusive_scan if is_exclusive else _core.distributed_scan
        run(source, ranks, to_scanner(op, neutral, source, out, is_exclusive), out)
        return out
