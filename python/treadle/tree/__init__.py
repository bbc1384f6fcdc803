"""Quadtrees and octrees over particles, and the interaction lists of the fast multipole method.

Boxes are numbered level by level from the root, 0, and in Morton order within a level. Numbers of boxes and of
particles are int32. All arrays stay on the device, and those of trees and lists are read-only.
"""

from .. import _public
from ._functions import (
    balls_by_leaf,
    build,
    filter_targets,
    greatest_ball_distances,
    leaves_by_ball,
    link_points,
    list3_by_level,
    owning_boxes,
    tight_bounds,
    traverse,
)
from ._plot import plot
from ._records import (
    Bounds,
    BoxSet,
    FilteredTargets,
    LinkedPoints,
    Particles,
    Rows,
    Traversal,
    Tree,
    owns_sources,
    owns_targets,
    sources_below,
    targets_below,
)

__all__ = [
    "Bounds",
    "BoxSet",
    "FilteredTargets",
    "LinkedPoints",
    "Particles",
    "Rows",
    "Traversal",
    "Tree",
    "balls_by_leaf",
    "build",
    "filter_targets",
    "greatest_ball_distances",
    "leaves_by_ball",
    "link_points",
    "list3_by_level",
    "owning_boxes",
    "owns_sources",
    "owns_targets",
    "plot",
    "sources_below",
    "targets_below",
    "tight_bounds",
    "traverse",
]

_public.adopt_classes(globals())
