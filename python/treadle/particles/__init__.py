"""Particle sets, their ghosts, and neighbour search."""

from .. import _public
from ._cell import Boundary, Cell
from ._ghosts import Ghosts, update_ghosts, wrap
from ._neighbors import Interaction, NeighborList, NeighborSearch, Queries, VerletList, neighbors, visit
from ._set import ParticleSet, Rearrangement, Tag

__all__ = [
    "Boundary",
    "Cell",
    "Ghosts",
    "Interaction",
    "NeighborList",
    "NeighborSearch",
    "ParticleSet",
    "Queries",
    "Rearrangement",
    "Tag",
    "VerletList",
    "neighbors",
    "update_ghosts",
    "visit",
    "wrap",
]

_public.adopt_classes(globals())
