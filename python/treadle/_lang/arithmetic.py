"""Python's operators, and the builder's other elementwise operations."""

import functools
import operator
from collections.abc import Hashable

from .. import _core
from .._core import Kind
from . import folding, hosts, types
from .conversion import fixed_integer, is_sequence, parts_of, raw_as, value_as
from .memory import Memory, to_number
from .state import builder, current
from .types import BOOL, INT32, INTEGER, REAL, UINT64, Type
from .values import (
    Host,
    Number,
    Symbol,
    Thing,
    Value,
    describe,
    is_number,
    is_on_host,
    is_python_number,
    type_of,
    typed_value,
)

COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
#: The operations by the names of Python's special methods.
SPECIAL_NAMES = {
    **dict(add="add", sub="subtract", mul="multiply", truediv="divide", floordiv="floor_divide", mod="mod", pow="pow"),
    **{"and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor", "lshift": "left_shift", "rshift": "right_shift"},
    **dict(eq="equal", ne="not_equal", lt="less", le="less_equal", gt="greater", ge="greater_equal"),
    **dict(neg="negative", invert="invert", abs="abs"),
}
_BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor", "invert")
_SHIFTS = ("left_shift", "right_shift")
#: The operations that take integers as they are. The others make reals of them.
_ON_INTEGERS = frozenset(
    (*COMPARISONS, *_BITWISE, *_SHIFTS, "add", "subtract", "multiply", "negative", "floor_divide", "mod", "fmod", "pow")
).union(
    ("abs", "abs2", "real", "imag", "conj", "floor", "ceil", "trunc", "isnan", "isinf", "isfinite"),
    ("minimum", "maximum", "fmin", "fmax", "popcount"),
)
_MOST_REPEATS = 4096


