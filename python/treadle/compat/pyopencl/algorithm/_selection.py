"""Selections. Each keeps the order, and gives full-length arrays with a count on the device and an event.

The code sees `ary`, `i`, the element type `item_t`, and the `extra_args`, (name, Array or NumPy scalar) pairs.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

import treadle as tr

from .. import _snippets
from .._events import Event, WaitList
from .._queue import CommandQueue
from .._snippets import Parameter
from ..array import Array, empty_like
from ..array._base import enqueued

__all__ = ["copy_if", "partition", "remove_if", "unique"]

_Extra: TypeAlias = Sequence[tuple[str, Any]] | None


@functools.lru_cache(maxsize=256)
def _test(name: str, parameters: tuple[Parameter, ...], code: str, preamble: str) -> tr.Snippet:
    aliases = _snippets.typedefs({"item_t": parameters[0].dtype}, preamble, code)
    return tr.Snippet(parameters, code, result=np.bool_, name=name, preamble=f"{aliases} {preamble}")


def _select(
    name: str,
    choose: Callable[[tr.Array, tr.Snippet, list[Any]], tr.Array],
    ary: Array,
    code: str,
    extra_args: _Extra,
    preamble: str,
    queue: CommandQueue | None,
    wait_for: WaitList,
) -> tuple[Array, Event]:
    """Runs `choose(values, test, its arguments)`, and gives the count."""
    named = [("ary", ary), *(extra_args or ())]
    for label, value in named:
        if not isinstance(value, Array | np.generic):
            raise TypeError(f"{name}: '{label}' must be an Array or a NumPy scalar, which has a type; got {value!r}")
    parameters = [Parameter(value.dtype, label, isinstance(value, Array)) for label, value in named]
    test = _test(name, tuple(parameters), code, preamble)
    given = [value for _, value in named]
    queue = _snippets.queue_for(name, queue, given)
    arguments = _snippets.arguments_for(name, parameters, given, queue)
    count_type = np.uint32 if ary.size <= np.iinfo(np.uint32).max else np.uint64
    count, event = enqueued(queue, lambda: choose(arguments[0], test, arguments).astype(count_type), wait_for)
    return ary._derive(count, ary.queue or queue), event


def _flat(array: Array) -> tr.Array:
    return array._laid_out.reshape(-1)


def copy_if(
    ary: Array,
    predicate: str,
    extra_args: _Extra = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: WaitList = None,
) -> tuple[Array, Array, Event]:
    """The elements for which an expression of `ary[i]` holds, their count, and the event."""
    out = empty_like(ary)

    def choose(values: tr.Array, test: tr.Snippet, arguments: list[Any]) -> tr.Array:
        return tr.copy_if(values, tr.Source(test, arguments), out=_flat(out)).count

    return out, *_select("copy_if", choose, ary, predicate, extra_args, preamble, queue, wait_for)


def remove_if(
    ary: Array,
    predicate: str,
    extra_args: _Extra = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: WaitList = None,
) -> tuple[Array, Array, Event]:
    """The elements for which it does not hold, their count, and the event."""
    return copy_if(ary, f"!({predicate}\n)", extra_args, preamble, queue, wait_for)


def partition(
    ary: Array,
    predicate: str,
    extra_args: _Extra = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: WaitList = None,
) -> tuple[Array, Array, Array, Event]:
    """The elements for which it holds, the others, the count of the former, and the event."""
    selected, rejected = empty_like(ary), empty_like(ary)

    def choose(values: tr.Array, test: tr.Snippet, arguments: list[Any]) -> tr.Array:
        outputs = _flat(selected), _flat(rejected)
        return tr.partition_if(values, tr.Source(test, arguments), out=outputs).selected.count

    return selected, rejected, *_select("partition", choose, ary, predicate, extra_args, preamble, queue, wait_for)


def unique(
    ary: Array,
    is_equal_expr: str = "a == b",
    extra_args: _Extra = None,
    preamble: str = "",
    queue: CommandQueue | None = None,
    wait_for: WaitList = None,
) -> tuple[Array, Array, Event]:
    """The elements `b` that do not equal the element `a` before them, their count, and the event."""
    out = empty_like(ary)

    def choose(values: tr.Array, test: tr.Snippet, arguments: list[Any]) -> tr.Array:
        return tr.unique_consecutive(values, tr.Predicate(test, arguments), out=_flat(out)).count

    return out, *_select("unique", choose, ary, is_equal_expr, extra_args, preamble, queue, wait_for)
