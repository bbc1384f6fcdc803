"""Ghosts and an open search give what the periodic search does without them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from treadle.particles import Cell, ParticleSet, neighbors, update_ghosts

CELLS = {
    "box": Cell([4, 5, 3], origin=(-2, 1, 0)),
    "skewed": Cell([[2, 0, 0.1], [1.7, 1.1, 0], [-0.6, 0.9, 1.4]]),
    "slab": Cell([[2, 0, 0], [0.7, 3, 0], [0, 0.5, 4]], ("periodic", "open", "periodic")),
    "plane": Cell([[2, 0.5], [-1, 1.5]], origin=(3, -1)),
}


def pairs_of(near):
    return np.repeat(np.arange(near.starts.size - 1), np.diff(np.asarray(near.starts))), np.asarray(near.indices)


@pytest.mark.parametrize("name", CELLS)
@pytest.mark.parametrize(("count", "share"), [(1, 1.0), (30, 1.0), (30, 0.6), (300, 0.35), (1000, 0.1)])
def test_pairs_agree(name, count, share):
    """The radius is a share of the least height, so the periodic grid has from one cell up."""
    cell = CELLS[name]
    d, radius = len(cell.vectors), 0.999 * share * min(cell.heights)
    particles = ParticleSet({"position": np.random.default_rng(count).uniform(-2, 3, (count, d)) @ cell.vectors})
    ghosts = update_ghosts(particles, cell, radius)
    points = particles["position"]

    direct = neighbors(points[:count], radius, cell=cell, separations=True)
    expected = np.column_stack([*pairs_of(direct), np.asarray(direct.shifts), np.asarray(direct.separations)])

    i, j = pairs_of(neighbors(points, radius))
    i, j = i[i < count], j[i < count]
    parents = np.concatenate([np.arange(count), np.asarray(ghosts.parents)])
    masks = np.concatenate([np.full(count, 13), np.asarray(ghosts.masks)])
    shifts = (masks[:, None] // [9, 3, 1] % 3 - 1)[:, :d]
    found = np.column_stack([i, parents[j], shifts[j], np.asarray(points)[j] - np.asarray(points)[i]])

    found, expected = (rows[np.lexsort(rows.T[::-1])] for rows in (found, expected))
    assert count == 1 or shifts[j].any()
    assert_array_equal(found[:, :-d], expected[:, :-d])
    assert_allclose(found[:, -d:], expected[:, -d:], rtol=0, atol=1e-13)
