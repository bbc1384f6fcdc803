import numpy as np
import pytest
from hypothesis import strategies as st
from numerics.oracle import INTEGERS, REALS, agree, assert_same, dense, options, shapes, since, sweep, views

import treadle as tr


@sweep(4, 40)
def test_bincount(data):
    x = data.draw(views([dtype for dtype in INTEGERS if dtype != "u8"], shapes(1, 1), special=False))
    agree("bincount", x, **options(data, weights=views(REALS + INTEGERS, x.shape), minlength=st.just(9)), scale=0)


@since("2.2.0")
@sweep(6, 100)
def test_histograms(data):
    a = data.draw(views(REALS) | views(INTEGERS, special=False))
    bins = data.draw(st.sampled_from([7, [-2, 0.5, 0.5, 3], 1, [-np.inf, 0, 2], [0, 1, 5], 0, [2, 1]]))
    ranges = st.sampled_from([(-1, 2.1), (np.float64(0.1), np.float64(3)), (2, 2), (1, 0), (0, np.inf)])
    weights = views([*REALS, "i8"], a.shape, special=False)
    chosen = options(data, range=ranges, weights=weights)
    agree("histogram", a, bins, **chosen, density=data.draw(st.booleans()), scale=0)
    agree("histogram_bin_edges", a, bins, **chosen)


@pytest.mark.every_device
def test_a_given_length():
    host = np.random.default_rng(0).integers(0, 50, 70_001).astype(np.int16)
    assert_same(tr.bincount(host, length=60), np.bincount(host, minlength=60))
    tr.bincount(host, length=49)
    with pytest.raises(IndexError, match="49"):
        tr.synchronize()


def test_edges_have_numpys_bits():
    agree("histogram", dense(np.random.default_rng(0).standard_normal(10_000).astype(np.float32)), 37)


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "number of bins", lambda a: tr.histogram(a, "auto")),
        (TypeError, "integer", lambda a: tr.histogram(a, 2.5)),
        (ValueError, "2\\^30", lambda a: tr.histogram(a, 2**40, (0, 1))),
        (ValueError, "one axis", lambda a: tr.bincount([[1]])),
        (TypeError, "integers", lambda a: tr.bincount(a)),
    ],
)
def test_refusals(error, words, call):
    with pytest.raises(error, match=words):
        call(tr.zeros(3))
