"""Neighbour lists, from points to pairs. The arrays are the points, the radius, and the periodic side or 0."""

import statistics
from collections.abc import Callable

from peers import Array, Contender, load


def median_of_three(run: Callable[[], object]) -> float:
    """These peers take seconds."""
    return statistics.median(Contender(run, lambda _: None).batch_ms(1) for _ in range(3))


def scipy(points: Array, radius: Array, period: Array) -> float:
    """SciPy's fastest form. It has one thread, and gives each pair once and in no rows.

    Rows from `query_ball_point` take many times as long. Splitting at midpoints builds the tree sooner.
    """
    tree, points = load("scipy.spatial").cKDTree, points.astype(float)
    return median_of_three(
        lambda: tree(points, balanced_tree=False, boxsize=float(period) or None).query_pairs(
            float(radius), output_type="ndarray"
        )
    )


def vesin(points: Array, radius: Array, period: Array) -> float:
    search = load("vesin").NeighborList(cutoff=float(radius), full_list=True)
    points, box = points.astype(float), load("numpy").eye(3) * float(period)
    quantities = "ijS" if period else "ij"
    return median_of_three(lambda: search.compute(points, box, bool(period), quantities, copy=False))
