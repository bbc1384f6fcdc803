import numpy as np
import pytest
from hypothesis import strategies as st
from numerics.oracle import (
    INTEGERS,
    ORDERED,
    REALS,
    agree,
    assert_same,
    dense,
    one_axis,
    options,
    shapes,
    since,
    size_of,
    some_axes,
    sweep,
    views,
)

import treadle as tr


def masks(a):
    return views(["?"], st.sampled_from([a.shape, a.shape[1:]]))


def reduction(data, a, **choices):
    return {"axis": data.draw(some_axes(a.ndim)), **options(data, keepdims=st.just(True), **choices)}


@sweep(10, 150)
def test_sums(data):
    name, a = data.draw(st.sampled_from(["sum", "nansum"])), data.draw(views())
    dtypes = st.sampled_from(["f8", "?", *INTEGERS] if a.dtype.kind in "biu" else [np.result_type(a.dtype, "f8")])
    agree(name, a, **reduction(data, a, dtype=dtypes, initial=st.just(3), where=masks(a)), scale=size_of(a))


@sweep(5, 60)
def test_products(data):
    # More values could overflow in one order and not in another.
    a = data.draw(views(shape=shapes().filter(lambda shape: np.prod(shape) < 50)))
    dtypes = st.sampled_from(["?", *INTEGERS] if a.dtype.kind in "biu" else [np.result_type(a.dtype, "f8")])
    agree("prod", a, **reduction(data, a, dtype=dtypes, initial=st.just(3), where=masks(a)), scale=0)


@sweep(12, 200)
def test_extremes(data):
    name, a = data.draw(st.sampled_from(["min", "nanmax", "max", "nanmin"])), data.draw(views(special_complex=True))
    initials = st.sampled_from([1, np.nan] if a.dtype.kind == "f" else [1])
    agree(name, a, **reduction(data, a, initial=initials, where=masks(a)), scale=0)


@sweep(6, 80)
def test_positions_of_extremes(data):
    a = data.draw(views(special_complex=True))
    name = data.draw(st.sampled_from(["argmin", "argmax"]))
    agree(name, a, data.draw(one_axis(a.ndim)), keepdims=data.draw(st.booleans()))


@sweep(8, 100)
def test_truth_and_ranges(data):
    name, a = data.draw(st.sampled_from(["any", "all", "count_nonzero", "ptp"])), data.draw(views())
    agree(name, a, **reduction(data, a, **({"where": masks(a)} if name in ("any", "all") else {})), scale=0)


@sweep(8, 120)
def test_means(data):
    name, a = data.draw(st.sampled_from(["mean", "nanmean"])), data.draw(views())
    dtypes = st.just(np.result_type(a.dtype, "f8"))
    agree(name, a, **reduction(data, a, dtype=dtypes, where=masks(a)), scale=size_of(a))


@sweep(5, 100)
def test_variances(data):
    name, a = data.draw(st.sampled_from(["var", "std"])), data.draw(views())
    chosen = reduction(data, a, ddof=st.sampled_from([1, 2.5, 7]), where=masks(a))
    agree(name, a, **chosen, scale=size_of(a) / max(a.size, 1))


@since("2.1.0")
@sweep(4, 60)
def test_averages(data):
    a = data.draw(views(special=False))
    chosen = reduction(data, a, returned=st.just(True))
    axes = np.atleast_1d(() if chosen["axis"] is None else chosen["axis"])
    along = tuple(a.shape[k] for k in axes if -a.ndim <= k < a.ndim)
    weights = data.draw(views(ORDERED, st.sampled_from([a.shape, along]), special=False) | st.none())
    if a.size > 0:
        agree("average", a, weights=weights, **chosen, scale=size_of(a))


@sweep(3, 30)
def test_traces(data):
    a = data.draw(views(shape=shapes(1)))
    agree("trace", a, data.draw(st.integers(-2, 2)), data.draw(st.sampled_from([0, -1, 2])), scale=size_of(a))


@since("2.3.0")
@sweep(8, 120)
def test_norms(data):
    name, a = data.draw(st.sampled_from(["linalg.norm", "linalg.vector_norm"])), data.draw(views())
    order = data.draw(st.sampled_from([1, np.inf, -1, -np.inf, 0, 3, None, "fro"]))
    agree(name, a, ord=2 if order is None and "vector" in name else order, **reduction(data, a), scale=0)


@sweep(3, 60)
def test_medians(data):
    a = data.draw(views(shape=shapes().filter(all)))
    agree("median", a, **reduction(data, a), scale=0)


