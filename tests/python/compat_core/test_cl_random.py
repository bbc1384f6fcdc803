import numpy as np
import pytest

import treadle as tr
import treadle.compat.pyopencl as cl
from treadle.compat.pyopencl import clrandom, cltypes


@pytest.fixture
def queue():
    return cl.CommandQueue(cl.create_some_context())


@pytest.mark.parametrize(
    ("dtype", "low", "high"), [(np.int32, -3, 5), (np.float32, -1, 3), (np.int64, -(2**62), 2**62)]
)
def test_values_spread_evenly_over_their_range(queue, dtype, low, high):
    values = clrandom.PhiloxGenerator(queue.context, seed=1).uniform(queue, (100, 800), dtype, a=low, b=high).get()
    assert (values.shape, values.dtype) == ((100, 800), dtype)
    assert low <= values.min() and values.max() < high
    # Each count has a standard deviation of 94.
    assert np.abs(np.histogram(values, 8, (float(low), float(high)))[0] - 10000).max() < 470


@pytest.mark.every_device
def test_reals_never_reach_their_ends_and_calls_differ(queue):
    assert set(clrandom.rand(queue, 100, np.float32, a=1, b=1 + 2**-22).get().tolist()) == {1 + 2**-23}
    assert not np.array_equal(*(clrandom.rand(queue, 100, np.float32).get() for _ in range(2)))


def test_impossible_ranges_are_refused(queue):
    for dtype, low, high in [(np.int8, 0, 129), (np.int32, 1, 1), (np.float32, 0, np.inf), (np.float32, 1, 0)]:
        with pytest.raises(ValueError, match=r"range|finite"):
            clrandom.rand(queue, 1, dtype, a=low, b=high)
    with pytest.raises(TypeError, match="complex64"):
        clrandom.rand(queue, 1, np.complex64)


def test_vectors_get_a_value_in_each_lane(queue):
    values = clrandom.ThreefryGenerator(queue.context, seed=3).normal(queue, 5, cltypes.float3, mu=1, sigma=2).get()
    expected = np.asarray(tr.random.Generator(3, engine="threefry4x32").normal(1, 2, (5, 4), dtype=np.float32))
    assert np.array_equal([values["x"], values["y"], values["z"]], expected.T[:3])


def test_keys_counters_and_any_seed_make_values_repeat(queue):
    def draw(**state):
        return tuple(clrandom.PhiloxGenerator(queue.context, **state).uniform(queue, 4, np.float32).get())

    states = [dict(key=[1], counter=[0, 0, 0, k]) for k in (0, -1)] + [dict(seed=seed) for seed in (-1, "a", 2**70)]
    assert len({draw(**state) for state in states * 2}) == len(states)
    with pytest.raises(TypeError, match="seed"):
        draw(key=[1], counter=[0] * 4, seed=1)


def test_ranlux_has_one_sequence_for_any_number_of_work_items(queue):
    first, second = (clrandom.RanluxGenerator(queue, items, seed=5) for items in (64, 1000))
    values = first.uniform(queue, 100, np.float32, a=4, b=7)
    expected = values.get()
    assert 4 < expected.min() < 4.5 < 6.5 < expected.max() < 7
    second.synchronize(queue)
    second.fill_uniform(values.fill(0), 4, 7).wait()
    assert np.array_equal(values.get(), expected)
    clrandom.RanluxGenerator(queue, luxury=389, seed=5).fill_uniform(values.fill(0), 4, 7)
    assert np.array_equal(values.get(), expected)
    for luxury in (-1, 5, 405):
        with pytest.raises(ValueError, match="luxury"):
            clrandom.RanluxGenerator(queue, luxury=luxury)
