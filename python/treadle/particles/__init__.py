"""Particle sets, their ghosts, and neighbour search."""

from ._cell import Boundary, Cell

__all__ = ["Boundary", "Cell"]
