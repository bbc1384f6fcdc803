"""The readers and the writer, and what they give."""

import operator
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _core
from .._array import Array
from .._devices import DeviceLike
from .._numerics._arguments import array_of
from .._operands import SourceLike

PathLike: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
_Column: TypeAlias = int | str

# In the order of io::Format.
_FORMATS = ("npy", "xyz", "pqr", "table")


@dataclass(frozen=True, eq=False)
class XyzFrame:
    """Atoms' `positions`, of shape (n, 3), and `names`; and the `comment` on the frame's second line.

    The rest is extended XYZ's: the `cell`, with a row for each edge, its `origin`, and the periodic axes in `pbc`; the
    other columns, as `properties` or, for strings, `labels`; and the comment's other pairs of key=value in `info`.
    """

    positions: Array
    names: list[str]
    comment: str
    cell: NDArray[np.float64] | None
    origin: NDArray[np.float64]
    pbc: tuple[bool, ...]
    properties: dict[str, Array]
    labels: dict[str, list[str]]
    info: dict[str, str]


@dataclass(frozen=True, eq=False)
class PqrFrame:
    """Atoms' `positions`, of shape (n, 3), `charges`, `radii` and `names`; and the `cell` of a CRYST1 record."""

    positions: Array
    charges: Array
    radii: Array
    names: list[str]
    cell: NDArray[np.float64] | None


@dataclass(frozen=True, eq=False)
class Table:
    """`values` of shape (rows, columns), and the columns' `names` and `units`, which are "" where the file has none."""

    values: Array
    names: list[str]
    units: list[str]


@dataclass(frozen=True, eq=False)
class Points:
    """`positions` of shape (n, 2) or (n, 3), and whichever the file has of `charges`, `radii`, `names` and a `cell`.

    The cell has a row for each edge, and a corner at `origin`. `pbc` tells which axes are periodic.
    """

    positions: Array
    charges: Array | None
    radii: Array | None
    names: list[str]
    cell: NDArray[np.float64] | None
    origin: NDArray[np.float64]
    pbc: tuple[bool, ...]


def load(file: PathLike, *, dtype: DTypeLike | None = None, device: DeviceLike = None) -> Array:
    """The array in a .npy file.

    `dtype` names what a file cannot: a registered struct, or a vector, whose lanes are the last axis. It never
    converts numbers.
    """
    return _core.load(file, dtype, device)


def save(file: PathLike, arr: SourceLike) -> None:
    """Writes a .npy file of exactly this name. The file is replaced whole or not at all."""
    _core.save(file, array_of(arr))


def read_xyz(
    file: PathLike, *, dtype: DTypeLike = float, frame: int | None = None, device: DeviceLike = None
) -> XyzFrame:
    """The atoms in XYZ or extended XYZ, as float64 or float32. Several frames need `frame`; -1 is the last."""
    positions, names, comment, cell, origin, pbc, *columns = _core.read_xyz(file, dtype, frame, device)
    return XyzFrame(positions, names, comment, _cell(cell), np.array(origin), tuple(pbc), *columns)


def read_pqr(
    file: PathLike, *, dtype: DTypeLike = float, frame: int | None = None, device: DeviceLike = None
) -> PqrFrame:
    """The atoms in a PQR file, as float64 or float32. A file of several models needs `frame`; -1 is the last."""
    positions, charges, radii, names, cell = _core.read_pqr(file, dtype, frame, device)
    return PqrFrame(positions, charges, radii, names, _cell(cell))


def read_table(
    file: PathLike,
    *,
    columns: _Column | Iterable[_Column] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skiprows: int = 0,
    max_rows: int | None = None,
    dtype: DTypeLike = float,
    device: DeviceLike = None,
) -> Table:
    """The numbers in CSV, or in columns between tabs or blanks. Titles, comments and blank lines are skipped.

    `columns` are names in any case, or positions from 0; by default, all that hold numbers. The `delimiter` (" " for
    any run of blanks), the `decimal` mark and whether there is a `header` are worked out, unless they are given.
    `skiprows` passes over lines, and `max_rows` limits the rows of numbers. An ambiguous file raises FileError, which
    names the argument that settles it.
    """
    dialect = _dialect("read_table", delimiter, decimal, header, skiprows, max_rows)
    return Table(*_core.read_table(file, _columns("read_table", columns), dialect, dtype, device))


def read_points(
    file: PathLike,
    *,
    format: Literal["npy", "xyz", "pqr", "table"] | None = None,
    columns: Iterable[_Column] | None = None,
    charges: _Column | None = None,
    radii: _Column | None = None,
    frame: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skiprows: int = 0,
    max_rows: int | None = None,
    dtype: DTypeLike = float,
    device: DeviceLike = None,
) -> Points:
    """The points in a .npy, XYZ, extended XYZ or PQR file, or in a table. Without a `format`, the contents decide.

    `columns` are the two or three coordinates; by default those named x, y and z, or all if they have no names.
    `charges` and `radii` choose a column or a property, in place of one named like "charge" or "radius". `frame` is as
    in `read_xyz`, and the rest as in `read_table`.
    """
    if format is not None and format not in _FORMATS:
        raise ValueError(f"read_points: `format` is {format!r}; it must be one of {_FORMATS}")
    kind = None if format is None else _FORMATS.index(format)
    dialect = _dialect("read_points", delimiter, decimal, header, skiprows, max_rows)
    positions, q, r, names, cell, origin, pbc = _core.read_points(
        file, kind, _columns("read_points", columns), charges, radii, frame, dialect, dtype, device
    )
    return Points(positions, q, r, names, _cell(cell), np.array(origin), tuple(pbc))


def _cell(rows: list[list[float]]) -> NDArray[np.float64] | None:
    return np.array(rows) if rows else None


def _columns(operation: str, columns: _Column | Iterable[_Column] | None) -> list[_Column]:
    if columns is None:
        return []
    chosen = list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]
    if not chosen:
        raise ValueError(f"{operation}: `columns` is empty; leave it out to get the usual ones")
    return chosen


def _dialect(
    operation: str, delimiter: str | None, decimal: str | None, header: bool | None, skiprows: int, max_rows: int | None
) -> _core.Dialect:
    for name, mark in (("delimiter", delimiter), ("decimal", decimal)):
        if mark is not None and not (isinstance(mark, str) and len(mark) == 1 and mark.isascii()):
            raise ValueError(f"{operation}: `{name}` is {mark!r}; it must be one ASCII character")
    # To pandas, header=0 means that there is one.
    if header is not None and not isinstance(header, bool | np.bool_):
        raise TypeError(f"{operation}: `header` is {header!r}; it must be True or False, and `skiprows` skips lines")
    has_header = None if header is None else bool(header)
    return _core.Dialect(delimiter, decimal, has_header, operator.index(skiprows), max_rows)
