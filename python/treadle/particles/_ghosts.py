"""The images of particles beyond the periodic and mirror faces of a cell."""

from collections.abc import Iterable, Sequence
from typing import overload

from .. import _core
from .._array import Array
from .._numerics._arguments import array_of
from .._operands import SourceLike
from ._cell import Cell
from ._set import ParticleSet

__all__ = ["Ghosts", "update_ghosts", "wrap"]


class Ghosts:
    """The ghosts that `update_ghosts` made: the last `len(ghosts)` particles of their set."""

    def __init__(self, made: _core.Ghosts) -> None:
        self._ghosts = made

    def __len__(self) -> int:
        return self.parents.size

    def __repr__(self) -> str:
        return f"<{len(self)} ghosts from index {self.start}, in a layer of {self.width}>"

    @property
    def start(self) -> int:
        """The index of the first ghost, and so the number of other particles."""
        return self._ghosts.start

    @property
    def width(self) -> float:
        """That of the layer."""
        return self._ghosts.width

    @property
    def parents(self) -> Array:
        """The index of each ghost's parent."""
        return self._ghosts.parents

    @property
    def masks(self) -> Array:
        """9(sx + 1) + 3(sy + 1) + (sz + 1), where s is +1 from near an axis's lower face, -1 from the upper, or 0."""
        return self._ghosts.masks

    def refresh(self, particles: ParticleSet, properties: Iterable[str] | None = None) -> None:
        """Gives the ghosts their parents' present values, shifted and reflected as before, in place.

        By default, that is for what the update copied. The particles must not have changed in number or order since.
        """
        # No names would mean all, and the tag is never copied.
        names = [] if properties is None else [*_names(properties), "tag"]
        self._ghosts.refresh(_core_of("refresh", particles), names)


@overload
def update_ghosts(
    particles: ParticleSet,
    cell: Cell,
    width: float | None = ...,
    *,
    properties: Iterable[str] | None = ...,
    vectors: Iterable[str] = ...,
    position: str = ...,
    smoothing_length: str = ...,
    radius_scale: float = ...,
) -> Ghosts: ...
@overload
def update_ghosts(
    particles: Sequence[ParticleSet],
    cell: Cell,
    width: float | None = ...,
    *,
    properties: Iterable[str] | None = ...,
    vectors: Iterable[str] = ...,
    position: str = ...,
    smoothing_length: str = ...,
    radius_scale: float = ...,
) -> list[Ghosts]: ...
def update_ghosts(
    particles: ParticleSet | Sequence[ParticleSet],
    cell: Cell,
    width: float | None = None,
    *,
    properties: Iterable[str] | None = None,
    vectors: Iterable[str] = ("velocity",),
    position: str = "position",
    smoothing_length: str = "h",
    radius_scale: float = 2.0,
) -> Ghosts | list[Ghosts]:
    """Removes the old ghosts of one set or several, wraps the other particles, and appends new ghosts.

    The layer's `width` is by default 2 * `radius_scale` * the largest smoothing length in any set. Ghosts take their
    parents' position and `properties`, by default all, and get fill values for the rest. Mirrors reflect `vectors`.
    If it fails, nothing has changed.
    """
    sets = [particles] if isinstance(particles, ParticleSet) else list(particles)
    cores = [_core_of("update_ghosts", each) for each in sets]
    copied = [] if properties is None else [*_names(properties), position]
    updated, made = _core.update_ghosts(
        cores, _checked("update_ghosts", cell), width, copied, _names(vectors), position, smoothing_length, radius_scale
    )
    for each, core in zip(sets, updated, strict=True):
        each._set = core
    return Ghosts(made[0]) if isinstance(particles, ParticleSet) else [Ghosts(each) for each in made]


def wrap(points: SourceLike, cell: Cell) -> Array:
    """A copy of points of shape (n, d), with each periodic axis brought into the cell from any distance."""
    return _core.wrap_points(array_of(points), _checked("wrap", cell))


def _names(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _core_of(operation: str, particles: object) -> _core.ParticleSet:
    if not isinstance(particles, ParticleSet):
        raise TypeError(f"{operation}: the particles must be a ParticleSet, not {type(particles).__name__}")
    return particles._set


def _checked(operation: str, cell: object) -> Cell:
    if not isinstance(cell, Cell):
        raise TypeError(f"{operation}: the cell is {cell!r}, but must be a Cell; make one of its lengths or vectors")
    return cell
