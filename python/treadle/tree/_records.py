"""What the functions return. Each record has the fields of the C++ struct of the same name."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .. import _core
from .._array import Array

#: The bits of `Tree.flags`. "Below" means owned by a proper descendant.
owns_sources, owns_targets, sources_below, targets_below = 1, 2, 4, 8

_Self = TypeVar("_Self", bound="_Record")


@dataclass(frozen=True, eq=False)
class _Record:
    _handle: Any = field(repr=False)

    @classmethod
    def _of(cls: type[_Self], handle: object, **replaced: object) -> _Self:
        """The record of an object of the compiled module."""
        values = {}
        for member in fields(cls)[1:]:
            value, kind = getattr(handle, member.name), member.type
            values[member.name] = kind._of(value) if hasattr(kind, "_of") else value
        return cls(handle, **(values | replaced))

    @classmethod
    def _unwrap(cls, operation: str, record: object) -> Any:
        if not isinstance(record, cls):
            raise TypeError(f"tree.{operation}: it needs a tr.tree.{cls.__name__}, not a {type(record).__name__}")
        return record._handle


@dataclass(frozen=True, eq=False)
class Rows(_Record):
    """Lists of int32 numbers. Row `k` is `lists[starts[k]:starts[k + 1]]`, and the starts are int64."""

    starts: Array
    lists: Array


@dataclass(frozen=True, eq=False)
class Particles(_Record):
    """One set of particles in tree order, in which a box's range holds its own particles and then its children's.

    `points` has the shape (n, d), in Fortran order. `values[user_ids]` puts the user's values in tree order, and
    `results[sorted_ids]` brings results back. For each box, `box_starts` tells where its range starts, `own_counts`
    how many particles it owns, and `cumulative_counts` how many it and its descendants own.
    """

    points: Array
    radii: Array | None
    user_ids: Array
    sorted_ids: Array
    box_starts: Array
    own_counts: Array
    cumulative_counts: Array

    @property
    def size(self) -> int:
        """The number of particles."""
        return self.user_ids.size


@dataclass(frozen=True, eq=False)
class LinkedPoints(Particles):
    """Points that sources stand for. Source `i`, in tree order, has `source_counts[i]` from `source_starts[i]` on."""

    source_starts: Array
    source_counts: Array


@dataclass(frozen=True, eq=False)
class FilteredTargets(Particles):
    """Some of the targets, numbered densely in tree order. `sorted_ids` has -1 for the others.

    `unfiltered_ids` has the position of each among all the targets, in tree order. `user_ids_by_box` has, for each box,
    the user's numbers of those that it owns.
    """

    unfiltered_ids: Array
    user_ids_by_box: Rows


class Bounds(NamedTuple):
    """The low and high corners of axis-aligned boxes."""

    low: Any
    high: Any


@dataclass(frozen=True, eq=False, repr=False)
class Tree(_Record):
    """A tree, as `build` makes it.

    The root has the side `root_extent` and the corners `bounding_box`. Level `l` has the boxes from `level_starts[l]`
    up to `level_starts[l + 1]`. For each box there are:

    - `centers`, and `cells`: int64 positions in the grid of its level;
    - `levels`, `parents` (0 for the root) and `flags`, such as `owns_sources`;
    - `children`, with 0 for none. A child's number has one bit for each axis, x highest, which is 1 for the upper half;
    - `successors`, for depth-first walks: the next box, and the next that is no descendant, or 0 at the end.
    """

    root_extent: float
    bounding_box: Bounds
    stick_out_factor: float
    level_starts: list[int]
    centers: Array
    cells: Array
    levels: Array
    parents: Array
    flags: Array
    children: Array
    successors: Array
    sources: Particles
    targets: Particles
    sources_are_targets: bool

    @classmethod
    def _of(cls, handle: Any, **replaced: object) -> "Tree":
        corners = (np.array(corner[: handle.centers.shape[1]]) for corner in handle.bounding_box)
        return super()._of(handle, bounding_box=Bounds(*corners), **replaced)

    @property
    def ndim(self) -> int:
        """2 or 3."""
        return self.centers.shape[1]

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of coordinates, radii and centres."""
        return self.centers.dtype

    @property
    def device(self) -> _core.Device:
        """Where its arrays are."""
        return self.centers.device

    @property
    def box_count(self) -> int:
        """The number of boxes."""
        return self.level_starts[-1]

    @property
    def level_count(self) -> int:
        """The number of levels, the root's included."""
        return len(self.level_starts) - 1

    def half_width(self, level: int) -> float:
        """Half the side of the boxes of a level."""
        return math.ldexp(self.root_extent, -1 - int(level))

    def __repr__(self) -> str:
        targets = "" if self.sources_are_targets else f" and {self.targets.size} targets"
        return (
            f"<Tree of {self.sources.size} sources{targets} in {self.ndim} dimensions: "
            f"{self.box_count} boxes on {self.level_count} levels>"
        )


@dataclass(frozen=True, eq=False)
class BoxSet(_Record):
    """Some of a tree's `boxes`, ascending. Those of level `l` are `boxes[level_starts[l]:level_starts[l + 1]]`."""

    boxes: Array
    level_starts: list[int]

    @property
    def size(self) -> int:
        """The number of boxes."""
        return self.level_starts[-1]


@dataclass(frozen=True, eq=False)
class Traversal(_Record):
    """The interaction lists, which between them cover each pair of a source and a target once.

    Rows are the boxes that receive, and members the boxes that give. `list2` and `list4` have a row for each of
    `targets_and_ancestors`, and the other lists for each of `target_boxes`.

    - `list1`: the source boxes that touch it. Their own sources act directly.
    - `list2`: the children of its parent's colleagues that do not touch it. Their multipoles become local expansions.
    - `list3`: smaller boxes whose multipoles are evaluated at its own targets.
    - `list4`: larger source boxes whose own sources go into its local expansion.
    - `list3_close`, `list4_close`: source boxes that radii bring too close for those two. They act directly.

    `neighbors` has, for every box, the box of the same level at each of the 3**d offsets, x slowest, or -1.
    """

    source_boxes: BoxSet
    target_boxes: BoxSet
    source_ancestors: BoxSet
    targets_and_ancestors: BoxSet
    list1: Rows
    list2: Rows
    list3: Rows
    list4: Rows
    list3_close: Rows
    list4_close: Rows
    neighbors: Array
