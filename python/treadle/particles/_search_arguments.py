"""Turns what users pass to a neighbour search into the library's options."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._algorithms.operands import Input, Output, Result, is_tuple, is_zipped, to_input
from .._algorithms.snippets import Snippet, arguments_for
from .._array import Array
from .._core import Device
from .._operands import ArrayLike, to_array
from ._cell import Cell

Rule: TypeAlias = Literal["max", "gather", "scatter"]
#: A Cell, d lengths or d row vectors; for a batch also a list of Cells, or an array of shape (systems, d, d).
Cells: TypeAlias = Cell | Sequence[Cell] | ArrayLike
PairCode: TypeAlias = Callable[..., Any] | Snippet

_RULES = ("max", "gather", "scatter")


class Placed(NamedTuple):
    """The arguments that say where points are, on one device."""

    points: Array
    radius: float | Array
    options: _core.SearchOptions


def place(
    points: ArrayLike, radius: ArrayLike, cell: Cells | None, pbc: ArrayLike | None, systems: ArrayLike | None
) -> Placed:
    device = next((each.device for each in (points, radius, systems) if isinstance(each, Array)), None)
    placed = to_array(points, device)
    cells = _to_cells(cell, pbc)
    numbers = to_systems(systems, placed.device)
    is_batch = isinstance(cells, list)
    options = _core.SearchOptions(None if is_batch else cells, numbers, cells if is_batch else ())  # type: ignore[arg-type]
    return Placed(placed, to_radius(radius, placed.device), options)


def to_radius(radius: Any, device: Device) -> float | Array:
    if radius is None or isinstance(radius, str | bytes | complex):
        raise TypeError(f"neighbors: radius is {radius!r}, but must be a real number, or one for each point")
    return float(radius) if np.ndim(radius) == 0 else to_array(radius, device)


def to_systems(systems: ArrayLike | None, device: Device) -> Array | None:
    if isinstance(systems, list | tuple) and not systems:
        systems = np.empty(0, np.int64)
    return None if systems is None else to_array(systems, device)


def rule_number(rule: Rule) -> int:
    if not isinstance(rule, str) or rule not in _RULES:
        raise ValueError(f"neighbors: rule is {rule!r}, but must be 'max', 'gather' or 'scatter'")
    return _RULES.index(rule)


def list_options(
    include_self: bool, rule: Rule, switches: Sequence[bool], capacity: int | None = None
) -> _core.NeighborOptions:
    """The switches are half, sorted, shifts, separations, distances and edges."""
    half, is_sorted, shifts, separations, distances, edges = map(bool, switches)
    room = None if capacity is None else operator.index(capacity)
    return _core.NeighborOptions(
        bool(include_self), rule_number(rule), half, is_sorted, shifts, separations, distances, edges, room
    )


def to_pair_function(pair: PairCode, arguments: Sequence[object]) -> _core.PairFunction:
    given = arguments_for(pair, arguments, "visit")
    if isinstance(pair, Snippet):
        return _core.PairFunction.of_snippet(pair, given)
    return _core.PairFunction.of_function(pair)


def to_setup(setup: Input, points: Array) -> Array | _core.Source:
    """A function runs over the points. Python's floats, also in a tuple, take the points' precision."""
    if isinstance(setup, tuple) and not is_zipped(setup):
        return _core.constant_tuple(_narrowed(setup, np.float32 if points.dtype == np.float32 else np.float64))
    return to_input(setup, points[:, 0])


def to_result(states: Array | None, out: Output) -> Result:
    """`out`, or else the new states, with an array for each part of a tuple."""
    if states is None:
        return out
    if not is_tuple(states.dtype):
        return states
    return tuple(to_result(states[name], None) for name in states.dtype.names or ())


def _narrowed(value: Any, real: type) -> Any:
    if isinstance(value, tuple):
        return tuple(_narrowed(part, real) for part in value)
    return real(value) if type(value) is float else value


def _to_cells(cell: Any, pbc: Any) -> Cell | list[Cell] | None:
    flags = np.asarray(cell is not None if pbc is None else pbc)
    if flags.dtype.kind not in "biu":
        raise TypeError(f"neighbors: pbc is {pbc!r}, but must be True or False, for all axes or for each")
    if cell is None:
        if flags.any():
            raise ValueError(f"neighbors: pbc is {pbc!r}, but there is no cell; give one")
        return None
    if isinstance(cell, Cell) or (isinstance(cell, list | tuple) and cell and all(isinstance(c, Cell) for c in cell)):
        if pbc is not None:
            raise ValueError("neighbors: a Cell has its own boundaries, so pbc must be left out")
        return cell if isinstance(cell, Cell) else list(cell)

    edges = np.asarray(cell, dtype=float)
    is_batch = edges.ndim == 3 and len(edges) > 0
    if flags.shape not in ((), edges.shape[-1:], edges.shape[:2] if is_batch else ()):
        raise ValueError(f"neighbors: pbc has the shape {flags.shape}, which does not fit a cell of {edges.shape}")
    kinds: Any = np.where(flags, "periodic", "open")
    if not is_batch:
        return Cell(edges, kinds.tolist())
    return [Cell(each, row.tolist()) for each, row in zip(edges, np.broadcast_to(kinds, edges.shape[:2]), strict=True)]
