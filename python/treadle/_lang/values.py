"""What the walker computes with.

Besides the Symbols here and in other modules, those are constants, tuples and dicts of such things, and the objects of
libraries, such as dtypes and `math.sin`.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .. import _core
from .._core import DType
from .._stand_ins import StandIn
from . import types
from .state import Block, current
from .types import Type

if TYPE_CHECKING:
    from .memory import Place

#: Anything that an expression may give.
Thing: TypeAlias = Any

CONSTANT_NUMBERS = (bool, int, float, complex)


class Symbol:
    """It stands for something whose value the trace does not depend on."""

    def describe(self) -> str:
        return "a function"

    def is_valid(self) -> bool:
        """False if it needs a value from a block that has ended."""
        return True


@dataclass(eq=False, repr=False)
class Value(Symbol):
    """A number, vector or struct on the device."""

    raw: _core.Value
    type: Type
    #: Where it was loaded from, within the expression that loads it.
    place: "Place | None" = None
    is_copy: bool = False
    #: The loops that need only be unrolled for it to be a constant.
    counters: frozenset[Hashable] = frozenset()
    #: The same index before an annotation narrowed it.
    wide: "Value | None" = None
    #: The complex number whose `abs` it is.
    modulus_of: "Value | None" = None
    block: Block = field(default_factory=lambda: current().block)

    def describe(self) -> str:
        names = {types.INTEGER: "int", types.REAL: "float", types.COMPLEX: "complex"}
        return f"a value of type {names[self.type.category] if self.type.is_weak else self.type.dtype.name}"

    def is_valid(self) -> bool:
        return self.block.is_open


@dataclass(eq=False, repr=False)
class Host(Symbol):
    """An object on the host, of which the trace knows the type and whatever else it has read."""

    slot: int
    #: The objects of all slots. They are let go with the trace, even while cycles of symbols wait to be collected.
    objects: list[Any]

    @property
    def target(self) -> Any:
        return self.objects[self.slot]

    def describe(self) -> str:
        return f"an object of type {type(self.target).__name__}"


class Number(Host):
    """A number on the host. It becomes a run-time argument for each type in which the device needs it."""


def typed_value(raw: _core.Value) -> Value:
    assert raw.type is not None
    types.note_precision(raw.type)
    return Value(raw, types.typed(raw.type))


def is_number(thing: Thing) -> bool:
    """Vectors and structs count too."""
    return isinstance(thing, (Value, Number, *CONSTANT_NUMBERS))


def is_python_number(thing: Thing) -> bool:
    return type(_example_of(thing)) in CONSTANT_NUMBERS


def _example_of(thing: Thing) -> Thing:
    """A host number itself, or for a plan's scalar, one of its type."""
    number = thing.target if isinstance(thing, Number) else thing
    return number._example if isinstance(number, StandIn) else number


def is_on_host(thing: Thing) -> bool:
    if isinstance(thing, tuple):
        return all(map(is_on_host, thing))
    return isinstance(thing, Host) or not isinstance(thing, Symbol | dict)


def is_valid(thing: Thing) -> bool:
    if isinstance(thing, tuple | dict):
        return all(map(is_valid, thing.values() if isinstance(thing, dict) else thing))
    return not isinstance(thing, Symbol) or thing.is_valid()


def describe(thing: Thing) -> str:
    if isinstance(thing, Symbol):
        return thing.describe()
    return f"a tuple of {len(thing)}" if isinstance(thing, tuple) else repr(thing)


def type_of(thing: Thing) -> Type:
    if isinstance(thing, Value):
        return thing.type
    if not is_number(thing):
        raise TypeError(f"a number is needed here, not {describe(thing)}")
    number = _example_of(thing)
    if isinstance(number, bool | np.generic):
        return types.typed(DType.of(np.asarray(number).dtype))
    if not isinstance(number, int):
        return types.weak_floating(types.COMPLEX if isinstance(number, complex) else types.REAL)
    width = 64 if isinstance(thing, Number) and isinstance(thing.target, StandIn) else _core.integer_width(number)
    if width == 0:
        return Type(types.UINT64, True, 1 << 63, (1 << 64) - 1, is_checked=True)
    if not isinstance(thing, Number):
        return types.weak_integer(number, number)._replace(is_checked=True)
    small = types.weak_integer(-_core.largest_small_integer, _core.largest_small_integer)
    return (small if width == 32 else types.ANY_INTEGER)._replace(is_checked=True)


def like_tuple(model: tuple[Thing, ...], parts: Any) -> tuple[Thing, ...]:
    """A named tuple stays one."""
    return tuple.__new__(type(model), parts)
