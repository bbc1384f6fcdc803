"""Running sums and products."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

import treadle

from .. import _core
from .._array import Array
from .._imported import to_output
from .._operands import SourceLike
from ._arguments import Axis, check_out, converted, deliver, device_of, lenient_axis, values_of
from ._reductions import working_type

__all__ = ["cumprod", "cumsum", "cumulative_prod", "cumulative_sum"]


class _Operation(NamedTuple):
    neutral: int
    widened: Callable[[object, Any], Array]
    into: Callable[[object, Any, Array], None]


_SUM = _Operation(0, _core.cumsum, _core.cumsum_into)
_PRODUCT = _Operation(1, _core.cumprod, _core.cumprod_into)


def cumsum(a: SourceLike, axis: Axis = None, dtype: DTypeLike | None = None, out: Array | None = None) -> Array:
    """The running sums along an axis, or through all values. Booleans and integers are widened as by `sum`."""
    if axis is None and dtype is None and out is None:
        return _core.cumsum(a, None)
    return _accumulate("cumsum", _SUM, a, axis, dtype, out)


def cumprod(a: SourceLike, axis: Axis = None, dtype: DTypeLike | None = None, out: Array | None = None) -> Array:
    """The running products along an axis, or through all values. Booleans and integers are widened as by `prod`."""
    if axis is None and dtype is None and out is None:
        return _core.cumprod(a, None)
    return _accumulate("cumprod", _PRODUCT, a, axis, dtype, out)


def cumulative_sum(
    x: SourceLike,
    /,
    *,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    include_initial: bool = False,
) -> Array:
    """`cumsum`, but it never flattens. With `include_initial`, each line starts with a further 0."""
    return _cumulative("cumulative_sum", _SUM, x, axis, dtype, out, include_initial)


def cumulative_prod(
    x: SourceLike,
    /,
    *,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
    include_initial: bool = False,
) -> Array:
    """`cumprod`, but it never flattens. With `include_initial`, each line starts with a further 1."""
    return _cumulative("cumulative_prod", _PRODUCT, x, axis, dtype, out, include_initial)


def _widened(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype({"b": np.int64, "i": np.int64, "u": np.uint64}.get(dtype.kind, dtype))


def _accumulate(
    name: str, operation: _Operation, a: SourceLike, axis: Axis, dtype: DTypeLike | None, out: Array | None
) -> Array:
    values = values_of(a, out)
    along = lenient_axis(name, axis, len(values.shape))
    dtype = working_type(name, values, dtype, out)
    values = converted(values, dtype)
    shape = (values.size,) if along is None else values.shape
    # An array of the chosen type saves storing 64-bit totals first.
    if out is None and dtype is not None and values.dtype.kind in "iu":
        out = treadle.empty(shape, dtype, device=device_of(values))
    if isinstance(out, Array) and out.dtype == values.dtype != bool:
        check_out(name, out, shape, values.dtype, "no")
        operation.into(values, along, out.reshape(values.shape))
        return out
    return deliver(name, converted(operation.widened(values, along), dtype), out)


def _cumulative(
    name: str,
    operation: _Operation,
    x: SourceLike,
    axis: Axis,
    dtype: DTypeLike | None,
    out: Array | None,
    include_initial: bool,
) -> Array:
    values = values_of(x, out)
    if axis is None and len(values.shape) > 1:
        raise ValueError(f"{name}: the values have the shape {values.shape}, so name an axis")
    if not include_initial:
        return _accumulate(name, operation, values, axis, dtype, out)

    along = lenient_axis(name, axis, len(values.shape)) or 0
    shape = tuple(extent + (k == along) for k, extent in enumerate(values.shape or (1,)))
    if out is None:
        dtype = _widened(values.dtype) if dtype is None else dtype
        out = treadle.empty(shape, dtype, device=device_of(values))
    target = to_output(out, name)
    check_out(name, target, shape, values.dtype, "unsafe")
    before = (slice(None),) * along
    _accumulate(name, operation, values, axis, dtype, target[(*before, slice(1, None))])
    target[(*before, 0)] = operation.neutral
    return out
