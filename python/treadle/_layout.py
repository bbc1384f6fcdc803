"""The order of an array's axes in memory, which NumPy's `order=` chooses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _core
from ._sharing import inverse

if TYPE_CHECKING:
    from ._array import Array


class Flags:
    """How an array lies in memory. As in NumPy, `flags["C_CONTIGUOUS"]` is `flags.c_contiguous`."""

    __slots__ = ("_array",)

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def c_contiguous(self) -> bool:
        """Whether the elements are dense, with the last axis fastest."""
        return _core.is_contiguous(self._array)

    @property
    def f_contiguous(self) -> bool:
        """Whether the elements are dense, with the first axis fastest."""
        step = self._array.itemsize
        for extent, stride in zip(self._array.shape, self._array.strides, strict=True):
            if extent != 1 and stride != step:
                return self._array.size == 0
            step *= extent
        return True

    @property
    def forc(self) -> bool:
        """Whether the elements are dense in either order."""
        return self.c_contiguous or self.f_contiguous

    @property
    def writeable(self) -> bool:
        """False for a broadcast array and its views, and for one number such as `a[3]`."""
        return _core.is_writeable(self._array)

    def __getitem__(self, key: str) -> bool:
        for name in ("c_contiguous", "f_contiguous", "forc", "writeable"):
            if key in (name.upper(), name[0].upper()):
                return bool(getattr(self, name))
        raise KeyError(f"there is no flag {key!r}")

    def __repr__(self) -> str:
        return "".join(f"  {key} : {self[key]}\n" for key in ("C_CONTIGUOUS", "F_CONTIGUOUS", "WRITEABLE"))


def is_fortran(order: object, like: Array | None = None) -> bool:
    """Whether "C", "F" or, given an array to follow, "A" puts the first axis fastest."""
    if order is None or order in ("C", "c"):
        return False
    if order in ("F", "f"):
        return True
    if like is not None and order in ("A", "a"):
        return not like.flags.c_contiguous and like.flags.f_contiguous
    raise ValueError(f"{order!r} is no order here; use 'C' or 'F'")


def axes_in_memory(order: object, like: Array) -> Sequence[int] | None:
    """The axes of a new array from slowest to fastest, where "K" follows the strides. None means C order."""
    if order is None or order in ("K", "k"):
        if _core.is_contiguous(like):
            return None
        strides = like.strides
        if not like.flags.f_contiguous:
            return sorted(range(like.ndim), key=lambda axis: -abs(strides[axis]))
    elif not is_fortran(order, like):
        return None
    return range(like.ndim)[::-1]


def restore_axes(array: Array, axes: Sequence[int]) -> Array:
    """Undoes `transpose(axes)`."""
    return _core.transpose(array, inverse(axes))
