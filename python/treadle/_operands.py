"""What may be passed for an array. The compiled module handles Arrays and scalars, and asks here about the rest."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

import treadle

from . import _core
from ._array import Array
from ._core import Device

ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
AxesLike: TypeAlias = ShapeLike | None
#: An Array, a scalar, or whatever `asarray` takes.
ArrayLike: TypeAlias = Any
#: Those, or a Source.
SourceLike: TypeAlias = Any

_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "__dlpack__", "__cuda_array_interface__")


class SourceBase(ABC):
    """Code from an index to a value, which is put together anew at each use so that it is never stale."""

    @abstractmethod
    def _resolve(self) -> _core.Source: ...


def is_array_like(value: object) -> bool:
    """Whether an operator should convert this, rather than leave the operation to it."""
    if getattr(value, "__array_ufunc__", NotImplemented) is None:
        return False
    return isinstance(value, list | tuple | range) or any(hasattr(type(value), name) for name in _ARRAY_PROTOCOLS)


def alongside(*values: Any) -> tuple[Any, ...]:
    """The same values, with host arrays moved to the device of the first Array among them."""
    device = next((value.device for value in values if isinstance(value, Array)), None)
    return tuple(
        value if isinstance(value, Array | np.generic) or not is_array_like(value) else to_array(value, device)
        for value in values
    )


def to_array(value: object, device: Device | None) -> Array:
    if isinstance(value, SourceBase):
        raise TypeError("an array is needed here, not a Source; store its values with evaluate()")
    return treadle.asarray(value, device=device)


def to_source(value: object, device: Device | None) -> _core.Source | Array:
    return value._resolve() if isinstance(value, SourceBase) else to_array(value, device)


def to_index(value: Any, device: Device) -> int | Array:
    """One subscript, other than a slice, None, an ellipsis or an Array."""
    if (is_array_like(value) and not isinstance(value, np.integer)) or isinstance(value, bool):
        is_empty_list = isinstance(value, list | tuple | range) and np.size(value) == 0
        return treadle.asarray(value, np.int64 if is_empty_list else None, device=device)
    if not isinstance(value, SupportsIndex):
        raise IndexError(
            f"a subscript is an integer, a slice, None, an ellipsis or an array of integers or booleans, not {value!r}"
        )
    return operator.index(value)


def to_values(value: object, dtype: np.dtype[Any]) -> object:
    """The right side of an assignment to elements of `dtype`. NumPy converts what is written out in Python."""
    if not isinstance(value, int | float | complex | list | tuple | np.generic):
        return value
    if isinstance(value, list | tuple) and any(isinstance(item, Array) for item in value):
        return value
    host = np.asarray(value, dtype)
    return host[()] if host.ndim == 0 else host
