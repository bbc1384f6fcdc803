"""Python's built-in functions, and NumPy's functions that make small arrays or describe types."""

import builtins
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import treadle

from .._array import Array
from . import access, calls, formulas, hosts, iteration, types
from .annotations import widened
from .arithmetic import apply, both, choose, either, to_integer, truth
from .conversion import dtype_of, fixed_integer, is_sequence, raw_as
from .iteration import as_indexed, items_of
from .mathematics import define, formula, make_complex, operation, round_
from .memory import Memory, Private, as_memory, to_number
from .printing import print_
from .state import builder, current
from .values import Host, Thing, Value, describe, is_number, type_of

_MOST_FILLED = 1024


def _float(x: Thing = 0.0, /) -> Thing:
    x = to_number(x)
    if isinstance(x, str):
        return float(x)
    if type_of(x).category > types.REAL or type_of(x).dtype.count:
        raise TypeError(f"{describe(x)} does not convert to a float")
    return widened(x, types.REAL)


def _extreme(comparison: str) -> Callable[..., Thing]:
    """As in Python, the first of equals wins, and so does a NaN that comes first."""

    def extreme(*things: Thing, key: Thing = None) -> Thing:
        items = items_of(things[0]) if len(things) == 1 else things
        if not items:
            raise ValueError("there is no minimum or maximum of no items")
        ranks = [one if key is None else calls.call(key, (one,), {}) for one in items]
        best, best_rank = items[0], ranks[0]
        for one, rank in zip(items[1:], ranks[1:], strict=True):
            is_better = apply(comparison, rank, best_rank)
            best_rank = choose(is_better, rank, best_rank)
            best = best_rank if key is None else choose(is_better, one, best)
        return best

    return extreme


def _fold(name: str, first: int) -> Callable[..., Thing]:
    return lambda items, /, start=first: functools.reduce(functools.partial(apply, name), items_of(items), start)


def _round(number: Thing, ndigits: Thing = None) -> Thing:
    return to_integer(round_(number)) if ndigits is None else round_(number, ndigits)


def _isinstance(thing: Thing, classes: Thing, /) -> Thing:
    if isinstance(thing, Host):
        return hosts.fix(hosts.compute(isinstance, thing, classes))
    kind: Any = Array if isinstance(thing, Memory) else type(thing)
    if isinstance(thing, Value):
        kind = (bool, int, float, complex)[thing.type.category] if thing.type.is_weak else thing.type.dtype.dtype.type
    return issubclass(kind, hosts.fix(classes))


def _getattr(whole: Thing, name: str, /, *default: Thing) -> Thing:
    return calls.attribute(whole, name) if not default or _hasattr(whole, name) else default[0]


def _hasattr(whole: Thing, name: str, /) -> bool:
    if isinstance(whole, Host) and not is_number(whole) and not isinstance(as_memory(whole), Memory):
        return bool(hosts.compute(hasattr, whole, name))
    try:
        access.attribute(whole, name)
    except AttributeError:
        return False
    return True


def _super(*arguments: Thing) -> Thing:
    frame = current().frames[-1]
    own = frame.definition.code.co_varnames[0]
    return hosts.compute(super, *(arguments or (frame.look_up("__class__"), frame.look_up(own))))


def fixed_shape(shape: Thing) -> tuple[int, ...]:
    return tuple(fixed_integer(extent, "the shape") for extent in (items_of(shape) if is_sequence(shape) else [shape]))


def _private(shape: Thing, dtype: Thing, is_cleared: bool) -> Memory:
    return Memory(Private(fixed_shape(shape), dtype_of(float if dtype is None else dtype), is_cleared))


def _filled(array: Memory, values: list[Thing]) -> Memory:
    for k, value in enumerate(values):
        builder().store(array.storage.refer([raw_as(k, types.INT32)]), raw_as(to_number(value), array.storage.dtype))
    return array


def _element_type(values: list[Thing]) -> np.dtype[Any]:
    """NumPy's choice, except that Python's floats have the kernel's precision."""
    type = functools.reduce(types.joined, (type_of(to_number(value)) for value in values))
    return (types.INT64 if type.is_weak and type.dtype == types.INT32 else type.dtype).dtype


def _full(shape: Thing, fill_value: Thing, dtype: Thing = None) -> Memory:
    array = _private(shape, _element_type([fill_value]) if dtype is None else dtype, False)
    if (size := array.storage.extent(None)) > _MOST_FILLED:
        raise ValueError(f"at most {_MOST_FILLED} elements can be filled like this, not {size}; use a loop")
    return _filled(array, [fill_value] * size)


def _array(items: Thing, /, dtype: Thing = None) -> Memory:
    shape, values = [], [items]
    while values and all(is_sequence(value) or isinstance(to_number(value), Memory) for value in values):
        rows = list(map(items_of, values))
        if len(set(map(len, rows))) != 1:
            raise ValueError("the rows of an array must have the same length")
        shape.append(len(rows[0]))
        values = [value for row in rows for value in row]
    return _filled(_private(tuple(shape), _element_type(values) if dtype is None and values else dtype, False), values)


def _on_types(function: Callable[..., Any]) -> Callable[..., Thing]:
    return lambda *dtypes: function(*hosts.fix(dtypes, "the dtype"))


define(
    [builtins],
    {
        "abs": operation("abs"),
        "all": lambda items, /: functools.reduce(both, map(truth, items_of(items)), True),
        "any": lambda items, /: functools.reduce(either, map(truth, items_of(items)), False),
        "bool": lambda x=False, /: truth(x),
        "complex": make_complex,
        "divmod": formula(formulas.divmod),
        "enumerate": iteration.enumerated,
        "float": _float,
        "getattr": _getattr,
        "hasattr": _hasattr,
        "int": lambda x=0, /: to_integer(x),
        "isinstance": _isinstance,
        "len": lambda items, /: as_indexed(items).length,
        "list": lambda items=(), /: items_of(items),
        "map": lambda function, /, *lists: tuple(
            calls.call(function, row, {}) for row in items_of(iteration.zipped(*lists))
        ),
        "max": _extreme("greater"),
        "min": _extreme("less"),
        "pow": operation("pow"),
        "print": print_,
        "range": iteration.make_range,
        "reversed": iteration.backwards,
        "round": _round,
        "sum": _fold("add", 0),
        "super": _super,
        "tuple": lambda items=(), /: tuple(items_of(items)),
        "zip": iteration.zipped,
    },
)
define([math], {"prod": _fold("multiply", 1)})
define(
    [np, treadle],
    {
        "array": _array,
        "empty": lambda shape, dtype=None: _private(shape, dtype, False),
        "zeros": lambda shape, dtype=None: _private(shape, dtype, True),
        "ones": lambda shape, dtype=None: _full(shape, 1, float if dtype is None else dtype),
        "full": _full,
        "dtype": _on_types(treadle.dtype),
        "vector": _on_types(treadle.vector),
        "finfo": _on_types(np.finfo),
        "iinfo": _on_types(np.iinfo),
    },
)