def apply(name: str, *operands: Thing) -> Thing:
    """One of the builder's operations. `divide`, `floor_divide`, `mod` and `pow` have Python's meanings."""
    operands = tuple(map(to_number, operands))
    if not all(map(is_number, operands)):
        return _on_objects(name, *operands)
    if name in COMPARISONS and any(type_of(operand).dtype.kind == Kind.record for operand in operands):
        return _compare_tuples(name, *map(parts_of, operands))
    if all(map(is_python_number, operands)) and (function := folding.on_host(name)):
        return hosts.compute(function, *operands)
    if name == "pow" and type(operands[1]) is float and operands[1] == 0.5:
        return apply("sqrt", operands[0])
    if name == "pow" and (inner := getattr(operands[0], "modulus_of", None)) and _is_even_power(operands[1]):
        # The root in `abs(z) ** 2` would cost more than all the rest of a typical kernel.
        square = apply("abs2", inner)
        return square if operands[1] == 2 else apply("pow", square, int(operands[1]) // 2)
    if name == "mod" and type(operands[1]) is int and operands[1] == 1 << 64:
        is_whole = type_of(operands[0]).category <= INTEGER
        return apply("bitwise_and", operands[0], (1 << 64) - 1) if is_whole else apply("mod", operands[0], 2.0**64)

    own = [type_of(operand) for operand in operands]
    shared = functools.reduce(types.common, own)
    if shared.category <= INTEGER:
        if name not in _ON_INTEGERS or (name == "pow" and _is_reciprocal(operands[1])):
            shared = types.common(shared, types.weak_floating())
        elif name in COMPARISONS:
            return _compare_integers(name, operands, own)
        elif shared.dtype == UINT64:
            return _on_words(name, operands, own, shared.is_weak)
        elif shared.is_weak or (shared.dtype == BOOL and name in ("add", "subtract", "multiply", "negative")):
            return _on_weak_integers(name, operands, own)

    def raw(operand: Thing, type: Type, is_first: bool) -> _core.Value:
        if not is_first and type.category == INTEGER and (name in _SHIFTS or (name == "pow" and type.low > 0)):
            return raw_as(operand, type.dtype)
        is_real = type.category < types.COMPLEX
        return raw_as(operand, types.real_part_of(shared.dtype) if is_real else shared.dtype)

    raws = [raw(operand, type, k == 0) for k, (operand, type) in enumerate(zip(operands, own, strict=True))]
    result = builder().apply(_truncating(name, own, shared), raws)
    assert result.type is not None
    is_weak = shared.is_weak and result.type != BOOL
    value = Value(result, Type(result.type, True) if is_weak else types.typed(result.type))
    if name == "abs" and shared.category == types.COMPLEX and isinstance(operands[0], Value):
        value.modulus_of = operands[0]
    return value


def _is_even_power(exponent: Thing) -> bool:
    return type(exponent) in (int, float) and exponent in (2, 4, 6, 8)


def truth(thing: Thing) -> Thing:
    """A constant, or a boolean on the host or the device."""
    thing = to_number(thing)
    if isinstance(thing, Memory):
        raise TypeError("an array is no condition; use one of its elements, or its size")
    if is_number(thing) and not (is_python_number(thing) or (isinstance(thing, Number) and current().fixes_conditions)):
        return thing if type_of(thing).dtype == BOOL and isinstance(thing, Value) else apply("not_equal", thing, 0)
    if not isinstance(thing, Host):
        return isinstance(thing, Symbol) or bool(thing)
    test = thing if isinstance(thing.target, bool) else hosts.compute(operator.truth, thing)
    current().has_host_conditions |= isinstance(test, Number)
    return hosts.fix(test) if current().fixes_conditions else test


def negation(thing: Thing) -> Thing:
    test = truth(thing)
    if isinstance(test, Value):
        return Value(builder().apply("logical_not", [test.raw]), test.type)
    return hosts.compute(operator.not_, test)


def choose(test: Thing, a: Thing, b: Thing) -> Thing:
    """One of two numbers, or of two tuples of them, which have both been computed."""
    test, a, b = truth(test), to_number(a), to_number(b)
    if isinstance(test, bool):
        return a if test else b
    if is_sequence(a) or is_sequence(b):
        return tuple(choose(test, *pair) for pair in zip(parts_of(a), parts_of(b), strict=True))
    if all(map(is_python_number, (test, a, b))) and type_of(a).category == type_of(b).category:
        return hosts.compute(_choose, test, a, b)
    type = types.joined(type_of(a), type_of(b))
    return Value(builder().where(raw_as(test, BOOL), raw_as(a, type.dtype), raw_as(b, type.dtype)), type)


def _choose(test: bool, a: complex, b: complex) -> complex:
    return a if test else b


def both(a: Thing, b: Thing) -> Thing:
    """`and` of two conditions that have both been computed."""
    return (
        (b if a else False)
        if isinstance(a, bool)
        else both(b, a)
        if isinstance(b, bool)
        else apply("bitwise_and", a, b)
    )


def either(a: Thing, b: Thing) -> Thing:
    if isinstance(a, bool) or isinstance(b, bool):
        return True if a is True or b is True else b if a is False else a
    return apply("bitwise_or", a, b)


def to_integer(thing: Thing) -> Thing:
    """Python's `int`."""
    thing = to_number(thing)
    own = type_of(thing)
    if own.category > REAL or own.dtype.kind == Kind.vector:
        raise TypeError(f"{describe(thing)} does not convert to an integer")
    if is_on_host(thing):
        return hosts.compute(folding.to_integer, thing)
    if own.dtype == UINT64 and not own.fits(types.INT64):
        return value_as(thing, own._replace(is_weak=True))
    if own.is_weak and own.category == INTEGER and own.dtype != UINT64:
        return thing
    return value_as(thing, types.weak_integer(own.low, own.high) if own.category < REAL else types.ANY_INTEGER)


def _is_reciprocal(exponent: Thing) -> bool:
    """Whether Python would give a float for this power of an integer, as far as that is known."""
    if isinstance(exponent, Number):
        return bool(hosts.fix(hosts.compute(operator.lt, exponent, 0)))
    return type_of(exponent).low < 0 and type_of(exponent).high <= 0


def _truncating(name: str, own: list[Type], shared: Type) -> str:
    """C's division is cheaper than Python's, and the same where nothing is negative."""
    if shared.category == INTEGER and all(type.low >= 0 for type in own):
        return {"floor_divide": "divide", "mod": "remainder"}.get(name, name)
    return name


def _compare_integers(name: str, operands: tuple[Thing, ...], own: list[Type]) -> Value:
    dtype = next((type.dtype for type in own if all(other.fits(type.dtype) for other in own)), None)
    raws = [raw_as(operand, dtype or type.dtype) for operand, type in zip(operands, own, strict=True)]
    return Value(builder().apply(name, raws), types.typed(BOOL))


def _on_weak_integers(name: str, operands: tuple[Thing, ...], own: list[Type]) -> Value:
    result = _bounds_of(name, own[0], own[-1])
    dtype = INT32 if all(type.fits(INT32) for type in (result, *own)) else types.INT64
    raw = builder().apply(_truncating(name, own, result), [raw_as(operand, dtype) for operand in operands])
    if raw.type == BOOL:
        return Value(raw, types.typed(BOOL))
    counters: frozenset[Hashable] = frozenset()
    varying = [operand for operand in operands if isinstance(operand, Value)]
    if all(operand.counters for operand in varying):
        counters = counters.union(*(operand.counters for operand in varying))
    return Value(builder().cast(raw, result.dtype), result, counters=counters)


def _on_words(name: str, operands: tuple[Thing, ...], own: list[Type], is_weak: bool) -> Thing:
    """They wrap at 64 bits. A Python integer is signed again once it is surely small enough, as `h % 3` is."""
    raw = builder().apply(_truncating(name, own, types.typed(UINT64)), [raw_as(one, UINT64) for one in operands])
    if raw.type != UINT64:
        return typed_value(raw)
    # The host refuses a negative number, but the device wraps it.
    word = types.typed(UINT64)
    a, b = (one if one.low >= 0 else one._replace(low=0) if one.is_checked else word for one in (own[0], own[-1]))
    high = {
        "mod": b.high,
        "bitwise_and": min(a.high, b.high),
        "right_shift": a.high >> b.low,
        "floor_divide": a.high // max(b.low, 1),
    }.get(name, word.high)
    result = Value(raw, word._replace(high=high))
    return to_integer(result) if is_weak else result


def _bounds_of(name: str, a: Type, b: Type) -> Type:
    size_of_a, size_of_b = max(-a.low, a.high), max(-b.low, b.high)
    is_natural = a.low >= 0 and b.low >= 0
    match name:
        case "add":
            ends = [a.low + b.low, a.high + b.high]
        case "subtract":
            ends = [a.low - b.high, a.high - b.low]
        case "multiply":
            ends = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        case "negative":
            ends = [-a.low, -a.high]
        case "abs":
            ends = [0, size_of_a]
        case "floor_divide" | "right_shift":
            ends = [0 if is_natural else -size_of_a, size_of_a]
        case "mod":
            ends = [0 if b.low >= 0 else -size_of_b, size_of_b]
        case "minimum" | "maximum":
            ends = [a.low, a.high, b.low, b.high]
        case "bitwise_and" if a.low >= 0 or b.low >= 0:
            ends = [0, min(type.high for type in (a, b) if type.low >= 0)]
        case "bitwise_and" | "bitwise_or" | "bitwise_xor":
            bound = 1 << max(size_of_a, size_of_b).bit_length()
            ends = [0 if is_natural else -bound, bound - 1]
        case "left_shift" if is_natural and b.high < 63:
            ends = [0, a.high << b.high]
        case _:
            return types.ANY_INTEGER
    return types.weak_integer(min(ends), max(ends))


def _on_objects(name: str, *operands: Thing) -> Thing:
    """The operators of tuples, and the comparisons of other objects."""
    a, b = operands[0], operands[-1]
    if name in COMPARISONS and (is_sequence(a) or is_sequence(b)) and not (a is None or b is None):
        return _compare_tuples(name, parts_of(a), parts_of(b))
    if name in COMPARISONS and is_on_host(operands):
        return hosts.fix(hosts.compute(folding.on_host(name), a, b))  # type: ignore[arg-type]
    if name in ("equal", "not_equal") and any(operand is None or isinstance(operand, str) for operand in operands):
        return name == "not_equal"
    if name == "add" and is_sequence(a) and is_sequence(b):
        return (*parts_of(a), *parts_of(b))
    if name == "multiply" and is_sequence(a) != is_sequence(b):
        parts, count = (a, b) if is_sequence(a) else (b, a)
        if (repeats := fixed_integer(count, "the count of repeats")) > _MOST_REPEATS:
            raise ValueError(f"a tuple can be repeated at most {_MOST_REPEATS} times here, not {repeats}")
        return tuple(parts_of(parts)) * repeats
    advice = (
        "; give an index for each axis, or use .flat[i]"
        if any(isinstance(operand, Memory) for operand in operands)
        else ""
    )
    raise TypeError(f"{name} is not defined for {' and '.join(map(describe, operands))}{advice}")


def _compare_tuples(name: str, a: tuple[Thing, ...], b: tuple[Thing, ...]) -> Thing:
    if name == "not_equal":
        return negation(_compare_tuples("equal", a, b))
    result = apply(name, len(a), len(b))
    for x, y in reversed(list(zip(a, b, strict=False))):
        result = both(apply("equal", x, y), result)
        if name != "equal":
            result = either(apply(name.removesuffix("_equal"), x, y), result)
    return result
