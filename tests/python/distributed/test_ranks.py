"""Every rank runs every test, under mpirun, and knows the whole input."""

import itertools
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from mpi4py import MPI

import treadle as tr

across = tr.distributed
WORLD = MPI.COMM_WORLD
IS_LAST = WORLD.rank == WORLD.size - 1
pytestmark = pytest.mark.every_device


@pytest.fixture(autouse=True)
def own_device():
    with tr.use(across.device(WORLD)):
        yield


def ragged(whole):
    """This rank's block, where the second of three or more has none."""
    inner = [len(whole) * max(rank - 1, 1) // (WORLD.size + 1) for rank in range(1, WORLD.size)]
    bounds = [0, *inner, len(whole)]
    return whole[bounds[WORLD.rank] : bounds[WORLD.rank + 1]]


def even(whole, comm=WORLD):
    return np.array_split(whole, comm.size)[comm.rank]


def assert_same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


def test_sums_and_scans():
    whole = np.random.default_rng(1).integers(0, 2**31, 1001, np.int32)
    assert_same(across.sum(ragged(whole), WORLD), whole.sum())
    assert_same(across.cumsum(ragged(whole), WORLD), ragged(whole.cumsum()))
    wide = whole.astype(np.int64)
    assert_same(across.reduce(ragged(wide), WORLD), wide.sum())
    assert_same(across.scan(ragged(wide), WORLD), ragged(wide.cumsum()))
    block = tr.asarray(ragged(wide))
    across.exclusive_scan(block, WORLD)
    assert_same(block, ragged(wide.cumsum() - wide))


def test_sorts_on_any_communicator():
    keys = np.random.default_rng(2).integers(0, 9, 90).astype(np.float32)
    indices, order = np.arange(90, dtype=np.int32), np.argsort(keys, kind="stable").astype(np.int32)
    group = WORLD.Split(IS_LAST, -WORLD.rank)
    for comm in (WORLD, group):
        block = keys[across.block(90, comm)]
        sorted_keys, carried = across.sort_by_key(block, (block, even(indices, comm)), comm)
        assert_same(sorted_keys, even(keys[order], comm))
        assert_same(carried, even(order, comm))
    group.Free()


def test_transforms():
    whole = np.random.default_rng(3).uniform(-1, 1, (5, 6)).astype(np.float32).view(np.complex64)
    expected = np.fft.fftn(whole)
    np.testing.assert_allclose(across.fftn(ragged(whole), WORLD), ragged(expected), atol=1e-5)
    columns = across.fftn(ragged(whole), WORLD, transposed=True)
    np.testing.assert_allclose(columns, expected[:, across.block(3, WORLD)], atol=1e-5)
    np.testing.assert_allclose(across.ifftn(columns, WORLD, transposed=True), even(whole), atol=1e-6)
    real = np.random.default_rng(4).uniform(-1, 1, (5, 5)).astype(np.float32)
    half = across.rfftn(ragged(real), WORLD)
    np.testing.assert_allclose(half, ragged(np.fft.rfftn(real)), atol=1e-5)
    np.testing.assert_allclose(across.irfftn(half, WORLD, 5), ragged(real), atol=1e-6)


def test_draws_equal_those_of_one_device():
    alone, shared = tr.random.Generator(7), across.Generator(7, WORLD)
    expected = [ragged(np.asarray(alone.uniform(-1, 3, 1003, dtype=np.float32))) for _ in range(2)]
    assert_same(shared.uniform(-1, 3, len(expected[0]), dtype=np.float32), expected[0])
    assert_same(shared.uniform(-1, 3, out=tr.empty(len(expected[1]), np.float32)), expected[1])


def test_neighbors_across_periodic_faces():
    # Eighths make each distance exact.
    points = np.random.default_rng(5).integers(0, 80, (300, 3)).astype(np.float32) / 8
    particles = tr.particles.ParticleSet({"position": ragged(points), "id": ragged(np.arange(300, dtype=np.int32))})
    domains = across.Decomposition(particles, WORLD, cell=tr.particles.Cell([10, 10, 10]))
    assert len(particles) == len(even(points))
    halo, near = domains.neighbors(particles, 2, include_self=False)
    ids, indices = np.asarray(particles["id"]), np.asarray(near.indices)
    assert len(ids) == halo.start + len(halo)
    assert_same(np.asarray(across.gather(ids[: halo.start], WORLD))[np.asarray(halo.global_indices)], ids)
    for own, (first, end) in zip(ids[: halo.start], itertools.pairwise(np.asarray(near.starts)), strict=True):
        apart = (points - points[own] + 5) % 10 - 5
        assert sorted([own, *ids[indices[first:end]]]) == list(np.flatnonzero((apart**2).sum(axis=1) < 4))

    particles["id"] = np.where(np.arange(len(ids)) < halo.start, ids + 1, 0).astype(np.int32)
    halo.refresh(particles, "id")
    assert_same(particles["id"], ids + 1)
    domains.migrate(particles)
    assert len(particles) == halo.start


def test_trajectories_equal_those_of_one_device():
    whole = np.random.default_rng(6).uniform(-1, 1, (7, 1, 32)).astype(np.float32).view(np.complex64)
    run = {
        "box": (8.0,),
        "time": 0.02,
        "steps": 4,
        "diffusion": lambda psi, x, t, dw, strength: strength * psi[0] * dw[0],
        "strength": 0.25,
        "noise": tr.pde.Noise(seed=3),
        "observables": {"norm": lambda psi, x, t: abs(psi[0]) ** 2},
    }
    alone, shared = tr.pde.evolve(whole, **run), across.evolve(ragged(whole), WORLD, **run)
    assert_same(shared.state, ragged(np.asarray(alone.state)))
    assert shared.samples["norm"].trajectories == 7
    np.testing.assert_allclose(shared.samples["norm"].mean, alone.samples["norm"].mean, rtol=1e-7)


def test_what_cannot_span_ranks_is_refused():
    psi = np.ones((1, 1, 16), np.complex64)
    with pytest.raises(ValueError, match="depend on the number of ranks"):
        across.evolve(psi, WORLD, (8.0,), time=1, steps=2, tol=1e-3 if IS_LAST else None)
    with pytest.raises(TypeError, match="steps must be an integer"):
        across.evolve(psi, WORLD, (8.0,), time=1, steps=2.5 if IS_LAST else 2)
    with pytest.raises(ValueError, match="a plan cannot record"):
        tr.Plan(lambda block: across.gather(block, WORLD), tr.asarray(psi))


def test_an_error_on_one_rank_is_raised_on_all():
    block = np.ones(2, np.int32)
    with pytest.raises(TypeError, match="not object"):
        across.sum(object() if IS_LAST else block, WORLD)
    with pytest.raises(ValueError, match="one axis"):
        across.sort(block.reshape(1, 2) if IS_LAST else block, WORLD)
    with pytest.raises(TypeError, match="loc must be a number"):
        across.Generator(1, WORLD).normal(None if IS_LAST else 0, size=1)
    with pytest.raises(AttributeError if IS_LAST else RuntimeError, match="no_such_field"):
        across.reduce(block, WORLD, lambda a, b: (a + b).no_such_field if IS_LAST else a + b, 0)
    with pytest.raises(OSError, match="No such file"), across.together(WORLD):
        if IS_LAST:
            Path("missing/input").read_text()
        across.gather(block, WORLD)
    with pytest.raises(TypeError, match="intracommunicator"):
        across.sum(block, MPI.COMM_NULL)
    before = across.bytes_sent(WORLD)
    assert across.gather(block, WORLD).size == 2 * WORLD.size
    assert across.bytes_sent(WORLD) - before == 8 * (WORLD.size - 1)


def test_together_shares_exits_and_the_errors_of_a_part():
    with pytest.raises(SystemExit if IS_LAST else RuntimeError, match="no input"), across.together(WORLD):
        if IS_LAST:
            sys.exit("no input")
    group = WORLD.Split(IS_LAST)
    with pytest.raises(ValueError, match="no axes"), across.together(WORLD):
        across.gather(np.int32(1) if IS_LAST else np.ones(1, np.int32), group)
    group.Free()


def test_the_manual():
    text = (Path(__file__).parents[3] / "docs/distributed.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert blocks
    exec("".join(blocks), {"np": np, "tr": tr})
