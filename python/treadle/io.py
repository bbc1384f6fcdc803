"""NumPy's .npy files, and XYZ and PQR files of atoms.

A file that cannot be read or written, or is malformed, raises FileError.
"""

import os
from dataclasses import dataclass
from typing import TypeAlias

from numpy.typing import DTypeLike

from . import _core
from ._array import Array
from ._devices import DeviceLike
from ._numerics._arguments import array_of
from ._operands import SourceLike

__all__ = ["PqrFrame", "XyzFrame", "load", "read_pqr", "read_xyz", "save"]

_Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


@dataclass(frozen=True, eq=False)
class XyzFrame:
    """Atoms' `positions`, of shape (n, 3), and `names`; and the `comment` on the frame's second line."""

    positions: Array
    names: list[str]
    comment: str


@dataclass(frozen=True, eq=False)
class PqrFrame:
    """Atoms' `positions`, of shape (n, 3), `charges`, `radii` and `names`."""

    positions: Array
    charges: Array
    radii: Array
    names: list[str]


def load(file: _Path, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """The array in a .npy file.

    `dtype` names what a file cannot: a registered struct, or a vector, whose lanes are the last axis. It never
    converts numbers.
    """
    return _core.load(file, dtype, device)


def save(file: _Path, arr: SourceLike) -> None:
    """Writes a .npy file of exactly this name. The file is replaced whole or not at all."""
    _core.save(file, array_of(arr))


def read_xyz(file: _Path, *, dtype: DTypeLike = float, frame: int | None = None, device: DeviceLike = None) -> XyzFrame:
    """The atoms in an XYZ file, as float64 or float32. A file of several frames needs `frame`; -1 is the last."""
    return XyzFrame(*_core.read_xyz(file, dtype, frame, device))


def read_pqr(file: _Path, *, dtype: DTypeLike = float, frame: int | None = None, device: DeviceLike = None) -> PqrFrame:
    """The atoms in a PQR file, as float64 or float32. A file of several models needs `frame`; -1 is the last."""
    return PqrFrame(*_core.read_pqr(file, dtype, frame, device))
