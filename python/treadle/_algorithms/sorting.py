"""Stable sorts by keys, within segments, and by a comparison."""

from collections.abc import Callable
from typing import Any

from .. import _core
from .._array import Array
from .._operands import SourceBase
from .operands import Input, Output, Result, device_among, is_zipped, new_output, to_input
from .snippets import WithArguments, to_test

__all__ = ["Comparison", "merge_sort", "segmented_argsort", "segmented_sort", "segmented_sort_by_key", "sort_by_key"]


class Comparison(WithArguments):
    """An order by a Snippet with a value, which says whether `a` comes before `b`. A function needs no Comparison."""


def sort_by_key(
    keys: Input,
    values: Input,
    axis: int = -1,
    *,
    descending: bool = False,
    key_bits: int | None = None,
    out: Output = None,
) -> Result:
    """The values, or each of a tuple of them, in the order of the keys. The keys may be among them.

    Keys are booleans or numbers, and NaN comes last in both directions. Integers count only by their low `key_bits`
    bits, as an unsigned number. `out` may be the arrays that are sorted.
    """
    return _sort_by_key(keys, values, None, (axis, bool(descending), key_bits), out)


def segmented_sort_by_key(
    keys: Input,
    values: Input,
    offsets: Input,
    *,
    descending: bool = False,
    key_bits: int | None = None,
    out: Output = None,
) -> Result:
    """`sort_by_key` within the segments of `segmented_sort`."""
    bounds = to_input(offsets, beside=(keys, values, out))
    return _sort_by_key(keys, values, bounds, (-1, bool(descending), key_bits), out)


def segmented_sort(
    values: Input, offsets: Input, *, descending: bool = False, key_bits: int | None = None, out: Output = None
) -> Result:
    """Sorts each segment of one axis, from `offsets[k]` up to `offsets[k + 1]`. Other values keep their places.

    Offsets that fall, or lie outside the values, raise IndexError at the next synchronisation.
    """
    source = to_input(values, out, beside=offsets)
    if out is None:
        out = new_output(source, source.shape, offsets)
    _core.segmented_sort(source, to_input(offsets, beside=(source, out)), out, (-1, bool(descending), key_bits))
    return out


def segmented_argsort(
    keys: Input, offsets: Input, *, descending: bool = False, key_bits: int | None = None, out: Output = None
) -> Result:
    """The int64 positions, counted from the start of the keys, that put each segment in order."""
    source = to_input(keys, out, beside=offsets)
    if out is None:
        out = _core.empty(source.shape, "int64", device_among(source, offsets))
    _core.segmented_argsort(source, to_input(offsets, beside=(source, out)), out, (-1, bool(descending), key_bits))
    return out


def merge_sort(values: Input, less: Callable[..., Any] | Comparison, axis: int = -1, *, out: Output = None) -> Result:
    """Sorts values of any type, where `less(a, b)` says whether `a` must come before `b`.

    It must be a strict weak order, or else values may be repeated and others lost. `out` may be the sorted array.
    """
    if not isinstance(less, Comparison) and not callable(less):
        raise TypeError(f"merge_sort: less is a function of two values or a Comparison, not {type(less).__name__}")
    source = to_input(values, out)
    if out is None:
        out = new_output(source, source.shape)
    _core.merge_sort(source, to_test(_core.Comparison, less), out, axis)
    return out


def _sort_by_key(
    keys: Input, values: Input, offsets: Array | _core.Source | None, options: tuple[int, bool, int | None], out: Output
) -> Result:
    values, out = as_tuple(values), as_tuple(out)
    order = to_input(keys, values, out, beside=offsets)
    # Arrays that travel apart may be sorted in place one by one, and the keys among them travel only once.
    are_apart = is_zipped(values) and (out is None or (isinstance(out, tuple) and len(out) == len(values)))
    columns = [
        order if column is keys else to_input(column, order, values, out)
        for column in (values if are_apart else [values])
    ]
    if out is None:
        made = tuple(new_output(column, order.shape, order, *columns, offsets) for column in columns)
        out = made if are_apart else made[0]
    _core.sort_by_key(order, columns, offsets, out if are_apart else [out], options)
    return out


def as_tuple(operands: Any) -> Any:
    """A list of Arrays or Sources is no host array."""
    if isinstance(operands, list) and operands and isinstance(operands[0], Array | SourceBase):
        return tuple(operands)
    return operands
