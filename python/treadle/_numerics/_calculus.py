"""Derivatives and integrals of sampled values."""

from typing import Any

import numpy as np

import treadle

from .._array import Array
from .._operands import ArrayLike, SourceLike, as_arrays
from ._arguments import Axes, array_of, arrays_of, checked_axes, checked_axis, converted, floating, values_of
from ._reductions import sum

__all__ = ["gradient", "trapezoid"]


def gradient(f: SourceLike, *varargs: ArrayLike, axis: Axes = None, edge_order: int = 1) -> Any:
    """The derivative along an axis by central differences; for several axes, by default all, a tuple of those.

    `varargs` is one spacing for all axes, or for each a spacing or the coordinates. The differences at the ends are
    one-sided, and of order 1 or 2.
    """
    array = array_of(values_of(f, *varargs))
    array = converted(array, floating(array.dtype))
    axes = checked_axes("gradient", axis, array.ndim)
    spacings = varargs or (1.0,)
    if len(spacings) == 1 and treadle.ndim(spacings[0]) == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: there are {len(spacings)} spacings for {len(axes)} axes; give one, or one for each")
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: `edge_order` is {edge_order}, but must be 1 or 2")
    slopes = tuple(_derivative(array, k, spacing, edge_order) for k, spacing in zip(axes, spacings, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


def trapezoid(y: SourceLike, x: SourceLike = None, dx: ArrayLike = 1.0, axis: int = -1) -> Array:
    """The integral along an axis by the trapezoidal rule, of values that lie at `x` or else are `dx` apart."""
    values = array_of(values_of(y, x, dx))
    along = checked_axis("trapezoid", axis, values.ndim)
    if x is not None:
        points = arrays_of(x, values)[0]
        if points.ndim == 1:
            dx = treadle.diff(points)[(..., *[None] * (values.ndim - 1 - along))]
        else:
            dx = treadle.diff(points, axis=axis)
    before = (slice(None),) * along
    return sum(dx * (values[(*before, slice(1, None))] + values[(*before, slice(-1))]) / 2.0, axis)


def _derivative(array: Array, axis: int, spacing: ArrayLike, edge_order: int) -> Array:
    if array.shape[axis] <= edge_order:
        raise ValueError(f"gradient: axis {axis} of the shape {array.shape} needs {edge_order + 1} values or more")
    result = treadle.empty_like(array)
    f, slope = treadle.moveaxis(array, axis, -1), treadle.moveaxis(result, axis, -1)
    if treadle.ndim(spacing) == 0:
        slope[..., 1:-1] = (f[..., 2:] - f[..., :-2]) / (2.0 * spacing)
        first_steps = last_steps = [spacing] * edge_order
    else:
        steps = _steps(as_arrays((array, spacing))[1], array.shape[axis])
        left, right = steps[:-1], steps[1:]
        backward, forward = (f[..., 1:-1] - f[..., :-2]) / left, (f[..., 2:] - f[..., 1:-1]) / right
        slope[..., 1:-1] = (right * backward + left * forward) / (left + right)
        first_steps, last_steps = list(steps[:edge_order]), list(steps[::-1][:edge_order])
    slope[..., :1] = _one_sided(f, *first_steps)
    slope[..., -1:] = 0 - _one_sided(f[..., ::-1], *last_steps)  # a minus sign would give -0.0
    return result


def _steps(coordinates: Array, extent: int) -> Array:
    if coordinates.shape != (extent,):
        raise ValueError(f"gradient: coordinates of the shape {coordinates.shape} do not fit an axis of {extent}")
    return treadle.diff(converted(coordinates, np.float64) if coordinates.dtype.kind in "iu" else coordinates)


def _one_sided(f: Array, near: Any, far: Any = None) -> Array:
    """The slope, at the start of the last axis, of the line or the parabola through the first values."""
    slope: Array = (f[..., 1:2] - f[..., :1]) / near
    if far is not None:
        slope = slope - ((f[..., 2:3] - f[..., 1:2]) / far - slope) * (near / (near + far))
    return slope
