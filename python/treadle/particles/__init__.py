"""Particle sets, their ghosts, and neighbour search."""

from ._cell import Boundary, Cell
from ._ghosts import Ghosts, update_ghosts, wrap
from ._set import ParticleSet, Rearrangement, Tag

__all__ = ["Boundary", "Cell", "Ghosts", "ParticleSet", "Rearrangement", "Tag", "update_ghosts", "wrap"]
