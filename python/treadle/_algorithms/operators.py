"""Ways to combine two values."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import treadle

from .. import _core
from .._array import Array
from .operands import Input, is_tuple, is_zipped, to_input
from .snippets import Snippet, arguments_for, is_bare

__all__ = ["Operator"]


class Operator:
    """An associative way to combine the earlier value `a` and the later `b`, with a neutral value.

    `combine` is a function of two values, or a Snippet with a value that sees `a` and `b` and takes `arguments`.
    A reduction needs `neutral` to be an identity; a scan only hands it out, as the `prev_item` of a first element.
    `commutative` promises that `a` and `b` may be swapped, which makes reductions faster.
    """

    def __init__(
        self,
        combine: Callable[..., Any] | Snippet,
        neutral: Input,
        *,
        arguments: Sequence[object] = (),
        commutative: bool = False,
    ) -> None:
        self._arguments = arguments_for(combine, arguments, "Operator")
        self._combine, self._neutral, self._is_commutative = combine, neutral, commutative

    def _resolve(self, values: Array | _core.Source | None) -> _core.Operator:
        if isinstance(self._combine, Snippet) and self._arguments:
            op = _core.Operator.of_snippet(self._combine, self._arguments, _to_neutral(self._neutral, values))
        else:
            op = to_operator(self._combine, self._neutral, values)
        return op.commutative() if self._is_commutative else op


#: An Operator, or a function of two values.
OperatorLike: TypeAlias = Operator | Callable[..., Any]


class _BuiltIn(NamedTuple):
    """A commutative operator that has a neutral value of its own."""

    combine: Callable[[Any, Any], Any]
    #: The library's own form. All but the bitwise ones also widen to the type of an output.
    native: _core.Operator
    #: None for the ends of a type's range, and -1 for all bits set.
    neutral: int | None
    #: Whether combining a value twice is the same as combining it once.
    is_idempotent: bool


def to_operator(op: OperatorLike, neutral: Input = None, values: Array | _core.Source | None = None) -> _core.Operator:
    """`values` are those that it will combine."""
    if (built_in := _built_ins().get(id(op))) is not None:
        if isinstance(values, _core.Source) and is_tuple(values.dtype):
            raise TypeError(f"{op!r} cannot combine tuples; give a function of two, and a tuple of neutral values")
        if neutral is None or (type(neutral) in (int, float) and neutral == built_in.neutral):
            return built_in.native
        return _core.Operator.of_function(built_in.combine, _to_neutral(neutral, values)).commutative()
    if isinstance(op, Operator):
        if neutral is not None:
            raise TypeError("an Operator has its own neutral value, so no other may be given")
        return op._resolve(values)
    if not callable(op):
        raise TypeError(f"an operator is a function of two values or an Operator, not {type(op).__name__}")
    if is_bare(op):
        return _core.Operator.of_snippet(op, (), _to_neutral(neutral, values))
    return _core.Operator.of_function(op, _to_neutral(neutral, values))


def to_reducer(op: OperatorLike, neutral: Input, values: Array | _core.Source) -> _core.Operator:
    """A reduction combines the neutral value as often as suits the device, so one that would show is refused."""
    combine, given = (op._combine, op._neutral) if isinstance(op, Operator) else (op, neutral)
    built_in = _built_ins().get(id(combine))
    if (
        built_in
        and not built_in.is_idempotent
        and isinstance(given, int | float | complex | np.number)
        and given != built_in.neutral
    ):
        raise ValueError(
            f"the neutral value of this operator is {built_in.neutral}, not {given}; "
            "a reduction has no initial value, so combine that with its result"
        )
    return to_operator(op, neutral, values)


def has_neutral(op: OperatorLike) -> bool:
    return isinstance(op, Operator) or id(op) in _built_ins()


def _to_neutral(neutral: Input, values: Array | _core.Source | None) -> Array | _core.Source:
    if neutral is None:
        raise TypeError("this operator has no neutral value of its own; give one after it, as in reduce(x, op, 0)")
    if isinstance(neutral, tuple) and not is_zipped(neutral):
        return _core.constant_tuple(neutral)
    return to_input(neutral, beside=values)


@functools.cache
def _built_ins() -> dict[int, _BuiltIn]:
    """By the identity of each spelling, since users' callable objects need not be hashable."""
    spellings = [
        (operator.add, "add", _BuiltIn(lambda a, b: a + b, _core.Operator.plus(), 0, False)),
        (operator.mul, "multiply", _BuiltIn(lambda a, b: a * b, _core.Operator.times(), 1, False)),
        (min, "minimum", _BuiltIn(lambda a, b: np.minimum(a, b), _core.Operator.minimum(), None, True)),
        (max, "maximum", _BuiltIn(lambda a, b: np.maximum(a, b), _core.Operator.maximum(), None, True)),
        (operator.and_, "bitwise_and", _BuiltIn(lambda a, b: a & b, _core.Operator.bitwise_and(), -1, True)),
        (operator.or_, "bitwise_or", _BuiltIn(lambda a, b: a | b, _core.Operator.bitwise_or(), 0, True)),
        (operator.xor, "bitwise_xor", _BuiltIn(lambda a, b: a ^ b, _core.Operator.bitwise_xor(), 0, False)),
    ]
    return {
        id(function): built_in
        for plain, name, built_in in spellings
        for function in (plain, getattr(np, name), getattr(treadle, name, plain))
    }
