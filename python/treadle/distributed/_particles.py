"""Particle sets that are spread over ranks."""

from collections.abc import Iterable
from typing import NamedTuple

from .. import _core
from .._array import Array
from ..particles import Cell, NeighborList, ParticleSet
from ..particles._ghosts import _checked, _core_of, _names
from ..particles._search_arguments import list_options
from ._ranks import Comm, collective, connect


class Halo:
    """Copies of other ranks' particles: the last `len(halo)` of their set, with the tag `remote`.

    Each is there once, at its own position, so a search with the cell finds its periodic images.
    """

    def __init__(self, made: _core.Halo, ranks: _core.Ranks) -> None:
        self._halo, self._ranks = made, ranks

    def __len__(self) -> int:
        return self._halo.size

    def __repr__(self) -> str:
        return f"<a halo of {len(self)} particles from index {self.start}>"

    @property
    def start(self) -> int:
        """The index of the first copy, and so the number of this rank's own particles."""
        return self._halo.start

    @property
    def global_indices(self) -> Array:
        """For each particle of the set, copies included, its index among the own particles of all ranks."""
        return self._halo.global_indices

    def refresh(self, particles: ParticleSet, properties: Iterable[str] | None = None) -> None:
        """Gives the copies the present values of these properties, by default all, in place.

        The particles must not have changed in number or order.
        """
        with collective(self._ranks):
            # No names would mean all, and the tag is never copied.
            names = [] if properties is None else [*_names(properties), "tag"]
            self._halo.refresh(_core_of("refresh", particles), names)


class Neighborhood(NamedTuple):
    """A halo, and a list with a row for each of this rank's own particles. Its indices are those of the set."""

    halo: Halo
    list: NeighborList


class Decomposition:
    """Gives each rank a stretch of a Morton curve, and the particles on it. Making one balances the set.

    All ranks' sets must have the same properties. Only the periodic axes of the `cell` matter, and particles may lie
    outside it. Each call first removes the particles that are not real, and one that fails changes nothing.
    """

    def __init__(
        self, particles: ParticleSet, comm: Comm, *, cell: Cell | None = None, position: str = "position"
    ) -> None:
        self._ranks = connect(comm)
        with collective(self._ranks):
            domain = None if cell is None else _checked("Decomposition", cell)
            given = _core_of("Decomposition", particles)
            particles._set, self._domains = _core.Decomposition.of(given, self._ranks, domain, position)

    def balance(self, particles: ParticleSet) -> None:
        """Sorts all particles along the curve, and cuts it anew so that each rank has its even `block` of them."""
        with collective(self._ranks):
            particles._set = self._domains.balance(_core_of("balance", particles))

    def migrate(self, particles: ParticleSet) -> None:
        """Sends the particles that have left this rank's stretch to their new owners.

        If a rank would then have more than one and a half times its share, it balances instead.
        """
        with collective(self._ranks):
            particles._set = self._domains.migrate(_core_of("migrate", particles))

    def update_halo(self, particles: ParticleSet, width: float) -> Halo:
        """Migrates, and appends a halo with all other particles that are within `width` of one of this rank's."""
        with collective(self._ranks):
            particles._set, halo = self._domains.update_halo(_core_of("update_halo", particles), float(width))
            return Halo(halo, self._ranks)

    def neighbors(
        self,
        particles: ParticleSet,
        radius: float,
        *,
        include_self: bool = True,
        half: bool = False,
        sorted: bool = False,
        shifts: bool = True,
        separations: bool = False,
        distances: bool = False,
        edges: bool = False,
    ) -> Neighborhood:
        """Updates the halo, and lists the neighbours of this rank's particles as `treadle.particles.neighbors` does.

        A `half` list has a pair that spans two ranks on both.
        """
        with collective(self._ranks):
            options = list_options(include_self, "max", (half, sorted, shifts, separations, distances, edges))
            given = _core_of("neighbors", particles)
            (particles._set, halo), arrays = self._domains.neighbors(given, float(radius), options)
            return Neighborhood(Halo(halo, self._ranks), NeighborList(*arrays))
