"""Evenly spaced numbers, and grids of them."""

import operator
from collections.abc import Callable
from typing import Any, Literal, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike

import treadle

from . import _core
from ._array import Array
from ._devices import DeviceLike
from ._operands import ArrayLike, ShapeLike, as_arrays, as_number, as_shape

__all__ = ["arange", "fromfunction", "indices", "linspace", "logspace", "meshgrid"]

_Result = TypeVar("_Result")


def arange(
    start: ArrayLike = None,
    stop: ArrayLike = None,
    step: ArrayLike = None,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> Array:
    """The numbers from `start` in steps of `step` that come before `stop`. A lone argument is the stop.

    By default they are int64 if all three are integers, else float64.
    """
    if stop is None:
        start, stop = None, start
    if stop is None:
        raise TypeError("arange: it needs a stop")
    start, step = 0 if start is None else start, 1 if step is None else step
    numbers = _core.arange(as_number(start), as_number(stop), as_number(step), dtype, device)
    if dtype is not None and numbers.size > 0 and numbers.dtype.kind in "iu":
        limits = np.iinfo(numbers.dtype)
        if not limits.min <= int(start) <= limits.max:
            raise OverflowError(f"arange: {numbers.dtype} cannot hold the start {start}")
    return numbers


@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = ...,
    endpoint: bool = ...,
    retstep: Literal[False] = ...,
    dtype: DTypeLike | None = ...,
    axis: SupportsIndex = ...,
    *,
    device: DeviceLike = ...,
) -> Array: ...
@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = ...,
    endpoint: bool = ...,
    *,
    retstep: Literal[True],
    dtype: DTypeLike | None = ...,
    axis: SupportsIndex = ...,
    device: DeviceLike = ...,
) -> tuple[Array, Any]: ...
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
    *,
    device: DeviceLike = None,
) -> Array | tuple[Array, Any]:
    """`num` evenly spaced numbers, and with `retstep` also their spacing.

    By default they are floating, and an integer type rounds them down. If the ends are arrays, the numbers run along
    `axis` of the result.
    """
    count = operator.index(num)
    if not 0 <= count < 2**63:
        raise ValueError(f"linspace: the count is {count}; it must be from 0 to 2^63 - 1")
    steps = count - bool(endpoint)
    if device is None:
        device = next((end.device for end in (start, stop) if isinstance(end, Array)), None)
    if treadle.ndim(start) == treadle.ndim(stop) == 0:
        start, stop = (float(end) if type(end) is int else as_number(end) for end in (start, stop))
        numbers = _core.linspace(start, stop, count, bool(endpoint), dtype, device)
    else:
        start, stop = (end if np.isscalar(end) else treadle.asarray(end, device=device) for end in (start, stop))
        numbers = _lines(start, stop, count, steps, dtype)
    numbers = treadle.moveaxis(numbers, 0, axis)
    return (numbers, (stop * 1.0 - start) / steps if steps > 0 else np.nan) if retstep else numbers


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
    *,
    device: DeviceLike = None,
) -> Array:
    """`base`, which is one number, to evenly spaced powers."""
    if treadle.ndim(base) > 0:
        raise ValueError(f"logspace: the base must be one number, not of the shape {treadle.shape(base)}")
    powers = treadle.power(base, linspace(start, stop, num, endpoint, axis=axis, device=device))
    return powers if dtype is None else powers.astype(dtype)


def meshgrid(
    *xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: Literal["xy", "ij"] = "xy"
) -> tuple[Array, ...]:
    """For each list of coordinates, its value at each point of their grid. The results are lazy, and take no memory.

    With "xy" the first two axes are swapped, as for plots. `sparse` leaves an extent of 1 along the other axes, and
    `copy=False` gives views.
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: the indexing is 'xy' or 'ij', not {indexing!r}")
    coordinates = as_arrays(xi)
    if copy and not sparse:
        return tuple(_core.meshgrid(coordinates, indexing == "xy"))
    lines = [_along(line, axis, len(xi)) for axis, line in enumerate(coordinates)]
    if indexing == "xy" and len(lines) > 1:
        lines = [line.swapaxes(0, 1) for line in lines]
    if not sparse:
        return treadle.broadcast_arrays(*lines)
    return tuple(line.copy() if copy else line for line in lines)


@overload
def indices(
    dimensions: ShapeLike, dtype: DTypeLike = ..., sparse: Literal[False] = ..., *, device: DeviceLike = ...
) -> Array: ...
@overload
def indices(
    dimensions: ShapeLike, dtype: DTypeLike = ..., *, sparse: Literal[True], device: DeviceLike = ...
) -> tuple[Array, ...]: ...
def indices(
    dimensions: ShapeLike, dtype: DTypeLike = int, sparse: bool = False, *, device: DeviceLike = None
) -> Array | tuple[Array, ...]:
    """The index along axis k of each point of a grid, as position k of a new first axis.

    `sparse` gives a tuple instead, whose arrays have an extent of 1 along the other axes.
    """
    if not sparse:
        return _core.indices(dimensions, dtype, device)
    grid = as_shape(dimensions)
    return tuple(_along(arange(n, dtype=dtype, device=device), axis, len(grid)) for axis, n in enumerate(grid))


def fromfunction(
    function: Callable[..., _Result],
    shape: ShapeLike,
    *,
    dtype: DTypeLike = float,
    device: DeviceLike = None,
    **kwargs: Any,
) -> _Result:
    """Calls a function once, with an array of the indices along each axis. Those take no memory."""
    return function(*meshgrid(*indices(shape, dtype, sparse=True, device=device), indexing="ij"), **kwargs)


def _along(line: Array, axis: int, rank: int) -> Array:
    return line.reshape([line.size if other == axis else 1 for other in range(rank)])


def _lines(start: ArrayLike, stop: ArrayLike, count: int, steps: int, dtype: DTypeLike | None) -> Array:
    """Evenly spaced numbers between the elements of two arrays, along a new first axis."""
    working = treadle.result_type(start, stop, 1.0)
    span = treadle.subtract(stop, start, dtype=working)
    positions = _along(arange(count, dtype=working, device=span.device), 0, span.ndim + 1)
    numbers: Array = positions * (span / max(steps, 1)) + start
    if count > 1 and steps < count:
        numbers[-1] = stop
    if dtype is None:
        return numbers
    return (treadle.floor(numbers) if treadle.dtype(dtype).kind in "iu" else numbers).astype(dtype)
