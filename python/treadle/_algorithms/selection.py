"""Selections, which keep some values in their order and never wait for the device."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from .. import _core
from .._array import Array
from .operands import Input, Output, Result, new_output, pair_of, to_input, trim
from .snippets import WithArguments, to_test

__all__ = ["Partition", "Predicate", "Selection", "copy_if", "partition_if", "remove_if", "unique_consecutive"]

#: A mask that broadcasts to the values' shape, a function of a value, or a Predicate.
PredicateLike: TypeAlias = Any


class Predicate(WithArguments):
    """A test by a Snippet with a value, which sees `i`, `n` and the value `a`.

    For `unique_consecutive` it sees the earlier `a` and the later `b`. A function or mask needs no Predicate.
    """


class Selection(NamedTuple):
    """The first `count` of `values` were chosen. The count is an int64 on the device."""

    values: Result
    count: Array  # type: ignore[assignment]

    def trimmed(self) -> Result:
        """Waits for the count, and gives a view of the chosen values."""
        return trim(self.values, int(self.count))


class Partition(NamedTuple):
    """The values for which a predicate holds, and the others."""

    selected: Selection
    rejected: Selection


def copy_if(values: Input, predicate: PredicateLike, *, out: Output = None) -> Selection:
    """Chooses the values for which a function holds, or where a mask is not zero.

    `out` gets each with its position among those chosen. An array's size is its capacity: values that do not fit are
    dropped but counted, and elements past the count are left alone. It may be the input.
    """
    return _select(_core.copy_if, values, predicate, out)


def remove_if(values: Input, predicate: PredicateLike, *, out: Output = None) -> Selection:
    """Chooses the values that `copy_if` would not."""
    return _select(_core.remove_if, values, predicate, out)


def unique_consecutive(values: Input, equal: PredicateLike = None, *, out: Output = None) -> Selection:
    """Drops each value that equals the one before it in the input, by `equal(earlier, later)` or in every part."""
    return _select(_core.unique_consecutive, values, _core.Predicate.equal() if equal is None else equal, out)


def partition_if(values: Input, predicate: PredicateLike, *, out: Output = None) -> Partition:
    """Does `copy_if` and `remove_if` in one pass. `out` is a pair of outputs, for the one and the other."""
    source = to_input(values, predicate, beside=out)
    if out is None:
        out = new_output(source, source.size, predicate), new_output(source, source.size, predicate)
    selected, rejected = pair_of(out, "partition_if", "selected and the rejected values")
    count = _core.partition_if(source, _to_predicate(predicate, source), selected, rejected)
    return Partition(Selection(selected, count), Selection(rejected, source.size - count))


def _select(run: Callable[..., Array], values: Input, predicate: PredicateLike, out: Output) -> Selection:
    source = to_input(values, predicate, beside=out)
    if out is None:
        out = new_output(source, source.size, predicate)
    return Selection(out, run(source, _to_predicate(predicate, source), out))


def _to_predicate(predicate: PredicateLike, values: Array | _core.Source) -> object:
    if isinstance(predicate, Array | _core.Predicate):
        return predicate
    is_code = isinstance(predicate, Predicate) or callable(predicate)
    return to_test(_core.Predicate, predicate) if is_code else to_input(predicate, values)
