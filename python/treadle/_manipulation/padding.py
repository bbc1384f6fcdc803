"""Arrays with borders."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

import treadle

from .._array import Array
from .._operands import ArrayLike, as_array

__all__ = ["pad"]


def _mirrored(positions: Array, period: int, last: int) -> Array:
    place = positions % max(period, 1)
    return treadle.minimum(place, last - place)


#: For positions before, on and beyond an axis of some extent, the positions whose elements they get.
_SOURCES: dict[str, Callable[[Array, int], Array]] = {
    "edge": lambda positions, extent: positions.clip(0, extent - 1),
    "wrap": lambda positions, extent: positions % extent,
    "reflect": lambda positions, extent: _mirrored(positions, 2 * extent - 2, 2 * extent - 2),
    "symmetric": lambda positions, extent: _mirrored(positions, 2 * extent, 2 * extent - 1),
}


def pad(
    array: ArrayLike,
    pad_width: ArrayLike,
    mode: Literal["constant", "edge", "wrap", "reflect", "symmetric"] = "constant",
    *,
    constant_values: ArrayLike = None,
) -> Array:
    """A copy with more positions before and after each axis.

    The widths and the constants, 0 by default, are each one number, a pair (before, after), or a pair for each axis.
    """
    inner = as_array(array)
    if np.asarray(pad_width).dtype.kind not in "iu":
        raise TypeError(f"pad: the widths must be integers, not {pad_width!r}")
    widths = _pairs(pad_width, inner.ndim).tolist()
    if any(min(pair) < 0 for pair in widths):
        raise ValueError(f"pad: the widths {pad_width} must not be negative")
    if mode == "constant":
        return _pad_with(inner, widths, _pairs(0 if constant_values is None else constant_values, inner.ndim))
    if mode not in _SOURCES:
        raise ValueError(f"pad: the mode is 'constant' or one of {list(_SOURCES)}, not {mode!r}")
    if constant_values is not None:
        raise ValueError(f"pad: the mode {mode!r} takes no constant_values")
    if any(extent == 0 and any(pair) for extent, pair in zip(inner.shape, widths, strict=True)):
        raise ValueError(f"pad: the mode {mode!r} cannot extend an empty axis of the shape {inner.shape}")
    lines = [
        _SOURCES[mode](treadle.arange(-before, extent + after, device=inner.device), extent)
        for extent, (before, after) in zip(inner.shape, widths, strict=True)
    ]
    return inner[treadle.meshgrid(*lines, indexing="ij", sparse=True, copy=False)] if lines else inner.copy()


def _pairs(values: ArrayLike, rank: int) -> Any:
    given = np.asarray(values)
    return np.broadcast_to(given.reshape(-1) if given.size == 1 else given, (rank, 2))


def _pad_with(inner: Array, widths: list[list[int]], constants: Any) -> Array:
    middle = [slice(before, before + extent) for extent, (before, _) in zip(inner.shape, widths, strict=True)]
    shape = [part.stop + after for part, (_, after) in zip(middle, widths, strict=True)]
    padded = treadle.empty(shape, inner.dtype, device=inner.device)
    padded[(*middle, ...)] = inner
    # As in NumPy, a corner gets the constant of its last axis.
    for axis, part in enumerate(middle):
        for border, constant in zip((slice(part.start), slice(part.stop, None)), constants[axis], strict=True):
            padded[(slice(None),) * axis + (border,)] = constant
    return padded
