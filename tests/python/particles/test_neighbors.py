"""What the Python front adds to the neighbour search, and float64 against ASE and NIST.

Most searches are periodic, 3-D and float64, and so share their kernels.
"""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import treadle as tr
from treadle.particles import Cell, Interaction, NeighborSearch, Queries, VerletList, neighbors, visit

SKEWED = np.array([[2.0, 0.0, 0.1], [1.7, 1.1, 0.0], [-0.6, 0.9, 1.4]])
BOX = (4.0, 5.0, 3.0)


def scattered(count, seed, ndim=3):
    return np.random.default_rng(seed).uniform(-3, 6, (count, ndim))


def edges_of(near):
    """Sorted rows of i, j and the shift."""
    starts = np.asarray(near.starts)
    rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    return sorted(np.column_stack([rows, np.asarray(near.indices), np.asarray(near.shifts)]).tolist())


def brute_force(queries, sources, radius, lengths=BOX, include_self=True):
    """Sorted rows of i, j and the shift, and their separations."""
    shifts = np.array(list(itertools.product(*(range(-4, 5) if length else [0] for length in lengths))))
    separations = (sources - queries[:, None])[:, :, None] + shifts * lengths
    is_pair = (separations**2).sum(-1) < np.square(radius)[..., None]
    if not include_self:
        is_pair[np.arange(len(queries)), np.arange(len(queries)), len(shifts) // 2] = False
    i, j, image = np.nonzero(is_pair)
    return np.column_stack([i, j, shifts[image]]), separations[is_pair]


@pytest.mark.parametrize("pbc", [True, (True, True, False), (False, True, False)])
def test_cells_smaller_than_the_cutoff_agree_with_ase(pbc):
    neighborlist = pytest.importorskip("ase.neighborlist")
    points = scattered(7, 1)
    for cell, cutoff in [(SKEWED, 4.1), (SKEWED[::-1] * 0.4, 2.9), (SKEWED * 3, 3.3)]:
        expected = neighborlist.primitive_neighbor_list("ijS", np.broadcast_to(pbc, 3), cell, points, cutoff)
        near = neighbors(points, cutoff, cell=cell, pbc=pbc, include_self=False)
        assert len(expected[0]) > 0
        assert edges_of(near) == sorted(np.column_stack(expected).tolist())


def test_each_way_to_give_a_cell_and_queries():
    points, others = scattered(40, 2), scattered(9, 3)
    expected = brute_force(others, points, 1.6)[0].tolist()
    for cell in [BOX, np.diag(BOX), Cell(BOX, origin=(-1, 0, 2))]:
        search = NeighborSearch(tr.asarray(points), 1.6, cell=cell)
        for queries in [others, others.tolist(), Queries(others), NeighborSearch(others, 1.6, cell=cell)]:
            assert edges_of(search.list(queries)) == expected
    assert_array_equal(search.count(others), np.bincount(np.array(expected)[:, 0], minlength=9))
    assert edges_of(neighbors(np.empty((0, 3)), 1, cell=BOX)) == []


def test_the_options_reach_the_list():
    points = scattered(30, 4)
    edges, separations = brute_force(points, points, 1.4, include_self=False)
    is_kept = edges[:, 0] < edges[:, 1]
    near = neighbors(
        points, 1.4, cell=BOX, include_self=False, half=True, shifts=False, distances=True, edges=True, capacity=500
    )
    count = int(near.count)
    assert (count, bool(near.overflowed), near.shifts, near.separations) == (is_kept.sum(), False, None, None)
    order = np.lexsort(np.asarray(near.edges)[:count].T[::-1])
    assert_array_equal(np.asarray(near.edges)[order], edges[is_kept])
    assert_allclose(np.asarray(near.distances)[order], np.linalg.norm(separations[is_kept], axis=1), rtol=1e-13)


def test_a_batch_takes_a_cell_and_a_radius_for_each():
    # This kind of search is also among those of the C++ tests.
    points = (np.round(scattered(50, 5, ndim=2) * 8) / 8).astype(np.float32)
    radii, systems = (np.arange(50, dtype=np.float32) % 7 + 1) / 4, np.arange(50, dtype=np.int32) % 2
    cells, pbc = np.array([np.diag([4.0, 5.0]), np.diag([3.0, 9.0])]), [(True, True), (True, False)]
    search = NeighborSearch(points, radii, cell=cells, pbc=pbc, systems=systems)
    rules = {"max": np.maximum.outer(radii, radii), "gather": radii[:, None], "scatter": radii[None, :]}
    for rule, radius in rules.items():
        expected = []
        for system, lengths in enumerate([(4, 5), (3, 0)]):
            edges = brute_force(points, points, radius, lengths)[0]
            expected += edges[(systems[edges[:, :2]] == system).all(1)].tolist()
        assert edges_of(search.list(rule=rule)) == sorted(expected)


def test_python_reproduces_nist_lennard_jones():
    if "TREADLE_TEST_DATA" not in os.environ:
        pytest.skip("TREADLE_TEST_DATA is not set")
    points = np.loadtxt(Path(os.environ["TREADLE_TEST_DATA"]) / "nist-lj-1.xyz", skiprows=2, usecols=(1, 2, 3))

    def add_pair(sums, i, j, separation, distance2):
        energy, virial = sums
        sixth = distance2**-3
        return energy + 2 * sixth * (sixth - 1), virial + 12 * sixth * (2 * sixth - 1)

    # NIST's Standard Reference Simulation Website gives these to five digits.
    for cutoff, energy, virial in [(3, "-4351.5", "-568.67"), (4, "-4467.5", "-1263.9")]:
        sums = NeighborSearch(points, cutoff, cell=(10, 10, 10)).visit((0.0, 0.0), add_pair, include_self=False)
        assert [f"{np.asarray(each).sum():.5g}" for each in sums] == [energy, virial]


def test_a_visit_takes_snippets_and_functions_for_each_set():
    fluid, wall, masses = scattered(40, 6), scattered(15, 7), np.linspace(1, 2, 40)
    near_wall, near_fluid = brute_force(fluid, wall, 1.5), brute_force(fluid, fluid, 1.2, include_self=False)
    expected = np.arange(40.0)
    np.add.at(expected, near_wall[0][:, 0], 3 * near_wall[1][:, 2])
    np.add.at(expected, near_fluid[0][:, 0], masses[near_fluid[0][:, 1]] * near_fluid[1][:, 0])

    mass, out = tr.asarray(masses), tr.zeros((40, 2))
    push = tr.Snippet("double sum, long i, long j, double3 d, double r2, double k", "sum + k * d.z", result=float)

    def store(i, total):
        out[i, 1] = total

    search = NeighborSearch(fluid, 1.2, cell=BOX)
    interactions = [
        Interaction(NeighborSearch(wall, 1.5, cell=BOX), push, arguments=[3]),
        Interaction(search, lambda total, i, j, d: total + mass[j] * d[0], include_self=False),
    ]
    visit(search, lambda i: i, interactions, store)
    assert_allclose(np.asarray(out)[:, 1], expected, rtol=0, atol=1e-12)


def test_a_verlet_list_is_kept_within_its_skin():
    points, verlet = scattered(40, 8), VerletList(0.4, include_self=False)
    for step, is_rebuilt in [(0, True), (0.15, False), (0.1, True)]:
        points[::2, 0] += step
        assert verlet.update(points, 1.3, cell=BOX) == is_rebuilt
        edges, separations = brute_force(points, points, 1.3, include_self=False)
        assert set(map(tuple, edges.tolist())) < set(map(tuple, edges_of(verlet.list())))
        sums = verlet.visit(0.0, lambda total, i, j, d, distance2: total + distance2)
        assert_allclose(sums, np.bincount(edges[:, 0], (separations**2).sum(1), 40), rtol=1e-13)


@pytest.mark.every_device
def test_float32_in_a_slab():
    points = scattered(60, 9).astype(np.float32)
    near = neighbors(points, 2, cell=BOX, pbc=(True, True, False))
    assert edges_of(near) == brute_force(points, points, 2, (4, 5, 0))[0].tolist()


def test_open_space_has_zero_shifts():
    points = scattered(60, 9).astype(np.float32)
    # ASE gives a molecule a cell of zeros.
    for space in [{}, {"cell": np.zeros((3, 3)), "pbc": False}]:
        assert edges_of(neighbors(points, 2, **space)) == brute_force(points, points, 2, (0, 0, 0))[0].tolist()


@pytest.mark.parametrize(
    ("error", "message", "arguments"),
    [
        (ValueError, "radius is -1", {"radius": -1}),
        (ValueError, "from 1e-150 to 1e150", {"radius": 1e-170}),
        (ValueError, "point 3 is neither 0 nor from 1e-150", {"radius": [0, 1, 1e-150, 1e-170, 1]}),
        (ValueError, "point 4 is neither 0 nor", {"radius": [1, 1, 1, 1, 1e160]}),
        (TypeError, "radius is None", {"radius": None}),
        (ValueError, r"points has the shape \(3,\)", {"points": [1.0, 2.0, 3.0]}),
        (ValueError, "point 1 has a NaN", {"points": [[0, 0, 0], [1, np.nan, 1]]}),
        (ValueError, "there is no cell", {"cell": None, "pbc": True}),
        (ValueError, "pbc has the shape", {"pbc": (True, False)}),
        (TypeError, "pbc is 'xy'", {"pbc": "xy"}),
        (ValueError, "its own boundaries", {"cell": Cell(BOX), "pbc": False}),
        (ValueError, "rule is 'min'", {"rule": "min"}),
        (MemoryError, "does not fit", {"capacity": 2**60}),
    ],
)
def test_bad_arguments_are_named(error, message, arguments):
    with pytest.raises(error, match=message):
        neighbors(**{"points": scattered(5, 1), "radius": 1, "cell": BOX, **arguments})
