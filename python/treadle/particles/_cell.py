"""The domain that ghosts and the neighbour search share."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core

__all__ = ["Boundary", "Cell"]

Boundary: TypeAlias = Literal["open", "periodic", "mirror"]
_BOUNDARIES: tuple[Boundary, ...] = ("open", "periodic", "mirror")


class Cell(_core.Cell):
    """A domain in 2-D or 3-D: the points `origin + f @ vectors` with each fraction f in [0, 1).

    `edges` is d lengths, or d row vectors. `boundaries` is "open", "periodic" or "mirror", for all axes or for each.
    A mirror axis must be perpendicular to the others. An open axis may have a zero vector or length, which stands for
    a unit vector perpendicular to the others.
    """

    def __init__(
        self, edges: ArrayLike, boundaries: Boundary | Sequence[Boundary] = "periodic", origin: ArrayLike | None = None
    ) -> None:
        rows = np.asarray(edges, dtype=float)
        if rows.ndim not in (1, 2):
            raise ValueError(f"Cell: edges has shape {rows.shape}, but must be d lengths or d row vectors")
        names = list(boundaries) if np.ndim(boundaries) == 1 else [boundaries]
        if any(not isinstance(name, str) or name not in _BOUNDARIES for name in names):
            raise ValueError(f"Cell: boundaries is {boundaries!r}, but each must be 'open', 'periodic' or 'mirror'")
        corner = np.asarray(np.zeros(len(rows)) if origin is None else origin, dtype=float)
        if corner.shape != rows.shape[:1]:
            raise ValueError(f"Cell: origin has shape {corner.shape}, but must be {len(rows)} numbers")
        super().__init__(rows.tolist(), rows.ndim == 2, [_BOUNDARIES.index(name) for name in names], corner.tolist())

    @property
    def ndim(self) -> int:
        """2 or 3."""
        return self._ndim()

    @property
    def vectors(self) -> NDArray[np.float64]:
        """A row for each edge."""
        return self._for_each_axis(self._vector)

    @property
    def origin(self) -> NDArray[np.float64]:
        """The corner from which the edges start."""
        return self._for_each_axis(self._origin().__getitem__)

    @property
    def boundaries(self) -> tuple[Boundary, ...]:
        """The kind of each axis."""
        return tuple(_BOUNDARIES[self._boundary(axis)] for axis in range(self.ndim))

    @property
    def inverse(self) -> NDArray[np.float64]:
        """`(x - origin) @ inverse` gives the fractions of x."""
        return self._for_each_axis(self._reciprocal).T

    @property
    def heights(self) -> NDArray[np.float64]:
        """For each axis, the distance between the two faces that it crosses."""
        return self._for_each_axis(self._height)

    @property
    def volume(self) -> float:
        """In 2-D, the area."""
        return self._volume()

    @property
    def is_box(self) -> bool:
        """Whether each vector points along its own coordinate axis, in the positive direction."""
        return self._is_box()

    def __eq__(self, other: object) -> bool:
        return self._arguments() == other._arguments() if isinstance(other, Cell) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._arguments())

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._arguments()

    def __repr__(self) -> str:
        return "Cell({}, {}, origin={})".format(*self._arguments())

    def _arguments(self) -> tuple[object, ...]:
        return tuple(tuple(self._vector(axis)) for axis in range(self.ndim)), self.boundaries, tuple(self._origin())

    def _for_each_axis(self, entry: Callable[[int], object]) -> NDArray[np.float64]:
        """Read-only, since a write to this copy would be lost."""
        entries = np.array([entry(axis) for axis in range(self.ndim)], dtype=np.float64)
        entries.flags.writeable = False
        return entries
