"""The periodic grid."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._array import Array
from .._devices import DeviceLike
from .._operands import ShapeLike

#: For each axis a length, which is centred on 0, or a pair (low, high). A bare length stands for one axis.
Box: TypeAlias = float | Sequence[float | Sequence[float]]


def coordinates(
    box: Box, grid: ShapeLike, dtype: DTypeLike = np.float64, *, device: DeviceLike = None
) -> tuple[Array, ...]:
    """The position of each point along each axis, as arrays that broadcast to the shape `grid`."""
    return tuple(_core.pde_axes(False, ends_of(box), grid, dtype, device))


def wavenumbers(
    box: Box, grid: ShapeLike, dtype: DTypeLike = np.float64, *, device: DeviceLike = None
) -> tuple[Array, ...]:
    """The same for the wavenumber of each mode, in the order of `fft.fftfreq`."""
    return tuple(_core.pde_axes(True, ends_of(box), grid, dtype, device))


def ends_of(box: Any) -> list[tuple[float, float]]:
    ends = []
    for axis in box if np.iterable(box) and not isinstance(box, str) else [box]:
        numbers = np.asarray(axis)
        if numbers.dtype.kind not in "iuf" or numbers.shape not in ((), (2,)):
            raise TypeError(f"the box is {box!r}, but needs a length or a pair (low, high) for each axis")
        if numbers.ndim == 0 and numbers <= 0:
            raise ValueError(
                f"the box {box!r} has an axis of length {axis}; give a positive length for each axis, or its ends "
                "as in [(low, high)]"
            )
        low, high = numbers if numbers.ndim else (numbers / -2, numbers / 2)
        ends.append((float(low), float(high)))
    return ends
