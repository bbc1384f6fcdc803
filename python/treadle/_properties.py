"""NumPy's constants, and its functions that ask about an array without reading the elements."""

from math import e, inf, nan, pi
from typing import Any, Final

import numpy as np
from numpy import finfo, iinfo

from . import _core, _dtypes
from ._array import Array
from ._operands import ArrayLike, Casting

__all__ = [
    "can_cast",
    "e",
    "finfo",
    "iinfo",
    "inf",
    "iscomplexobj",
    "isrealobj",
    "isscalar",
    "may_share_memory",
    "nan",
    "ndim",
    "newaxis",
    "pi",
    "result_type",
    "shape",
    "size",
]

newaxis: Final = None


def shape(a: ArrayLike) -> tuple[int, ...]:
    """The extent of each axis."""
    return a.shape if isinstance(a, Array) else np.shape(a)


def ndim(a: ArrayLike) -> int:
    """The number of axes."""
    return len(shape(a))


def size(a: ArrayLike, axis: int | tuple[int, ...] | None = None) -> int:
    """The number of elements, in all or along axes."""
    return np.size(np.broadcast_to(False, shape(a)), axis)


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    """The type in which arrays, dtypes and scalars meet. Python's numbers take the precision of the others."""
    return _dtypes.dtype(np.result_type(*map(_type_or_self, arrays_and_dtypes)))


def can_cast(from_: Any, to: Any, casting: Casting = "safe") -> bool:
    """Whether NumPy's rule allows an array or dtype to become another type."""
    return np.can_cast(_type_or_self(from_), to, casting)


def iscomplexobj(x: ArrayLike) -> bool:
    """Whether the type is complex, whatever the values."""
    return x.dtype.kind == "c" if isinstance(x, Array) else np.iscomplexobj(x)


def isrealobj(x: ArrayLike) -> bool:
    """Whether the type is not complex."""
    return not iscomplexobj(x)


def isscalar(element: object) -> bool:
    """Whether this is a scalar, or an Array that stands for one, such as `a[3]` or `a.sum()`."""
    return element._stands_for_scalar() if isinstance(element, Array) else np.isscalar(element)


def may_share_memory(a: ArrayLike, b: ArrayLike, /) -> bool:
    """False if two arrays are sure to have no element in common. It computes lazy arrays."""
    if isinstance(a, Array) and isinstance(b, Array):
        return _core.may_overlap(a, b)
    if isinstance(a, Array) or isinstance(b, Array):
        raise TypeError("may_share_memory: an Array can be compared only with another Array")
    return np.may_share_memory(a, b)


def _type_or_self(value: Any) -> Any:
    return value.dtype if isinstance(value, Array) else value
