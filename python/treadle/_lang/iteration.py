"""What loops run over."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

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
    """Items that the device can count through."""

    length: Thing
    at: Callable[[Thing], Thing]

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
    return thing if isinstance(thing, Range | Indexed) else None


def as_indexed(thing: Thing) -> Indexed:
    counted = as_counted(thing)
    if isinstance(counted, Range):
        start, stop, step = map(to_integer, (counted.start, counted.stop, counted.step))
        length = apply("maximum", apply("negative", apply("floor_divide", apply("subtract", start, stop), step)), 0)
        return Indexed(length, lambda k: apply("add", start, apply("multiply", k, step)))
    if counted is not None:
        return counted
    if isinstance(thing, Host) and is_sequence(thing):
        return Indexed(hosts.compute(len, thing), functools.partial(item, thing))
    items = items_of(thing)
    return Indexed(len(items), functools.partial(item, items))


def items_of(thing: Thing) -> tuple[Thing, ...]:
    """All items, whose number must be known while compiling."""
    counted = as_counted(thing)
    if isinstance(counted, Range):
        rounds = range(*hosts.fix((counted.start, counted.stop, counted.step), "the range"))
        return tuple(_limited(rounds))
    if isinstance(counted, Indexed):
        return tuple(map(counted.at, _limited(range(hosts.fix(counted.length, "the number of items")))))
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


def zipped(*things: Thing, strict: bool = False) -> Thing:
    """It is unrolled if its shortest input might be a tuple, or if their lengths must be compared."""
    counted = [as_counted(thing) for thing in things]
    if None in counted or strict or not things:
        count = min(
            (len(items_of(thing)) for thing, own in zip(things, counted, strict=True) if own is None), default=0
        )
        columns = (
            items_of(thing) if own is None or strict else _first(own, count)
            for thing, own in zip(things, counted, strict=True)
        )
        return tuple(zip(*columns, strict=strict))
    indexed = list(map(as_indexed, things))
    length = functools.reduce(functools.partial(apply, "minimum"), (one.length for one in indexed))
    return Indexed(length, lambda k: tuple(one.at(k) for one in indexed))


def _first(counted: Range | Indexed, count: int) -> tuple[Thing, ...]:
    indexed = as_indexed(counted)
    return items_of(Indexed(apply("minimum", indexed.length, count), indexed.at))


def enumerated(iterable: Thing, start: Thing = 0) -> Thing:
    if as_counted(iterable) is None:
        return tuple((apply("add", start, k), one) for k, one in enumerate(items_of(iterable)))
    indexed = as_indexed(iterable)
    return Indexed(indexed.length, lambda k: (apply("add", start, k), indexed.at(k)))


def backwards(thing: Thing) -> Thing:
    if as_counted(thing) is None:
        return items_of(thing)[::-1]
    indexed = as_indexed(thing)
    last = apply("subtract", indexed.length, 1)
    return Indexed(indexed.length, lambda k: indexed.at(apply("subtract", last, k)))
