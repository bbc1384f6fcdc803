"""`print` and f-strings, by way of the device's printf."""

import re
from dataclasses import dataclass

from .. import _core
from . import types
from .arithmetic import apply
from .conversion import is_sequence, on_device, parts_of
from .memory import to_number
from .state import FLOAT32, builder
from .values import Symbol, Thing, describe, is_number, type_of


@dataclass(eq=False, repr=False)
class Text(Symbol):
    parts: list[Thing]

    def describe(self) -> str:
        return "an f-string"


@dataclass(eq=False, repr=False)
class Formatted(Symbol):
    value: Thing
    specification: str


def print_(*things: Thing, sep: str = " ", end: str = "\n") -> None:
    values: list[_core.Value] = []
    text = _escaped(sep).join(_format(thing, values) for thing in things)
    builder().print(text + _escaped(end), values)


def _escaped(text: str) -> str:
    return str(text).replace("%", "%%")


def _format(thing: Thing, values: list[_core.Value], specification: str = "") -> str:
    """Gives the format, and appends its values."""
    thing = to_number(thing)
    if isinstance(thing, Text):
        return "".join(_format(part, values) for part in thing.parts)
    if isinstance(thing, Formatted):
        return _format(thing.value, values, thing.specification)
    if not isinstance(thing, Symbol | tuple):
        return _escaped(format(thing, specification))
    if not is_number(thing) and not is_sequence(thing):
        raise TypeError(f"{describe(thing)} cannot be printed in a kernel")
    if is_number(thing) and type_of(thing).category == types.COMPLEX:
        real, imag = (apply(name, thing) for name in ("real", "imag"))
        return f"({_format(real, values, specification)}{_format(imag, values, '+' + specification)}j)"
    if is_sequence(thing) or type_of(thing).dtype.count:
        return f"({', '.join(_format(part, values, specification) for part in parts_of(thing))})"

    match = re.fullmatch(r"([+ ]?#?0?\d*(\.\d+)?)([dxXoeEfFgG]?)", specification)
    if match is None:
        raise ValueError(f"a kernel cannot print with the format '{specification}'; it takes those that printf has too")
    flags, precision, letter = match.groups()
    value = on_device(apply("multiply", thing, 1.0) if letter and letter in "eEfFgG" else thing)
    values.append(value.raw)
    if letter or value.type.category < types.REAL:
        return f"%{flags}{letter or 'd'}"
    return f"%{flags}{'' if precision else '.7' if value.type.dtype == FLOAT32 else '.16'}g"
