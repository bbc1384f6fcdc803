"""Reading objects on the host. Every read is recorded, with just what the trace then relies on."""

import ctypes
import functools
import operator
import sys
import weakref
from collections.abc import Callable
from types import BuiltinFunctionType, ModuleType
from typing import Any

import numpy as np

from .. import _core
from .._array import Array
from .._core import Check, Read
from .._stand_ins import NUMBERS, StandIn, derive
from ..compat import compyle
from . import types
from .errors import Abandoned
from .state import current
from .values import CONSTANT_NUMBERS, Host, Number, Thing, Value, describe, is_on_host

#: The functions that are compiled without their source, by the identities of the objects that stand for them.
LIBRARY: dict[int, Callable[..., Thing]] = {}

#: What undefined names mean, such as Compyle's `LID_0`.
PREDEFINED: dict[str, Callable[[], Thing]] = {}

_LIBRARY_MODULES = ("math", "cmath", "operator", "numpy", "treadle")
_HEAP_TYPE = 1 << 9


def read(how: Read, sources: tuple[Thing, ...], key: Any, get: Callable[[], object]) -> Thing:
    reads = current().reads
    # A captured boolean is a switch, but what a comparison gives is as variable as its operands.
    varies = how == Read.call and any(isinstance(source, Number) for source in sources)
    slot = reads.add(how, tuple(map(_slot_of, sources)), key, get, lambda found: _check_for(found, varies))
    found = reads.objects[slot]
    if _is_fixed(found) and not (varies and isinstance(found, bool)):
        return found
    if isinstance(found, compyle._Position):
        return PREDEFINED[attribute(Host(slot, reads.objects), "name")]()
    if isinstance(found, StandIn):
        attribute(Host(slot, reads.objects), "_kind")
        if not found._is_weak:
            types.note_precision(_core.DType.of(found.dtype))
    elif isinstance(found, np.generic):
        if isinstance(found, np.void):
            attribute(Host(slot, reads.objects), "dtype")
        types.note_precision(_core.DType.of(found.dtype))
    elif not isinstance(found, CONSTANT_NUMBERS):
        if isinstance(found, Array):
            types.note_precision(_core.ArrayForm(found).type)
        return Host(slot, reads.objects)
    elif type(found) not in CONSTANT_NUMBERS:
        return compute(next(kind for kind in CONSTANT_NUMBERS if isinstance(found, kind)), Host(slot, reads.objects))
    return Number(slot, reads.objects)


def root(slot: int) -> Thing:
    host = Host(slot, current().reads.objects)
    return read(Read.same, (host,), None, lambda: host.target)


def attribute(host: Host, name: str) -> Thing:
    found = read(Read.attribute, (host,), name, lambda: getattr(host.target, name))
    return _as_position(name, found) if isinstance(host.target, ModuleType) else found


def item(host: Thing, key: Thing) -> Thing:
    if isinstance(host, Host) and isinstance(key, int | str):
        return read(Read.item, (host,), key, lambda: host.target[key])
    return compute(operator.getitem, host, key)


def global_of(function: Host, name: str) -> Thing:
    """NotImplemented if the name is undefined."""
    own = function.target
    found = read(
        Read.global_, (function,), name, lambda: own.__globals__.get(name, own.__builtins__.get(name, NotImplemented))
    )
    return _as_position(name, found)


def cell_of(function: Host, name: str) -> Thing:
    """NotImplemented if the cell is empty."""
    position = function.target.__code__.co_freevars.index(name)

    def get() -> object:
        try:
            return function.target.__closure__[position].cell_contents
        except ValueError:
            return NotImplemented

    return _as_position(name, read(Read.cell, (function,), position, get))


def _as_position(name: str, found: Thing) -> Thing:
    """In the compyle package, `LID_0` and its kin are plain zeros, which only their names give away."""
    is_named = isinstance(getattr(compyle, name, None), compyle._Position) and "compyle.low_level" in sys.modules
    return PREDEFINED[name]() if is_named and isinstance(found, Number) and fix(found) == 0 else found


def compute(function: Callable[..., Any], *operands: Thing) -> Thing:
    """Calls a pure function on the host: now if its operands are constants, and else before each launch."""
    if not is_on_host(operands):
        raise TypeError(f"{function.__name__} can be used here only on what is known on the host")
    if not _has_host(operands):
        return function(*operands)
    if any(isinstance(operand, Host) and isinstance(operand.target, StandIn) for operand in operands):
        function = _deferred(function)
    return read(Read.call, operands, function, lambda: function(*_objects_of(operands)))


