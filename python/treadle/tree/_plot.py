"""Drawing trees with Matplotlib, which is optional."""

import importlib
import itertools
from typing import Any

import numpy as np

from ._records import Tree


def _edges(tree: Tree) -> np.ndarray[Any, Any]:
    """The two ends of every edge of every box."""
    corners = np.array(list(itertools.product((-1, 1), repeat=tree.ndim)))
    unit = np.array([pair for pair in itertools.combinations(corners, 2) if np.sum(pair[0] != pair[1]) == 1])
    half_widths = np.ldexp(tree.root_extent, -1 - np.asarray(tree.levels))
    ends = np.asarray(tree.centers)[:, None, None] + half_widths[:, None, None, None] * unit
    return np.reshape(ends, (-1, 2, tree.ndim))


def plot(tree: Tree, ax: Any = None, *, particles: bool = True, numbers: bool = False, **style: Any) -> Any:
    """Draws the boxes, and if asked the particles and the boxes' numbers. Returns the Matplotlib axes.

    Without `ax` it makes a new figure. Other keywords, such as `color`, style the lines.
    """
    Tree._unwrap("plot", tree)
    projection = "3d" if tree.ndim == 3 else None
    if ax is None:
        try:
            pyplot = importlib.import_module("matplotlib.pyplot")
        except ImportError as error:
            raise ImportError("tree.plot needs Matplotlib; install it with `pip install matplotlib`") from error
        ax = pyplot.figure().add_subplot(projection=projection)
    elif (ax.name == "3d") != (tree.ndim == 3):
        raise ValueError(f"tree.plot: the tree has {tree.ndim} dimensions; make `ax` with {projection=}")

    # One line with gaps draws far faster than a line for each edge.
    path = np.pad(_edges(tree), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, tree.ndim)
    ax.plot(*path.T, color="0.3", linewidth=0.5)[0].set(**style)
    if particles:
        sets = {"sources": tree.sources} | ({} if tree.sources_are_targets else {"targets": tree.targets})
        for name, members in sets.items():
            ax.plot(*np.asarray(members.points.T), ".", markersize=2, label=name)
    if numbers:
        for box, center in enumerate(np.asarray(tree.centers)):
            ax.text(*center, str(box), ha="center", va="center", fontsize="x-small")
    ax.set_aspect("equal")
    return ax
