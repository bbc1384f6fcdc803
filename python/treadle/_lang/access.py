"""Subscripts and attributes, to read and to write."""

import functools
import inspect
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import _core
from .._core import Kind
from .._intrinsics import HostCallError
from . import hosts, types
from .arithmetic import apply, choose
from .conversion import cast, dtype_of, fixed_integer, is_sequence, on_device, parts_of, raw_as
from .memory import Memory, Passed, Place, Private, as_memory, is_long_table, table_of, to_number
from .state import builder, current
from .values import (
    Host,
    Number,
    Symbol,
    Thing,
    Value,
    describe,
    is_number,
    is_on_host,
    like_tuple,
    type_of,
    typed_value,
)


@dataclass(eq=False, repr=False)
class Method(Symbol):
    """A function with its first argument. One of the compiler's own is no Symbol, and is called directly."""

    function: Any
    receiver: Thing


def item(whole: Thing, index: Thing) -> Thing:
    whole = as_memory(whole)
    if isinstance(index, slice):
        if isinstance(whole, Memory):
            raise TypeError("an array cannot be sliced here; slice it on the host, or compute the index")
        return parts_of(whole)[index]
    if isinstance(whole, Memory):
        return _element(whole, index)
    if is_number(whole):
        return _part(on_device(whole), index)
    if isinstance(whole, dict):
        return whole[hosts.fix(index, "the key")]
    if isinstance(index, Value) and is_sequence(whole):
        return _look_up(whole, index)
    if isinstance(whole, tuple):
        return whole[fixed_integer(index, "the index of a tuple")]
    if not is_on_host(whole) or whole is None:
        raise TypeError(f"{describe(whole)} cannot be indexed")
    return hosts.item(whole, index if is_on_host(index) else hosts.fix(index, "the index"))


def attribute(whole: Thing, name: str) -> Thing:
    """A property that must be traced comes as a Property."""
    whole = as_memory(whole)
    if isinstance(whole, Memory):
        return _memory_attribute(whole, name)
    if is_number(whole):
        return _number_attribute(whole, name)
    if isinstance(whole, tuple) and name in getattr(whole, "_fields", ()):
        return getattr(whole, name)
    if isinstance(whole, Symbol | tuple | dict) and not isinstance(whole, Host):
        raise AttributeError(f"{describe(whole)} has no attribute '{name}' here")
    if not isinstance(whole, Host):
        found = getattr(whole, name)
        return found.item() if isinstance(found, np.generic) else found
    try:
        return hosts.attribute(whole, name)
    except HostCallError:
        if not isinstance(inspect.getattr_static(whole.target, name, None), property):
            raise
        return Property(hosts.attribute(hosts.attribute(hosts.compute(type, whole), name), "fget"), whole)


class Property(Method):
    """One that uses functions of the device, so that the host cannot compute it."""


def place_of(thing: Thing, what: str) -> Place:
    """Where an element, or a part of one, was just loaded from."""
    if isinstance(thing, Memory) and thing.start is not None:
        thing = item(thing, 0)
    thing = to_number(thing)
    if not isinstance(thing, Value) or thing.place is None:
        raise TypeError(f"{what} needs an element of an array, such as a[i], not {describe(thing)}")
    return thing.place


def store(target: Thing, thing: Thing) -> None:
    """The target is what the same subscript or attribute gives when it is read."""
    if not isinstance(target, Memory):
        return place_of(target, "an assignment").store(thing)
    if not is_sequence(thing):
        raise TypeError(f"this is {describe(target)}; give an index for each axis, or use .flat[i]")
    parts, count = parts_of(thing), hosts.fix(target.extent_along(0))
    if len(parts) != count:
        raise ValueError(f"{len(parts)} values cannot fill {count} elements")
    for k, part in enumerate(parts):
        store(item(target, k), part)


def in_variable(whole: Value) -> _core.Value:
    """The address of a private copy, whose parts can be written."""
    address = builder().variable(whole.type.dtype, False)
    builder().store(builder().refer(address), whole.raw)
    return address


def private_table(parts: tuple[Thing, ...], type: types.Type) -> Memory:
    table = Memory(Private((len(parts),), type.dtype, False))
    for k, part in enumerate(parts):
        builder().store(table.storage.refer([raw_as(k, types.INT32)]), raw_as(part, type.dtype))
    return table


def _look_up(sequence: Thing, index: Value) -> Thing:
    if is_long_table(sequence):
        table = table_of(sequence)
        return item(table, _wrapped_index(index, lambda: table.extent_along(0)))
    parts = parts_of(sequence)
    if parts and all(map(is_sequence, parts)) and len({len(parts_of(part)) for part in parts}) == 1:
        columns = (_look_up(column, index) for column in zip(*map(parts_of, parts), strict=True))
        if not any(isinstance(part, Host) and hasattr(part.target, "_fields") for part in parts):
            return like_tuple(parts[0] if isinstance(parts[0], tuple) else (), columns)
    if not parts or not all(map(is_number, parts)):
        return parts[fixed_integer(index, "an index into anything but numbers")]
    type = functools.reduce(types.joined, map(type_of, parts))._replace(is_checked=False)
    position = _wrapped_index(index, lambda: len(parts))
    return Value(private_table(parts, type).place_at((position,)).ref.value, type)


