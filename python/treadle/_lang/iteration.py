"""What loops run over."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

from . import hosts, types
from .access import item
from .arithmetic import apply, to_integer
from .conversion import is_sequence, parts_of
from .memory import Memory, as_memory, to_number
from .values import Host, Symbol, Thing, describe, is_number, is_valid, type_of

_MOST_ROUNDS = 1024


@dataclass(eq=False, repr=False)
class Range(Symbol):
    start: Thing
    stop: Thing
    step: Thing

    def describe(self) -> str:
        return "a range"

    def is_valid(self) -> bool:
        return is_valid((self.start, self.stop, self.step))


@dataclass(eq=False, repr=False)
class Indexed(Symbol):
    """Items that are read only when their turn comes, since a loop's body may change them."""

    length: Thing
    at: Callable[[Thing], Thing]
    #: Whether `at` takes only constants, so that the device cannot count through them.
    is_unrolled: bool = False

    def describe(self) -> str:
        return "an iterator"


def make_range(*bounds: Thing) -> Range:
    if not 1 <= len(bounds) <= 3:
        raise TypeError(f"range takes 1 to 3 arguments, not {len(bounds)}")
    bounds = tuple(map(to_number, bounds))
    for bound in bounds:
        if not is_number(bound) or type_of(bound).category > types.INTEGER:
            raise TypeError(f"range takes integers, not {describe(bound)}; convert it with int(), or divide with //")
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    if isinstance(step, int) and step == 0:
        raise ValueError("the step of a range must not be 0")
    return Range(start, stop, step)


def as_counted(thing: Thing) -> Range | Indexed | None:
    """None for what only an unrolled loop can run over."""
    thing = as_memory(thing)
    if isinstance(thing, Host) and isinstance(thing.target, range):
        return Range(*(hosts.attribute(thing, name) for name in ("start", "stop", "step")))
    if isinstance(thing, Memory) and thing.ndim > 0:
        return Indexed(thing.extent_along(0), functools.partial(item, thing))
    return thing if isinstance(thing, Range) or (isinstance(thing, Indexed) and not thing.is_unrolled) else None


def as_indexed(thing: Thing) -> Indexed:
    counted = as_counted(thing)
    if isinstance(counted, Range):
        start, stop, step = map(to_integer, (counted.start, counted.stop, counted.step))
        length = apply("maximum", apply("negative", apply("floor_divide", apply("subtract", start, stop), step)), 0)
        return Indexed(length, lambda k: apply("add", start, apply("multiply", k, step)))
    if isinstance(indexed := counted or thing, Indexed):
        return indexed
    if isinstance(thing, Host) and is_sequence(thing):
        return Indexed(hosts.compute(len, thing), functools.partial(item, thing))
    items = items_of(thing)
    return Indexed(len(items), functools.partial(item, items))


def as_unrolled(thing: Thing) -> Indexed:
    """Its length is a constant."""
    thing = as_counted(thing) or thing
    if isinstance(thing, Indexed):
        return Indexed(len(_limited(range(hosts.fix(thing.length, "the number of items")))), thing.at, True)
    items = _listed(thing)
    return Indexed(len(items), items.__getitem__, True)


def items_of(thing: Thing) -> tuple[Thing, ...]:
    """All items, whose number must be known while compiling."""
    unrolled = as_unrolled(thing)
    return tuple(map(unrolled.at, range(unrolled.length)))


def _listed(thing: Thing) -> tuple[Thing, ...]:
    if isinstance(thing, Range):
        return tuple(_limited(range(*hosts.fix((thing.start, thing.stop, thing.step), "the range"))))
    if isinstance(thing, Host) and isinstance(thing.target, dict):
        thing = hosts.compute(tuple, thing)
    if isinstance(thing, Host) and is_sequence(thing):
        _limited(range(len(thing.target)))
    if is_sequence(thing) or is_number(thing):
        return parts_of(thing)
    if not isinstance(thing, dict | str):
        raise TypeError(f"{describe(thing)} has no items here")
    return tuple(thing)


def _limited(rounds: range) -> range:
    if rounds[_MOST_ROUNDS:]:
        raise ValueError(
            f"this must be unrolled, so it may have at most {_MOST_ROUNDS} items; use a for loop over a range"
        )
    return rounds


def zipped(*things: Thing, strict: bool = False) -> Indexed:
    """It is unrolled if its shortest input might be a tuple, or if their lengths must be compared."""
    columns = [as_unrolled(thing) if strict else _in_turn(thing) for thing in things]
    lengths = [column.length for column in columns] or [0]
    if strict and len(set(lengths)) > 1:
        raise ValueError(f"zip is strict, but the lengths are {lengths}")
    length = functools.reduce(functools.partial(apply, "minimum"), lengths)
    is_unrolled = any(column.is_unrolled for column in columns)
    return Indexed(length, lambda k: tuple(column.at(k) for column in columns), is_unrolled)


def enumerated(iterable: Thing, start: Thing = 0) -> Indexed:
    items = _in_turn(iterable)
    return replace(items, at=lambda k: (apply("add", start, k), items.at(k)))


def backwards(thing: Thing) -> Indexed:
    items = _in_turn(thing)
    last = apply("subtract", items.length, 1)
    return replace(items, at=lambda k: items.at(apply("subtract", last, k)))


def _in_turn(thing: Thing) -> Indexed:
    return as_unrolled(thing) if as_counted(thing) is None else as_indexed(thing)
