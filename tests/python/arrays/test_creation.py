"""Constructors give NumPy's types, shapes and bits."""

import hypothesis.strategies as st
import numpy as np
import pytest
from arrays.support import HAS_FLOAT64, assert_same, everyday, examples, numbered, outcome, shapes
from hypothesis import given

import treadle as tr

needs_float64 = pytest.mark.skipif(not HAS_FLOAT64, reason="the default type is float64")
REALS = st.floats(-100, 100) | st.integers(-100, 100)


def check(name, *args, **kwargs):
    assert_same(*(outcome(getattr(xp, name), *args, **kwargs) for xp in (tr, np)), f"{name}{args}")


@pytest.mark.parametrize("dtype", everyday("?", "u1", "f4"), ids=str)
@examples(10)
@given(shape=shapes(), order=st.sampled_from("CF"))
def test_filled_arrays(dtype, shape, order):
    check("zeros", shape, dtype, order)
    check("ones", shape, dtype, order)
    check("full", shape, 2.5, dtype, order)
    assert tr.empty(shape, dtype, order).flags[order]


@needs_float64
def test_default_types():
    for value in (True, 3, 2**63, 2.5, 1j, np.float32(2), [1, 2]):
        check("full", 2, value)
    check("ones", 2)
    check("identity", 2)
    assert outcome(tr.full, 2, 300, np.uint8) is OverflowError


def test_arrays_like_another():
    host, x = numbered((2, 3))
    assert_same(tr.ones_like(x, np.float32), np.ones_like(host, np.float32))
    assert_same(tr.full_like(host, 2.7, shape=4), np.full_like(host, 2.7, shape=4))
    elsewhere = tr.empty(2, np.int32, device="sim")
    assert tr.zeros_like(elsewhere).device == tr.full(2, elsewhere).device == elsewhere.device
    assert tr.empty_like(elsewhere, device=x.device).device == x.device


@examples(20)
@given(st.integers(0, 4), st.none() | st.integers(0, 4), st.integers(-5, 5), st.sampled_from("CF"))
def test_eye(rows, columns, offset, order):
    check("eye", rows, columns, offset, np.int32, order)


@needs_float64
@pytest.mark.every_device
@examples(100)
@given(REALS, REALS, REALS.filter(lambda step: abs(step) > 0.1), st.sampled_from([None, np.float32]))
def test_arange(start, stop, step, dtype):
    check("arange", start, stop, step, dtype)
    check("arange", stop)


@needs_float64
@examples(100)
@given(REALS, REALS, st.integers(-1, 9), st.booleans(), st.sampled_from([None, np.float32, np.int32]))
def test_linspace(start, stop, count, endpoint, dtype):
    check("linspace", start, stop, count, endpoint, dtype=dtype)
    if count >= 0:
        steps = [xp.linspace(start, stop, count, endpoint, retstep=True)[1] for xp in (tr, np)]
        np.testing.assert_equal(*steps)


@needs_float64
def test_other_ranges():
    check("linspace", np.float32(0), np.float32(1), 7)
    check("linspace", [0, 1], 3, 4, axis=1)
    check("arange", stop=3)
    assert_same(tr.arange(tr.asarray(3)), np.arange(3))
    np.testing.assert_allclose(tr.logspace(0, 3, 5, base=2), np.logspace(0, 3, 5, base=2), 1e-14)
    assert outcome(tr.arange, -1, 3, dtype=np.uint8) is OverflowError
    assert outcome(tr.arange, 0, 1, 0) is outcome(tr.arange, np.inf) is ValueError


@pytest.mark.parametrize("indexing", ["xy", "ij"])
@pytest.mark.parametrize("options", [{}, {"sparse": True}, {"copy": False}], ids=str)
def test_meshgrid(indexing, options):
    lines = [numbered(n)[0] for n in (2, 3, 4)]
    expected = tuple(np.meshgrid(*lines, indexing=indexing, **options))
    assert_same(tr.meshgrid(*lines, indexing=indexing, **options), expected)


def test_grids_of_indices():
    check("indices", (2, 3), np.int32)
    check("indices", (2, 3), np.int32, True)
    check("fromfunction", lambda i, j, scale: scale * i + j, (2, 3), dtype=np.int32, scale=10)


@pytest.mark.parametrize(
    ("shape", "error"),
    [(-1, ValueError), (2.0, TypeError), ("", TypeError), ((1,) * 65, ValueError), (2**62, MemoryError)],
)
def test_bad_shapes(shape, error):
    with pytest.raises(error):
        tr.zeros(shape, np.float32)


def test_constants_and_types():
    assert (tr.pi, tr.e, tr.inf, tr.newaxis) == (np.pi, np.e, np.inf, None)
    assert np.isnan(tr.nan)
    x = tr.empty((2, 3), np.float32)
    assert np.result_type(x, 1.0) == np.float32
    assert np.result_type(x, np.int32, 1j) == np.complex128
    assert (np.shape(x), np.ndim(x), np.size(x), np.size(x, -1), tr.shape([1])) == ((2, 3), 2, 6, 3, (1,))
    assert np.isrealobj(x) and not np.iscomplexobj(x) and np.can_cast(x, float)
