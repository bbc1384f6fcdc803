"""New arrays."""

from numpy.typing import DTypeLike

from . import _core
from ._array import Array
from ._devices import DeviceLike
from ._operands import ShapeLike

__all__ = ["empty", "zeros"]


def empty(shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Array:
    """An array of uninitialised elements, by default of float64."""
    return _core.empty(shape, float if dtype is None else dtype, device)


def zeros(shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Array:
    """An array of zeros, by default of float64."""
    return _core.zeros(shape, float if dtype is None else dtype, device)
