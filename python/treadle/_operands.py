"""What may be passed for an array. The compiled module handles Arrays and scalars, and asks here about the rest."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, NoReturn, SupportsIndex, TypeAlias, cast

import numpy as np

import treadle

from . import _core
from ._array import Array
from ._core import Device
from ._imported import to_output
from ._stand_ins import StandIn, derive

Order: TypeAlias = Literal["C", "F", "A", "K"] | None
Casting: TypeAlias = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
AxesLike: TypeAlias = ShapeLike | None
#: An Array, a scalar, or whatever `asarray` takes.
ArrayLike: TypeAlias = Any
#: Those, or a Source.
SourceLike: TypeAlias = Any

_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "__dlpack__", "__cuda_array_interface__", "__treadle_array__")


class SourceBase(ABC):
    """Code from an index to a value, which is put together anew at each use so that it is never stale."""

    #: It is no operand of NumPy's ufuncs, or of operators.
    __array_ufunc__ = None

    @abstractmethod
    def _resolve(self) -> _core.Source: ...

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("an array is needed here, not a Source; store its values with evaluate()")


class ConnectedBase:
    """An array parameter of a computation, which kernels index. It has a shape, a dtype, an ndim and a size."""

    _connection: _core.Connection | _core.View


def is_array_like(value: object) -> bool:
    """Whether an operator should convert this, rather than leave the operation to it."""
    if getattr(value, "__array_ufunc__", NotImplemented) is None:
        return False
    return isinstance(value, list | tuple | range) or any(hasattr(type(value), name) for name in _ARRAY_PROTOCOLS)


def alongside(*values: Any) -> tuple[Any, ...]:
    """The same values, with host arrays moved to the device of the first Array among them."""
    device = next((value.device for value in values if isinstance(value, Array)), None)
    return tuple(
        value
        if isinstance(value, Array | np.generic | StandIn) or not is_array_like(value)
        else to_array(value, device)
        for value in values
    )


def as_array(value: object) -> Array:
    return value if isinstance(value, Array) else to_array(value, None)


def as_arrays(values: Sequence[object]) -> list[Array]:
    """Host arrays and scalars go to the device of the first Array among the values."""
    device = next((value.device for value in values if isinstance(value, Array)), None)
    return [value if isinstance(value, Array) else to_array(value, device) for value in values]


def as_number(value: Any) -> Any:
    """An array of no axes, on a device or not, as a NumPy scalar. Anything else is left as it is."""
    return np.asarray(value)[()] if isinstance(value, Array | np.ndarray) and value.ndim == 0 else value


def as_shape(shape: Any) -> tuple[int, ...]:
    """One integer or several, as a tuple."""
    return _core.integers(shape)


def require_casting(operation: str, given: np.dtype[Any], wanted: np.dtype[Any], casting: Any) -> None:
    if given != wanted and not np.can_cast(given, wanted, casting):
        raise TypeError(
            f"{operation}: {given} does not cast to {wanted} by the rule {casting!r}; convert it with astype"
        )


def to_array(value: object, device: Device | None) -> Array:
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and hasattr(value, "filled"):
        raise TypeError("a masked array would lose its mask on a device; pass its filled() or compressed() values")
    return treadle.asarray(value, device=device)


def to_source(value: object, device: Device | None) -> _core.Source | Array:
    return value._resolve() if isinstance(value, SourceBase) else to_array(value, device)


def to_index(value: Any, device: Device) -> int | Array:
    """One subscript, other than a slice, None, an ellipsis or an Array."""
    if isinstance(value, list) and any(isinstance(item, str) for item in value):
        raise IndexError(f"a view has one field, not {value}; take them one at a time")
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


def in_type(operation: str, value: Any, dtype: np.dtype[Any], casting: Casting, device: Device | None) -> Any:
    """An operand as an Array or scalar of a type, if the rule allows it. Python's numbers go by their kinds alone."""
    number: Any = value._example if isinstance(value, StandIn) else value
    if type(number) in (int, float, complex) and dtype.names is None and np.result_type(number, dtype) == dtype:
        return derive(dtype.type, value)
    array = value if isinstance(value, Array) else to_array(value, device)
    require_casting(operation, array.dtype, dtype, casting)
    return array.astype(dtype, copy=False)


def store(operation: str, result: Array, out: Any, casting: Casting = "same_kind", where: Any = True) -> Array:
    """Writes a result to the `out=` of a function, and returns that. It uses the result up, so pass a new one."""
    if isinstance(out, tuple) and len(out) == 1:
        out = out[0]
    if out is None:
        return result._as_result()
    target = to_output(out, operation)
    require_casting(operation, result.dtype, target.dtype, casting)
    if result.ndim > target.ndim:
        raise ValueError(f"{operation}: an output of shape {target.shape} cannot take a result of shape {result.shape}")
    if where is True:
        _core.move_into(target, result, None)
    else:
        mask = as_arrays((target, where))[1]
        require_casting(operation, mask.dtype, np.dtype(bool), "safe")
        _core.move_into(target, result, mask)
    return cast(Array, out)
