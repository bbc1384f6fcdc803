"""What the Python front adds to particle sets, and ghosts in 2-D and float64."""

import copy
import itertools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import treadle as tr
from treadle.particles import Cell, ParticleSet, Tag, update_ghosts, wrap


def numbered(tags):
    """All sets here have the same sizes of rows, and so share their kernels."""
    particles = ParticleSet({"tag": np.array(tags, np.int32)})
    particles.add("position", np.arange(2.0 * len(tags)), stride=2)
    particles.add("velocity", dtype=float, stride=2, fill_value=-1)
    return particles


def test_removal_and_alignment():
    particles = numbered([2, 0, 0])
    real, order = particles.align()
    assert real == 2
    assert_array_equal(order, [1, 2, 0])
    assert_array_equal(particles["position"].reshape(-1), [2, 3, 4, 5, 0, 1])

    particles = numbered([1, 0, 2, 0, 0, 0])
    assert_array_equal(particles.remove([-1, 5], align=False).map, [0, 1, 2, 3, 4])
    assert particles.remove([], align=False).count == 0
    assert_array_equal(particles.remove_if([False, False, False, True, False]).map, [1, 4, 0, 2])
    assert particles.remove_tagged(Tag.ghost).count == 1
    particles.permute([2, 0, 1])
    assert_array_equal(particles.extract([0, 0, 2])["position"], [[0, 1], [0, 1], [8, 9]])


def test_properties_act_as_items():
    particles = numbered([0])
    particles.add_constant("total", [1.5])
    particles.append({"position": [[7, 8]]})
    particles.append({"position": [], "tag": []})
    particles.append(numbered([1]))
    particles.resize(4)
    particles["velocity"] += particles["position"]
    particles["total"] = [2.5]
    assert_array_equal(particles["velocity"], [[-1, 0], [6, 7], [-1, 0], [-1, -1]])
    assert_array_equal(particles["total"], [2.5])
    assert (len(particles), particles.stride("velocity"), particles.fill_value("velocity")) == (4, 2, -1)
    assert repr(particles).endswith("position: float64[2], tag: int32, velocity: float64[2]; constants total>")
    particles.drop("total")
    assert "total" not in particles
    particles.add("id", [1, 2, 3, 4], dtype=np.uint8)
    assert particles["id"].dtype == np.uint8


@pytest.mark.parametrize("clone", [ParticleSet.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_copies_share_nothing(clone):
    particles = numbered([1, 0])
    particles.add_constant("total", [1.5])
    other = clone(particles)
    particles["position"], particles["total"] = np.zeros((2, 2)), [0.0]
    other.resize(3)
    assert_array_equal(other["position"], [[0, 1], [2, 3], [0, 0]])
    assert_array_equal(other["velocity"], np.full((3, 2), -1))
    assert_array_equal(other["tag"], [1, 0, 0])
    assert_array_equal(other["total"], [1.5])


def test_a_pickle_of_a_later_version_is_refused():
    with pytest.raises(ValueError, match="format 2, which needs a later release"):
        pickle.loads(b"ctreadle.particles\nParticleSet\n)\x81(I2\ntb.")


@pytest.mark.parametrize(
    ("error", "message", "action"),
    [
        (KeyError, "it has position, tag, velocity", lambda each: each["mass"]),
        (KeyError, "no 'mass'", lambda each: each.__setitem__("mass", 1)),
        (TypeError, "not iterable", list),
        (TypeError, "dtype=", lambda each: each.add("mass", np.float32)),
        (TypeError, "needs a dtype or values", lambda each: each.add("mass")),
        (TypeError, "cannot take values of float64", lambda each: each.append({"tag": [0.5]})),
        (TypeError, "dict of arrays", lambda each: each.append([1, 2])),
        (TypeError, "dict of arrays", lambda each: ParticleSet(each["position"])),
        (IndexError, "index 2", lambda each: each.remove([2])),
        (TypeError, "must be a Cell", lambda each: update_ghosts(each, [1, 1], 0.1)),
        (TypeError, "must be a ParticleSet", lambda each: update_ghosts([each, None], Cell([1, 1]), 0.1)),
    ],
)
def test_bad_input_changes_nothing(error, message, action):
    particles = numbered([0, 0])
    with pytest.raises(error, match=message):
        action(particles)
    assert particles.properties == ("position", "tag", "velocity")
    assert_array_equal(particles["position"], [[0, 1], [2, 3]])


def test_sorting_a_plane_visits_each_quarter_in_turn():
    grid = np.random.default_rng(1).permutation(np.indices((8, 8)).reshape(2, -1).T)
    particles = numbered([0] * 64)
    particles["position"] = grid - 3.0
    order = particles.sort_in_space()
    keys = sum((grid >> bit & 1) @ [2, 1] << 2 * bit for bit in range(3))
    assert_array_equal(order, np.argsort(keys))
    assert_array_equal(particles["position"], grid[np.asarray(order)] - 3)


@pytest.mark.every_device
def test_ghosts_of_a_skewed_plane():
    cell, width = Cell([[2, 0.5], [-1, 1.5]], origin=(3, -1)), 0.9
    fractions = np.random.default_rng(2).uniform(-50, 50, (100, 2))
    particles = numbered([0] * 100)
    particles["position"] = cell.origin + fractions @ cell.vectors
    expected = [
        (i, 9 * (sx + 1) + 3 * (sy + 1) + 1, *(cell.origin + np.add(inside, (sx, sy)) @ cell.vectors))
        for i, inside in enumerate(fractions % 1)
        for sx, sy in itertools.product((-1, 0, 1), repeat=2)
        if (sx or sy) and all(abs(np.add(inside, (sx, sy)) - 0.5) <= 0.5 + width / cell.heights)
    ]
    assert_allclose(wrap(particles["position"], cell), cell.origin + fractions % 1 @ cell.vectors, rtol=0, atol=1e-12)
    ghosts = update_ghosts(particles, cell, width)
    assert (ghosts.start, len(ghosts), ghosts.width) == (100, len(expected), width)
    found = np.column_stack([np.asarray(each) for each in (ghosts.parents, ghosts.masks, particles["position"][100:])])
    assert_allclose(found, expected, rtol=0, atol=1e-12)


def test_ghost_options():
    box = Cell([1, 1], ("mirror", "open"))
    fluid, wall = numbered([0]), numbered([0])
    fluid["position"], fluid["velocity"], wall["position"] = [[0.25, 5]], [[3.0, 4]], [[0.75, 6]]
    wall.add_constant("radius", 0.125)
    ghosts, _ = update_ghosts([fluid, wall], box, smoothing_length="radius", radius_scale=1, properties=[])
    assert_array_equal(fluid["velocity"], [[3, 4], [-1, -1]])
    assert_array_equal(wall["position"], [[0.75, 6], [1.25, 6]])
    ghosts.refresh(fluid, [])
    assert_array_equal(fluid["velocity"], [[3, 4], [-1, -1]])
    ghosts.refresh(fluid, "velocity")
    assert_array_equal(fluid["velocity"], [[3, 4], [-3, 4]])
    update_ghosts(fluid, box, 0.25, vectors=())
    assert_array_equal(fluid["velocity"], [[3, 4], [3, 4]])
    assert_array_equal(fluid["tag"] == Tag.ghost, [False, True])
    assert isinstance(ghosts.parents, tr.Array)
