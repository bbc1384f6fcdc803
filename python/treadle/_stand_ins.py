"""The scalars that stand for a plan's parameters while it is recorded."""

import numbers
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

import treadle

from . import _core

if TYPE_CHECKING:
    from ._array import Array

__all__ = ["derive"]


class StandIn(_core.StandInBase):
    """A number that only the replays of a Plan will know. The host repeats its arithmetic for each of them."""

    __slots__ = ()
    shape: tuple[int, ...] = ()
    ndim = 0

    def __repr__(self) -> str:
        return f"<a plan's scalar, of type {self._kind}>"

    @property
    def _kind(self) -> str:
        return type(self._example).__name__ if self._is_weak else str(self.dtype)

    @property
    def real(self) -> Any:
        """Its real part."""
        return derive(operator.attrgetter("real"), self)

    @property
    def imag(self) -> Any:
        """Its imaginary part."""
        return derive(operator.attrgetter("imag"), self)

    def conjugate(self) -> Any:
        """Its complex conjugate."""
        return derive(operator.methodcaller("conjugate"), self)

    def astype(self, dtype: Any) -> Any:
        """The same number as a NumPy scalar of this type."""
        return derive(np.dtype(dtype).type, self)

    def __getitem__(self, field: str) -> Any:
        if self.dtype.names is None:
            raise TypeError(f"{self!r} has no fields")
        return derive(operator.itemgetter(field), self)

    def __treadle_array__(self) -> "Array":
        return self._array()

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or "out" in options or any(isinstance(value, _core.ArrayBase) for value in inputs):
            return NotImplemented
        inputs = tuple(value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value for value in inputs)
        if all(isinstance(value, NUMBERS) for value in inputs):
            return derive(lambda *values: ufunc(*values, **options), *inputs)
        return ufunc(*(value if isinstance(value, NUMBERS) else treadle.asarray(value) for value in inputs), **options)

    def _refuse(self, *arguments: object, **keywords: object) -> NoReturn:
        raise ValueError(
            "a scalar parameter of a plan has no value while the plan is recorded, so nothing on the host may depend "
            "on it; use it in kernels and array expressions, or compute from it with derive()"
        )

    __bool__ = __int__ = __float__ = __complex__ = __index__ = __array__ = __round__ = __hash__ = item = _refuse


# So that np.isscalar takes the branch that it would for the value.
numbers.Number.register(StandIn)

#: All that passes as a scalar.
NUMBERS = (int, float, complex, np.generic, StandIn)


def derive(formula: Callable[..., Any], /, *operands: Any) -> Any:
    """`formula(*operands)`, where it returns a number.

    If an operand stands for a parameter of a Plan, so does the result, and each replay calls the formula again.
    """
    places = [k for k, operand in enumerate(operands) if isinstance(operand, StandIn)]
    if not places:
        return formula(*operands)

    def compute(*values: object) -> object:
        given = list(operands)
        for place, value in zip(places, values, strict=True):
            given[place] = value
        return formula(*given)

    return _core.derive(formula if len(places) == len(operands) else compute, [operands[k] for k in places])


def _binary(function: Callable[[Any, Any], Any], is_reflected: bool) -> Callable[[StandIn, object], Any]:
    def method(self: StandIn, other: object) -> Any:
        if not isinstance(other, NUMBERS):
            return NotImplemented
        return derive(function, other, self) if is_reflected else derive(function, self, other)

    return method


def _unary(function: Callable[[Any], Any]) -> Callable[[StandIn], Any]:
    return lambda self: derive(function, self)


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"):
    setattr(StandIn, f"__{_name}__", _binary(getattr(operator, f"__{_name}__"), False))
    setattr(StandIn, f"__r{_name}__", _binary(getattr(operator, f"__{_name}__"), True))
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(StandIn, f"__{_name}__", _binary(getattr(operator, _name), False))
for _name in ("neg", "pos", "abs", "invert"):
    setattr(StandIn, f"__{_name}__", _unary(getattr(operator, _name)))