@since("2.5.0")
@sweep(3, 80)
def test_quantiles(data):
    # NumPy subtracts integers in their own type, which wraps at their limits.
    a = data.draw(views(REALS, shapes().filter(all)) | views(INTEGERS, shapes().filter(all), special=False))
    q = data.draw(st.sampled_from([0.3, [0.0, 0.25, 0.9, 1.0], 1, [[0.5], [0.75]], np.float32(0.75), 101]))
    agree(data.draw(st.sampled_from(["quantile", "percentile"])), a, q, **reduction(data, a), scale=size_of(a))


@pytest.mark.parametrize("name", ["sum", "max", "argmin", "any", "mean", "var", "cumsum", "median", "count_nonzero"])
def test_axes_of_a_scalar(name):
    for axis in (0, -1, 1, (0,)):
        agree(name, dense(np.float32(2)), axis)


@pytest.mark.every_device
def test_an_expression_is_summed_in_one_launch():
    a, b = np.random.default_rng(0).integers(0, 4, (2, 70_001)).astype(np.float32)
    x, y = tr.asarray(a), tr.asarray(b)
    assert_same(tr.sum((x - y) ** 2), np.sum((a - b) ** 2))
    # Some devices need a second launch to combine the tiles of longer arrays.
    before = tr.statistics().launches
    tr.sum((x[:100] - y[:100]) ** 2)
    assert tr.statistics().launches - before == 1


@pytest.mark.every_device
def test_variance_is_accurate_beside_a_large_offset():
    host = (1e4 + np.random.default_rng(1).standard_normal(50_000)).astype(np.float32)
    assert float(tr.std(host, ddof=1)) == pytest.approx(np.std(host, dtype=float, ddof=1), rel=1e-5)


def test_lists_and_scalars():
    agree("sum", [[1, 2], [3, 4]])
    agree("sum", 2.5)
    agree("sum", np.full(3, 100, np.int8))
    agree("sum", np.float32([1, 2, 4]), where=[1, 0, 1])
    agree("prod", [])
    agree("median", np.zeros(0, np.float32))


def test_a_wider_out_makes_the_sum_wider():
    agree("sum", dense(np.float32([2**24, 1, 1, 1])), out=dense(0.0))
    agree("mean", dense(np.float32([2**24, 1, 1, 1])), out=dense(0.0))


@pytest.mark.parametrize("name", ["any", "min", "argmax", "std", "mean", "median", "ptp", "nanmin"])
def test_what_out_may_hold(name):
    for dtype in ("f4", "i4"):
        agree(name, dense(np.float32([[1, 2, 3], [4, 5, 7]])), 0, out=dense(np.zeros(3, dtype)))


def test_out_may_be_a_view():
    grid, out = tr.asarray(np.arange(25).reshape(5, 5)), tr.zeros(5, int)
    tr.sum(grid[1:4, 1:4], 0, out=out[1:4])
    assert_same(out, np.array([0, 33, 36, 39, 0]))


def test_given_means_and_corrections():
    a = dense(np.float32([[1, 2, 6], [0, 3, 3]]))
    agree("var", a, 1, mean=np.float32([[3], [2]]), correction=1)
    agree("var", a, ddof=1, correction=1)


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "treadle.Array", lambda a: tr.sum(a, out=np.zeros(()))),
        (ValueError, "shape", lambda a: tr.max(a, out=tr.zeros(1))),
        (TypeError, "integer", lambda a: tr.sum(a, True)),
        (ValueError, "repeated", lambda a: tr.sum(a, (0, -2))),
        (TypeError, "booleans", lambda a: tr.sum(a, where=a)),
        (ValueError, "scalar", lambda a: tr.min(a, initial=[1, 2])),
        (ValueError, "initial", lambda a: tr.min(a, where=a > 0)),
        (ValueError, "singular", lambda a: tr.linalg.norm(a, 2)),
        (ValueError, "linear", lambda a: tr.quantile(a, 0.5, method="nearest")),
        (ValueError, "from 0 to 1", lambda a: tr.quantile(a, np.nan)),
        (TypeError, "NaN", lambda a: tr.nanmean(a, dtype=int)),
    ],
)
def test_refusals(error, words, call):
    with pytest.raises(error, match=words):
        call(tr.zeros((2, 3), np.float32))


@pytest.mark.parametrize("name", ["nanvar", "nanstd"])
@pytest.mark.parametrize("keywords", [{}, {"axis": 1, "ddof": 1}, {"axis": 1, "ddof": 2}, {"dtype": int}])
def test_variances_without_nan(name, keywords):
    agree(name, dense(np.float32([[1, np.nan, 4], [np.nan] * 3, [2, 3, 7]])), **keywords, scale=10)
