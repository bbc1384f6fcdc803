import numpy as np
import pytest

import treadle.compat.pyopencl as cl
from treadle.compat.pyopencl import clrandom


@pytest.fixture
def queue():
    return cl.CommandQueue(cl.create_some_context())


@pytest.mark.parametrize(
    ("dtype", "low", "high"), [(np.int32, -3, 5), (np.float32, -1, 3), (np.int64, -(2**62), 2**62)]
)
def test_values_spread_evenly_over_their_range(queue, monkeypatch, dtype, low, high):
    monkeypatch.setattr(clrandom.secrets, "randbits", lambda bits: 1)
    values = clrandom.rand(queue, (100, 800), dtype, a=low, b=high).get()
    assert (values.shape, values.dtype) == ((100, 800), dtype)
    assert low <= values.min() and values.max() < high
    # Each count has a standard deviation of 94.
    assert np.abs(np.histogram(values, 8, (float(low), float(high)))[0] - 10000).max() < 470


@pytest.mark.every_device
def test_reals_never_reach_their_end_and_calls_differ(queue):
    assert set(clrandom.rand(queue, 100, np.float32, a=1, b=1 + 2**-23).get().tolist()) == {1}
    assert not np.array_equal(*(clrandom.rand(queue, 100, np.float32).get() for _ in range(2)))


def test_impossible_ranges_are_refused(queue):
    for dtype, low, high in [(np.int8, 0, 129), (np.int32, 1, 1), (np.float32, 0, np.inf), (np.float32, 1, 0)]:
        with pytest.raises(ValueError, match="range"):
            clrandom.rand(queue, 1, dtype, a=low, b=high)
    with pytest.raises(TypeError, match="complex64"):
        clrandom.rand(queue, 1, np.complex64)
