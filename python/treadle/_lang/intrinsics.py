"""The functions that only a device has, in Treadle's, Compyle's and Clyther's spellings."""

import functools
import math
from collections.abc import Callable

from .. import _intrinsics
from .._core import DType
from ..compat import compyle
from . import types
from .access import place_of
from .annotations import Declaration, c_annotation
from .arithmetic import apply, negation, truth
from .builtins import fixed_shape
from .conversion import cast, dtype_of, fixed_integer, on_device, raw_as
from .hosts import PREDEFINED
from .mathematics import Handler, define
from .memory import Memory, Private, Shared, to_number
from .state import builder
from .values import Thing, Value, type_of, typed_value


def _group_shape() -> tuple[int, ...]:
    shape = builder().group_shape()
    if shape is None:
        raise TypeError("this needs a Kernel; per-element code has only the index that it is passed")
    return shape


def _axis(axis: Thing) -> int | None:
    rank = len(_group_shape())
    if axis is None:
        return None
    if not -rank <= (fixed := fixed_integer(axis, "the axis")) < rank:
        raise IndexError(f"there is no axis {fixed} in a grid of {rank} axes")
    return fixed % rank


def _position(name: str) -> Handler:
    def position(axis: Thing = None) -> Value:
        value = typed_value(builder().position(name, _axis(axis)))
        value.type = value.type._replace(low=0)
        if name == "local_index":
            value.type = value.type._replace(high=_group_size(axis) - 1)
        return value

    return position


def _group_size(axis: Thing = None) -> int:
    return math.prod(_group_shape()) if (along := _axis(axis)) is None else _group_shape()[along]


def _subgroup_size() -> int:
    _group_shape()
    return builder().subgroup_size()


def _synchronize(name: str) -> Handler:
    return lambda: builder().synchronize(name)


def _shuffle(name: str) -> Handler:
    def shuffle(value: Thing, lane: Thing, /) -> Value:
        own = on_device(to_number(value))
        type = own.type if own.type.is_weak else types.typed(own.type.dtype)
        return Value(builder().shuffle(name, own.raw, on_device(lane).raw), type)

    return shuffle


def _ballot(condition: Thing, /) -> Value:
    return typed_value(builder().ballot(raw_as(truth(condition), types.BOOL)))


def _on_bits(name: str, *things: Thing) -> Value:
    """The result depends on the width, so that of Python's integers must not follow their values."""
    operands = [to_number(thing) for thing in things]
    shared = functools.reduce(types.common, map(type_of, operands))
    dtype = types.INT64 if shared.is_weak and shared.category <= types.INTEGER else shared.dtype
    return typed_value(builder().apply(name, [raw_as(operand, dtype) for operand in operands]))


def _atomic(name: str, element: Thing, *values: Thing) -> Value | None:
    place = place_of(element, f"atomic_{name}")
    old = builder().atomic(name, place.ref, [place.raw_to_store(value) for value in values])
    return None if old.type is None else typed_value(old)


def _update(name: str) -> Handler:
    return lambda element, value, /: _atomic(name, element, value)


_POSITIONS = {name: _position(name) for name in ("index", "grid_size", "local_index", "group_index", "group_count")}
_POSITIONS["group_size"] = _group_size

define(
    [_intrinsics],
    _POSITIONS
    | {name: _synchronize(name) for name in ("barrier", "subgroup_barrier", "fence", "pause")}
    | {name: _shuffle(name) for name in ("shuffle", "shuffle_up", "shuffle_down", "shuffle_xor")}
    | {f"atomic_{name}": _update(name) for name in ("add", "min", "max", "exchange", "and", "or", "xor", "store")}
    | {
        "atomic_load": lambda element, /: _atomic("load", element),
        "atomic_compare_exchange": lambda element, expected, value, /: _atomic(
            "compare_exchange", element, expected, value
        ),
        "local_array": lambda shape, dtype: Memory(Shared(fixed_shape(shape), dtype_of(dtype))),
        "prefetch": lambda element, /: builder().prefetch(place_of(element, "prefetch").ref),
        "clz": lambda x, /: _on_bits("clz", x),
        "mul_hi": lambda a, b, /: _on_bits("mul_hi", a, b),
        "subgroup_size": _subgroup_size,
        "lane": lambda: apply("mod", _POSITIONS["local_index"](), _subgroup_size()),
        "subgroup_index": lambda: apply("floor_divide", _POSITIONS["local_index"](), _subgroup_size()),
        "ballot": _ballot,
        "subgroup_any": lambda condition, /: truth(_ballot(condition)),
        "subgroup_all": lambda condition, /: negation(_ballot(negation(condition))),
    },
)


def _padded(name: str) -> Callable[[Thing], Thing]:
    """As in OpenCL, an axis that the grid lacks has an extent of 1."""

    def position(axis: Thing, /) -> Thing:
        is_beyond = fixed_integer(axis, "the axis") >= len(_group_shape())
        return int(not name.endswith("index")) if is_beyond else _POSITIONS[name](axis)

    return position


def _c_type(name: str) -> DType:
    annotation = c_annotation(name)
    if annotation is None or annotation.dtype is None or annotation.is_array:
        raise TypeError(f"there is no type of number '{name}'")
    types.note_precision(annotation.dtype)
    return annotation.dtype


def _declare(type: str, num: Thing = 1) -> Thing:
    if (count := fixed_integer(num, "the number of variables")) != 1:
        return tuple(_declare(type) for _ in range(min(count, 1024)))
    if matrix := compyle._parse_matrix(type):
        shape, element = matrix
        dtype = _c_type(element)
        return Memory(Shared(shape, dtype) if type.startswith("LOCAL_MEM") else Private(shape, dtype, True))
    if (annotation := c_annotation(type)) is None:
        raise TypeError(f"there is no type '{type}'")
    return None if annotation.is_array else Declaration(annotation)


def _address(element: Thing, /) -> Memory:
    """The array from this element on."""
    whole = place_of(element, "address").whole
    if whole is None or (whole[0].storage.ndim != 1 and whole[0].start is None):
        raise TypeError("address takes an element of a flat array")
    array, (index,) = whole
    return Memory(array.storage, start=apply("add", index, 0 if array.start is None else array.start))


def _step(change: int) -> Handler:
    def step(element: Thing, /) -> Thing:
        dtype = place_of(element, "an atomic operation").load().type.dtype
        return _atomic("add", element, cast(cast(change, types.INT32), dtype))

    return step


_OPENCL_NAMES = dict(
    get_global_id="index",
    get_global_size="grid_size",
    get_local_id="local_index",
    get_local_size="group_size",
    get_group_id="group_index",
    get_num_groups="group_count",
)
_SPELLINGS: dict[str, Handler] = {spelling: _padded(name) for spelling, name in _OPENCL_NAMES.items()} | {
    "annotate": lambda function, /: function,
    "declare": _declare,
    "cast": lambda x, type_str: cast(to_number(x), _c_type(type_str)),
    "address": _address,
    "atomic_inc": _step(1),
    "atomic_dec": _step(-1),
    "local_barrier": _synchronize("barrier"),
    "barrier": lambda flags=0, /: builder().synchronize("barrier"),
}
define([compyle], _SPELLINGS)

for _name in compyle.__all__:
    PREDEFINED[_name] = functools.partial(getattr, compyle, _name)
for _prefix, _name in dict(LID="local_index", GID="group_index", LDIM="group_size", GDIM="group_count").items():
    for _number in range(3):
        PREDEFINED[f"{_prefix}_{_number}"] = functools.partial(_padded(_name), _number)