def _element(array: Memory, index: Thing) -> Thing:
    given = parts_of(index) if is_sequence(index) else (index,)
    if len(given) > array.ndim:
        raise IndexError(f"{len(given)} indices for {describe(array)}")
    indices = tuple(_checked_index(one, functools.partial(array.extent_along, k)) for k, one in enumerate(given))
    if len(indices) < array.ndim:
        return replace(array, prefix=array.prefix + indices)
    return array.place_at(indices).load()


def _checked_index(index: Thing, extent: Any) -> Thing:
    """An index counts from the back if it is negative and the host has it, or if it is sure to be negative."""
    index = to_number(index)
    if not is_number(index) or type_of(index).category != types.INTEGER or type_of(index).dtype.count:
        raise TypeError(f"an index must be an integer, not {describe(index)}")
    if isinstance(index, Value):
        return apply("add", index, extent()) if index.type.high < 0 else index
    if isinstance(index, int) and isinstance(count := extent(), int) and not -count <= index < count:
        raise IndexError(f"the index {index} is out of range for {count} elements")
    return index if isinstance(index, int) and index >= 0 else hosts.compute(_from_front, index, extent())


def _wrapped_index(index: Value, extent: Any) -> Thing:
    """In a tuple or list, every negative index counts from the back."""
    position = _checked_index(index, extent)
    if not index.type.low < 0 <= index.type.high:
        return position
    return apply("add", choose(apply("less", index, 0), extent(), 0), cast(index, types.INT64))


def _from_front(index: int, extent: int) -> int:
    return int(index) + extent if index < 0 else int(index)


def _part(whole: Value, key: Thing) -> Thing:
    if is_sequence(key):
        return functools.reduce(item, parts_of(key), whole)
    dtype, build = whole.type.dtype, builder()
    if dtype.kind not in (Kind.vector, Kind.array, Kind.record):
        raise TypeError(f"{describe(whole)} cannot be indexed")
    if isinstance(key, Value) and dtype.kind != Kind.record:
        place = whole.place or Place(build.refer(in_variable(whole)))
        position = _checked_index(key, lambda: dtype.count)
        part = Place(build.refer_to_lane(place.ref, position.raw), place.refusal).load()
        return part if whole.place else replace(part, place=None)
    if isinstance(key, str):
        if (position := _position_of(whole, key)) is None:
            raise IndexError(f"{dtype.name} has no field '{key}'")
        return _fixed_part(whole, position)
    return _fixed_part(whole, _checked_index(fixed_integer(key, "the position of a part"), lambda: dtype.count))


def _fixed_part(whole: Value, position: int) -> Value:
    if whole.place is None:
        return replace(typed_value(builder().part(whole.raw, position)), is_copy=whole.is_copy)
    part = Place(builder().refer_to_part(whole.place.ref, position), whole.place.refusal).load()
    # Code that is run may keep a value past a store to its place.
    return replace(part, raw=builder().part(whole.raw, position)) if current().is_running else part


def _position_of(whole: Value, name: str) -> int | None:
    dtype = whole.type.dtype
    if dtype.kind == Kind.vector:
        names = {lane: k for k in range(dtype.count) for lane in (f"s{k}", f"s{k:x}", "xyzw"[k : k + 1])}
    elif dtype.kind == Kind.complex and whole.place is not None:
        names = {"real": 0, "imag": 1}
    else:
        names = {field: k for k, (field, _) in enumerate(dtype.fields)}
    return names.get(name)


_METHODS = {
    "astype": lambda x, dtype: cast(x, dtype_of(dtype)),
    "view": lambda x, dtype: typed_value(builder().bit_cast(on_device(x).raw, dtype_of(dtype))),
    "conj": lambda z: apply("conj", z),
    "conjugate": lambda z: apply("conj", z),
    "copy": lambda x: replace(on_device(x), place=None, is_copy=False),
}


def _number_attribute(number: Thing, name: str) -> Thing:
    if isinstance(number, Number) and isinstance(number.target, np.void):
        number = on_device(number)
    if isinstance(number, Value) and (position := _position_of(number, name)) is not None:
        return _fixed_part(number, position)
    if name in ("real", "imag"):
        return apply(name, number)
    if name == "dtype":
        return type_of(number).dtype.dtype
    if name not in _METHODS:
        raise AttributeError(f"{describe(number)} has no attribute '{name}'")
    return Method(_METHODS[name], number)


def _memory_attribute(array: Memory, name: str) -> Thing:
    storage = array.storage
    match name:
        case "dtype":
            return storage.dtype.dtype
        case "itemsize":
            return storage.dtype.size
        case "ndim":
            return array.ndim
        case "flat":
            return array.flattened()
        case "shape":
            return tuple(map(array.extent_along, range(array.ndim)))
        case "size" if not array.prefix:
            return storage.extent(None)
        case "size":
            return _product(attribute(array, "shape"))
        case "strides" if isinstance(storage, Passed) and hasattr(storage.host.target, name) and array.start is None:
            return parts_of(hosts.attribute(storage.host, name))[len(array.prefix) :]
        case "strides":
            shape = attribute(array, "shape")
            return tuple(_product((storage.dtype.size, *shape[axis + 1 :])) for axis in range(array.ndim))
    if array.ndim == 0:
        return attribute(to_number(array), name)
    raise AttributeError(
        f"{describe(array)} has no attribute '{name}' here; it has shape, size, ndim, strides, dtype and flat"
    )


def _product(factors: tuple[Thing, ...]) -> Thing:
    return functools.reduce(functools.partial(apply, "multiply"), factors)
