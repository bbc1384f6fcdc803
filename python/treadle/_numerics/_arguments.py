"""NumPy's rules for the arguments that these functions share."""

import math
import operator
from typing import Any, SupportsIndex, TypeAlias, TypeVar, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

import treadle

from .. import _core
from .._array import Array
from .._imported import to_output
from .._operands import Casting, SourceBase, SourceLike, as_arrays, require_casting, to_array, to_source

Axis: TypeAlias = SupportsIndex | None
Axes: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None
#: Both have `dtype`, `shape`, `size` and `astype`, and fuse into an algorithm.
Values: TypeAlias = Array | _core.Source
_Form = TypeVar("_Form", bound=Values)


def array_of(a: SourceLike | Values) -> Array:
    """Sources have no arithmetic and no views, so this stores their values."""
    if isinstance(a, Array):
        return a
    return _core.array_of(a) if isinstance(a, SourceBase | _core.Source) else to_array(a, None)


def arrays_of(*operands: SourceLike) -> list[Array]:
    """The operands as arrays, with scalars and host arrays on the device of the others."""
    return as_arrays([array_of(a) if isinstance(a, SourceBase | _core.Source) else a for a in operands])


def values_of(a: SourceLike, *others: object) -> Values:
    """The values of `a`. If it is on the host, they go to the device of the first Array or Source among the others."""
    if isinstance(a, Values):
        return a
    placed = (other for other in others if isinstance(other, Values | SourceBase))
    return to_source(a, None if isinstance(a, SourceBase) else next(map(device_of, placed), None))


def device_of(values: SourceLike) -> _core.Device:
    return values.device if isinstance(values, Array) else _core.source_device(values)


def integers_of(values: SourceLike, *others: object) -> Values:
    """Like `values_of`, but an empty list is one of integers."""
    if isinstance(values, list | tuple | range) and (len(values) == 0 or np.size(values[0]) == 0):
        values = np.asarray(values, np.int64)
    return values_of(values, *others)


def mask_of(name: str, where: SourceLike, a: Array) -> Array:
    mask = arrays_of(where, a)[0]
    if isinstance(where, list | tuple | int):
        mask = converted(mask, bool)
    if mask.dtype != bool:
        raise TypeError(f"{name}: `where` is of {mask.dtype}, but must be of booleans; compare it with 0")
    return mask if mask.shape == a.shape else treadle.broadcast_to(mask, a.shape)


def converted(values: _Form, dtype: Any) -> _Form:
    return values if dtype is None or values.dtype == treadle.dtype(dtype) else cast(_Form, values.astype(dtype))


def floating(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type of a mean."""
    return dtype if dtype.kind in "fc" else np.dtype(np.float64)


def checked_integer(name: str, parameter: str, value: Any) -> int:
    """A length or a count, which must fit 64 bits."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name}: `{parameter}` must be an integer, not {value!r}") from None
    if not -(1 << 63) <= number < 1 << 63:
        raise ValueError(f"{name}: `{parameter}` is {number}, which does not fit 64 bits")
    return number


def checked_axis(name: str, axis: Any, rank: int) -> int:
    """The axis, counted from the front. A boolean is more likely a misplaced `keepdims`."""
    if isinstance(axis, bool) or not hasattr(axis, "__index__"):
        raise TypeError(f"{name}: an axis is an integer, not {axis!r}")
    return normalize_axis_index(axis, rank, name)


def lenient_axis(name: str, axis: Any, rank: int) -> int | None:
    """For the functions that accept 0 and -1 where there are no axes, and then work as for None."""
    if axis is None:
        return None
    checked = checked_axis(name, axis, rank or 1)
    return checked if rank else None


def checked_axes(name: str, axis: Any, rank: int) -> tuple[int, ...]:
    """Each of the axes that `axis` names."""
    if axis is None:
        return tuple(range(rank))
    if isinstance(axis, tuple | list):
        return normalize_axis_tuple([checked_axis(name, k, rank) for k in axis], rank, name)
    return (checked_axis(name, axis, rank),)


def lenient_axes(name: str, axis: Any, rank: int) -> int | tuple[int, ...] | None:
    return checked_axes(name, axis, rank) if isinstance(axis, tuple) else lenient_axis(name, axis, rank)


def length_along(shape: tuple[int, ...], axes: tuple[int, ...]) -> int:
    return math.prod(shape[k] for k in axes)


def reduced_shape(shape: tuple[int, ...], axes: tuple[int, ...], keepdims: bool) -> tuple[int, ...]:
    return tuple(1 if k in axes else extent for k, extent in enumerate(shape) if keepdims or k not in axes)


def check_out(name: str, out: Array, shape: tuple[int, ...], dtype: np.dtype[Any], casting: Casting) -> None:
    if out.shape != shape:
        raise ValueError(f"{name}: `out` has the shape {out.shape}, but the result has {shape}")
    require_casting(name, dtype, out.dtype, casting)


def deliver(name: str, result: Array, out: Array | None, casting: Casting = "unsafe") -> Array:
    """The result; or `out`, after it has been stored there."""
    if out is None:
        return result._as_result()
    target = to_output(out, name)
    check_out(name, target, result.shape, result.dtype, casting)
    _core.assign(target, converted(result, target.dtype))
    return out
