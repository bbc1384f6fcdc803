"""Turning numbers and tuples into the builder's values."""

import operator
from typing import Any

from .. import _core
from .._core import DType, Kind
from . import hosts, types
from .state import Leaf, builder, current
from .types import Type
from .values import Host, Number, Thing, Value, describe, is_on_host, is_python_number, type_of, typed_value

#: A kernel has little room for arguments, so numbers beyond this many are compiled in.
_MOST_NUMBERS = 48


def raw_as(thing: Thing, dtype: DType) -> _core.Value:
    """Converts as a cast does, except that a Python integer must fit."""
    state, own = current(), type_of(thing)
    if isinstance(thing, Value):
        return thing.raw if own.dtype == dtype else state.builder.cast(thing.raw, dtype)
    if not is_python_number(thing):
        return state.builder.cast(_from_host(thing, own.dtype), dtype)
    lane = types.lane_of(dtype)
    if types.category(lane) == types.COMPOSITE:
        raise TypeError(f"a number does not convert to {dtype.name}")
    if own.category == types.INTEGER and own.dtype == types.UINT64 and types.category(lane) >= types.REAL:
        thing = hosts.compute(float, thing)
    return state.builder.cast(_from_host(thing, lane), dtype)


def _from_host(number: Thing, dtype: DType) -> _core.Value:
    state = current()
    if isinstance(number, Number):
        leaf = Leaf(number.slot, dtype, False)
        if leaf in state.leaves or sum(not known.is_view for known in state.leaves) < _MOST_NUMBERS:
            raw: _core.Value = state.leaf(leaf, lambda: state.builder.parameter(dtype))
            return raw
        number = hosts.fix(number)
    low, high = types.limits(dtype)
    if isinstance(number, int) and types.category(dtype) == types.INTEGER and not low <= number <= high:
        raise OverflowError(f"the Python integer {number} does not fit {dtype.name}, the type that it is used with")
    return state.builder.constant(number, dtype)


def value_as(thing: Thing, type: Type) -> Value:
    return Value(raw_as(thing, type.dtype), type._replace(is_checked=False))


def on_device(thing: Thing) -> Value:
    return thing if isinstance(thing, Value) else value_as(thing, type_of(thing))


def raw_result(thing: Thing) -> _core.Value:
    """A value that leaves Python code. As in NumPy, a Python integer becomes an int64."""
    if is_sequence(thing):
        return builder().pack([raw_result(part) for part in parts_of(thing)])
    own = type_of(thing)
    return raw_as(thing, types.INT64 if own.is_weak and own.dtype == types.INT32 else own.dtype)


def raw_for(thing: Thing, dtype: DType, what: str) -> _core.Value:
    """A value for a place or parameter, which may lose range or precision, but no fraction or imaginary part."""
    if is_sequence(thing) and dtype.count:
        parts = parts_of(thing)
        if len(parts) != dtype.count:
            raise ValueError(f"{what} is {dtype.name}, which has {dtype.count} parts, but got {len(parts)}")
        return builder().make(
            dtype, [raw_for(*pair, what) for pair in zip(parts, types.part_types(dtype), strict=True)]
        )
    own = type_of(thing)
    if own.dtype.kind == Kind.record and own.dtype != dtype:
        return raw_for(parts_of(thing), dtype, what)
    is_bit = own.is_weak and own.category == types.INTEGER and own.fits(types.BOOL)
    if own.category > types.category(dtype) and not is_bit:
        way_out = {types.BOOLEAN: "bool()", types.INTEGER: "int()", types.REAL: ".real"}.get(types.category(dtype))
        raise TypeError(f"{what} is {dtype.name}, but got {describe(thing)}; convert it with {way_out}")
    return raw_as(thing, dtype)


def cast(thing: Thing, dtype: DType) -> Value:
    if is_sequence(thing):
        return typed_value(raw_for(thing, dtype, "the result"))
    result = typed_value(raw_as(thing, dtype))
    if type(thing) is int and result.type.category == types.INTEGER:
        result.type = result.type._replace(low=thing, high=thing)
    return result


def is_sequence(thing: Thing) -> bool:
    return isinstance(thing.target, tuple | list) if isinstance(thing, Host) else isinstance(thing, tuple)


def parts_of(thing: Thing) -> tuple[Thing, ...]:
    """Those of a tuple, list, vector or struct."""
    if isinstance(thing, tuple):
        return thing
    if is_sequence(thing):
        return tuple(hosts.item(thing, k) for k in range(hosts.fix(hosts.compute(len, thing))))
    whole = on_device(thing)
    if whole.type.dtype.kind not in (Kind.vector, Kind.array, Kind.record):
        raise TypeError(f"{describe(thing)} has no parts")
    return tuple(typed_value(builder().part(whole.raw, k)) for k in range(whole.type.dtype.count))


def fixed_integer(thing: Thing, what: str) -> int:
    fixed: Any = hosts.fix(thing, what)
    if not hasattr(fixed, "__index__"):
        raise TypeError(f"{what} must be an integer, not {describe(thing)}")
    return operator.index(fixed)


def dtype_of(thing: Thing) -> DType:
    if thing is None or not is_on_host(thing):
        raise TypeError(f"a dtype is needed here, not {describe(thing)}")
    dtype = DType.of(hosts.fix(thing))
    types.note_precision(dtype)
    return dtype
