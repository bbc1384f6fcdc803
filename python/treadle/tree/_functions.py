"""Building trees, and what is found from them."""

import operator
from typing import Literal, SupportsIndex, cast

from .. import _core
from .._array import Array
from .._numerics._arguments import arrays_of
from .._operands import ArrayLike
from ._records import Bounds, FilteredTargets, LinkedPoints, Particles, Rows, Traversal, Tree

#: In the order of the C++ enumerations.
_MODES = ("adaptive", "uniform", "level_restricted")
_STICK_OUTS = ("cube", "ball")


def _position(name: str, value: str, choices: tuple[str, ...]) -> int:
    if value not in choices:
        raise ValueError(f"tree.build: {name} is {value!r}; it must be one of {', '.join(map(repr, choices))}")
    return choices.index(value)


def _integer(name: str, value: SupportsIndex) -> int:
    number = operator.index(value)
    if abs(number) >= 2**31:
        raise ValueError(f"tree.build: {name} is {number}; it must lie between 0 and 2**31")
    return number


def _beside(operation: str, tree: Tree, *values: ArrayLike) -> list[Array]:
    """The values as arrays. Those on the host go to the tree's device."""
    Tree._unwrap(operation, tree)
    return arrays_of(tree.levels, *values)[1:]


def build(
    sources: ArrayLike,
    targets: ArrayLike | None = None,
    *,
    source_radii: ArrayLike | None = None,
    target_radii: ArrayLike | None = None,
    source_weights: ArrayLike | None = None,
    target_weights: ArrayLike | None = None,
    leaf_limit: SupportsIndex = 32,
    mode: Literal["adaptive", "uniform", "level_restricted"] = "adaptive",
    stick_out_factor: float = 0.25,
    stick_out: Literal["cube", "ball"] = "cube",
    max_level: SupportsIndex = 52,
    min_box_extent: float = 0.0,
    min_root_extent: float = 0.0,
) -> Tree:
    """The tree over points of shape (n, 2) or (n, 3). It is float32 if all points are, and else float64.

    Without `targets`, the sources serve as both sets. A box is too full if more than `leaf_limit` particles, or the sum
    of their integer weights, could descend from it, unless they all coincide. The "adaptive" mode splits such boxes,
    "uniform" splits their whole levels, and "level_restricted" splits until touching leaves differ by at most a level.

    A particle with a radius descends into a box of half-width h only if it stays within `(1 + stick_out_factor) * h` of
    its centre along each axis, or with `stick_out="ball"` within `sqrt(d)` times that distance.

    No box is deeper than `max_level`, nor than 52 (23 for float32), and none but the root has a side below
    `min_box_extent`. The root's side is at least `min_root_extent`.
    """
    optional = (targets, source_radii, target_radii, source_weights, target_weights)
    points, *given = arrays_of(sources, *(value for value in optional if value is not None))
    targets, source_radii, target_radii, source_weights, target_weights = (
        None if value is None else given.pop(0) for value in optional
    )
    handle = _core.build_tree(
        points,
        targets,
        source_radii,
        target_radii,
        source_weights,
        target_weights,
        _integer("leaf_limit", leaf_limit),
        _position("mode", mode, _MODES),
        float(stick_out_factor),
        _position("stick_out", stick_out, _STICK_OUTS),
        _integer("max_level", max_level),
        float(min_box_extent),
        float(min_root_extent),
    )
    return Tree._of(handle)


def traverse(tree: Tree, *, merge_close_lists: bool = False) -> Traversal:
    """The tree's interaction lists. `merge_close_lists` puts the members of both close lists into list 1."""
    return Traversal._of(Tree._unwrap("traverse", tree).traverse(bool(merge_close_lists)))


def list3_by_level(tree: Tree, traversal: Traversal) -> list[Rows]:
    """List 3 once for each level, with only the members of that level. All share one array of `lists`."""
    levels = Tree._unwrap("list3_by_level", tree).list3_by_level(Traversal._unwrap("list3_by_level", traversal))
    return [Rows._of(rows) for rows in levels]


def owning_boxes(particles: Particles) -> Array:
    """The box that owns each particle, in tree order."""
    return cast(Array, Particles._unwrap("owning_boxes", particles).owning_boxes())


def tight_bounds(tree: Tree, particles: Particles) -> Bounds:
    """The least `x - r` and greatest `x + r` in each box's whole range. An empty range gives inf and -inf."""
    return Bounds(*Tree._unwrap("tight_bounds", tree).tight_bounds(Particles._unwrap("tight_bounds", particles)))


def link_points(tree: Tree, starts: ArrayLike, points: ArrayLike) -> LinkedPoints:
    """Lets source `j`, in user order, stand for `points[starts[j]:starts[j + 1]]`. The sources must have radii."""
    arrays = _beside("link_points", tree, starts, points)
    return LinkedPoints._of(tree._handle.link_points(*arrays))


def filter_targets(tree: Tree, flags: ArrayLike) -> FilteredTargets:
    """The targets whose flags, in user order, are not zero."""
    arrays = _beside("filter_targets", tree, flags)
    return FilteredTargets._of(tree._handle.filter_targets(*arrays))


def leaves_by_ball(tree: Tree, centers: ArrayLike, radii: ArrayLike) -> Rows:
    """For each ball, the leaves whose centres lie within its radius plus their half-width, in the maximum norm.

    `centers` has the shape (n, d). There is one radius for each ball, or one for all.
    """
    arrays = _beside("leaves_by_ball", tree, centers, radii)
    return Rows._of(tree._handle.leaves_by_ball(*arrays))


def balls_by_leaf(tree: Tree, centers: ArrayLike, radii: ArrayLike) -> Rows:
    """The transpose of `leaves_by_ball`, with a row for every box."""
    arrays = _beside("balls_by_leaf", tree, centers, radii)
    return Rows._of(tree._handle.balls_by_leaf(*arrays))


def greatest_ball_distances(tree: Tree, centers: ArrayLike, radii: ArrayLike) -> Array:
    """For each leaf, the greatest distance from its centre to that of a ball that meets it; 0 for other boxes."""
    arrays = _beside("greatest_ball_distances", tree, centers, radii)
    return cast(Array, tree._handle.greatest_ball_distances(*arrays))
