"""The parameters of computations and transformations."""

import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._operands import ShapeLike, as_shape

Role: TypeAlias = Literal["input", "output", "inout", "scalar"]
#: An ArrayType, a Parameter, or an example with a `shape`, a `dtype` and perhaps `strides`.
TypeLike: TypeAlias = Any
Packed: TypeAlias = tuple[str, int, Any, Any]

#: In the order of the C++ enumeration.
_ROLES: tuple[Role, ...] = ("input", "output", "inout", "scalar")


@dataclass(frozen=True, init=False)
class ArrayType:
    """All that must be known of an array to compile for it.

    Strides count bytes; none mean a dense array whose last axis is fastest. With an `offset`, an array's first element
    must lie that many bytes into its memory; without one, it may lie anywhere.
    """

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    strides: tuple[int, ...]
    offset: int | None

    def __init__(
        self, shape: ShapeLike, dtype: DTypeLike, strides: Sequence[int] | None = None, offset: int | None = None
    ) -> None:
        own, steps = _core.DType.of(dtype).dtype, () if strides is None else tuple(map(operator.index, strides))
        if any(step % own.itemsize for step in steps):
            raise ValueError(f"ArrayType: the strides {steps} must be multiples of the {own.itemsize} bytes of {own}")
        vars(self).update(shape=as_shape(shape), dtype=own, strides=steps, offset=offset)
        vars(self).update(strides=_core.checked_array_type(self)[2])

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)


@dataclass(frozen=True)
class Parameter:
    """A named array or scalar, as `input`, `output`, `inout` and `scalar` make it. A scalar's type has no axes."""

    name: str
    role: Role
    type: ArrayType
    default: Any = None


def input(name: str, type: TypeLike) -> Parameter:
    """An array that is only read. `type` is an ArrayType or an example, here and below."""
    return Parameter(name, "input", type_of(type))


def output(name: str, type: TypeLike) -> Parameter:
    """An array that is only written."""
    return Parameter(name, "output", type_of(type))


def inout(name: str, type: TypeLike) -> Parameter:
    """An array that is read and written."""
    return Parameter(name, "inout", type_of(type))


def scalar(name: str, dtype: DTypeLike, default: Any = None) -> Parameter:
    """A number, vector or struct, to which arguments are cast."""
    return Parameter(name, "scalar", ArrayType((), dtype), default)


def type_of(example: TypeLike) -> ArrayType:
    if isinstance(example, ArrayType):
        return example
    if isinstance(example, Parameter):
        return example.type
    if isinstance(example, type) or not hasattr(example, "shape") or not hasattr(example, "dtype"):
        raise TypeError(f"an ArrayType or an example array is needed here, not {type(example).__name__}")
    return ArrayType(example.shape, example.dtype, getattr(example, "strides", None))


def packed(signature: Iterable[Parameter]) -> list[Packed]:
    parts = []
    for one in signature:
        if not isinstance(one, Parameter) or one.role not in _ROLES:
            raise TypeError(f"a signature holds what input, output, inout and scalar give, not {one!r}")
        parts.append((one.name, _ROLES.index(one.role), type_of(one.type), one.default))
    return parts


def unpacked(parts: Iterable[Packed]) -> tuple[Parameter, ...]:
    return tuple(Parameter(name, _ROLES[role], ArrayType(*type), default) for name, role, type, default in parts)