@functools.lru_cache(maxsize=1024)
def _deferred(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function for a plan's scalars, where it gives a number: each replay calls it."""

    def call(*operands: Any) -> Any:
        examples = (operand._example if isinstance(operand, StandIn) else operand for operand in operands)
        return derive(function, *operands) if isinstance(function(*examples), NUMBERS) else function(*operands)

    return call


def fix(thing: Thing, what: str = "this") -> Any:
    """The object itself, which is compiled in, so that another one needs another trace."""
    state = current()
    if isinstance(thing, tuple):
        return tuple(fix(part, what) for part in thing)
    if isinstance(thing, Value) and thing.type.category == types.INTEGER and thing.type.low == thing.type.high:
        return thing.type.low
    if isinstance(thing, Value) and thing.counters:
        state.facts.unrolled |= thing.counters
        state.has_learnt = True
        raise Abandoned
    if not is_on_host(thing):
        raise TypeError(f"{what} must be known while compiling, but it is {describe(thing)}")
    if not isinstance(thing, Host):
        return thing
    found = thing.target
    if isinstance(found, StandIn):
        raise TypeError(f"{what} must be known while compiling, but it depends on a scalar parameter of a plan")
    if isinstance(found, int | np.integer | np.bool_):
        state.reads.require(thing.slot, Check.equality, found)
    elif isinstance(thing, Number):
        compute(_bits_of, thing)
    elif isinstance(found, tuple | list):
        return tuple(fix(item(thing, k), what) for k in range(fix(compute(len, thing))))
    else:
        state.reads.require(thing.slot, Check.identity, _weakly(found))
    return found


def fix_attribute(host: Host, name: str) -> Any:
    """For an attribute that holds no array, such as a function's code. A dict is compared by its contents."""
    reads = current().reads

    def check_for(found: object) -> tuple[Check, object]:
        return (Check.equality, dict(found)) if isinstance(found, dict) else (Check.identity, found)

    return reads.objects[reads.add(Read.attribute, (host.slot,), name, lambda: getattr(host.target, name), check_for)]


def is_scalar_type(thing: object) -> bool:
    # In Python 3.10, `isinstance` takes an alias such as `list[int]` for a class.
    if not (isinstance(thing, type) and issubclass(type(thing), type)):
        return False
    return issubclass(thing, np.number | np.bool_ | ctypes._SimpleCData)


def _is_fixed(found: object) -> bool:
    if found is None or found is ... or found is NotImplemented or id(found) in LIBRARY or is_scalar_type(found):
        return True
    if isinstance(found, ModuleType):
        return found.__name__ in _LIBRARY_MODULES
    if isinstance(found, BuiltinFunctionType):
        return isinstance(found.__self__, ModuleType)
    return type(found) in (bool, str) or isinstance(found, np.dtype | np.ufunc)


def _check_for(found: object, varies: bool) -> tuple[Check, object]:
    if isinstance(found, Array):
        return Check.array, _core.ArrayForm(found)
    if type(found) is int:
        return Check.integer_width, _core.integer_width(found)
    if _is_fixed(found) and not (varies and isinstance(found, bool)):
        return Check.equality if isinstance(found, str | np.dtype) else Check.identity, found
    kind = type(found)
    return Check.type, _weakly(kind) if kind.__flags__ & _HEAP_TYPE else kind


def _weakly(found: object) -> object:
    try:
        return weakref.ref(found)
    except TypeError:
        return found


def _has_host(thing: Thing) -> bool:
    return any(map(_has_host, thing)) if isinstance(thing, tuple) else isinstance(thing, Host)


def _objects_of(thing: Thing) -> Any:
    if isinstance(thing, tuple):
        return tuple(map(_objects_of, thing))
    return thing.target if isinstance(thing, Host) else thing


def _slot_of(thing: Thing) -> int:
    if isinstance(thing, tuple) and _has_host(thing):
        thing = compute(_pack, *thing)
    return thing.slot if isinstance(thing, Host) else current().reads.constant(thing)


def _pack(*parts: object) -> tuple[object, ...]:
    return parts


def _bits_of(number: Any) -> str:
    """Equality would confuse 0.0 with -0.0, and never hold for NaN."""
    return np.asarray(number).tobytes().hex()
