"""Searches, selections, take and put."""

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
    on_host,
    one_axis,
    options,
    shapes,
    sweep,
    views,
)

import treadle as tr

SIGNED = [dtype for dtype in INTEGERS if dtype.startswith("i")]
MODES = st.sampled_from(["wrap", "raise", "clip"])


@sweep(4, 80)
def test_searchsorted(data):
    table, values = (data.draw(views(shape=shape, special_complex=True)) for shape in (shapes(1, 1), shapes()))
    side = data.draw(st.sampled_from(["left", "right"]))
    if data.draw(st.booleans()):
        agree("searchsorted", table, values, side, np.argsort(on_host(table)))
    else:
        agree("searchsorted", np.sort(on_host(table)), values, side)


@sweep(4, 40)
def test_digitize(data):
    bins = on_host(data.draw(views(ORDERED, shapes(1, 1), special=False)))
    bins = data.draw(st.sampled_from([np.sort(bins), np.sort(bins)[::-1], bins]))
    agree("digitize", data.draw(views(ORDERED)), bins, data.draw(st.booleans()))


@sweep(2, 50)
def test_interp(data):
    fp = data.draw(views([*REALS, "c16"], shapes(1, 1)))
    xp = np.sort(on_host(data.draw(views(REALS, fp.shape, special=False))))
    chosen = options(data, left=st.just(-7), right=st.just(np.inf))
    agree("interp", data.draw(views(ORDERED)), xp, fp, **chosen, scale=3)


def test_interp_wraps_around():
    agree("interp", dense([-1.0, 0.25, 3.5, 9.0]), [3.0, 0.5, 6.0], [1.0, 2.0, 4.0], period=-4, scale=4)


@sweep(5, 60)
def test_nonzero(data):
    agree(data.draw(st.sampled_from(["argwhere", "flatnonzero", "nonzero"])), data.draw(views(shape=shapes(1))))


def test_nonzero_of_a_scalar():
    for value in (0, 2):
        agree("argwhere", dense(np.float32(value)))
        agree("flatnonzero", dense(np.float32(value)))


@sweep(4, 50)
def test_extract_and_compress(data):
    a = data.draw(views())
    if data.draw(st.booleans()):
        agree("compress", data.draw(views(["?"], shapes(1, 1))), a, data.draw(one_axis(a.ndim)))
    else:
        agree("extract", data.draw(views(["?", *REALS], st.just(a.shape) | shapes())), a)


@sweep(8, 120)
def test_take(data):
    a, indices = (
        data.draw(views(shape=shapes().filter(all))),
        data.draw(views(SIGNED, shapes(0, 2), range(-4, 4))),
    )
    agree("take", a, indices, data.draw(one_axis(a.ndim)), mode=data.draw(MODES))


@sweep(5, 70)
def test_put(data):
    a = data.draw(views(shape=shapes(1).filter(all)))
    places = data.draw(st.lists(st.integers(0, a.size - 1), unique=True, max_size=5))
    mode = data.draw(MODES)
    # Where indices repeat, NumPy stores the last value and we store any.
    shift = data.draw(st.sampled_from({"raise": [0, -1, 1], "wrap": [3, -2], "clip": [0]}[mode])) * a.size
    agree("put", a, [place + shift for place in places], data.draw(views([a.dtype], shapes(0, 2))), mode)


@sweep(4, 60)
def test_along_an_axis(data):
    a = data.draw(views(shape=shapes(1).filter(all)))
    axis = data.draw(st.integers(-1, a.ndim - 1))
    indices = dense(np.argsort(on_host(data.draw(views(REALS, a.shape))), axis).take([0, -1][: a.shape[axis]], axis))
    agree("take_along_axis", a, indices, axis)
    agree("put_along_axis", a, indices, data.draw(views([a.dtype], indices.shape) | st.just(1)), axis)


def test_flattened_and_clipped():
    a = dense(np.float32([[1, 2, 3], [4, 5, 6]]))
    agree("take_along_axis", a, np.array([5, 0]), None)
    agree("put_along_axis", a, np.array([5, 0]), 9, None)
    agree("put", a, [-9, 9], [7.5, 8], "clip")
    agree("take", a, [])
    agree("take", a, [[]])
    agree("take", a, [True, False])
    agree("take", a, [2, 0], 1, out=dense(np.zeros((2, 2), np.float32)))


def test_narrow_indices_wrap_at_a_longer_length():
    agree("take", np.arange(300, dtype=np.float32), np.int8([-1, 127, -128]), mode="wrap")


@pytest.mark.every_device
def test_a_bad_index_is_raised_at_the_next_synchronisation():
    a = tr.asarray(np.float32([1, 2, 3]))
    tr.take(a, [0, 7])
    with pytest.raises(IndexError, match="7"):
        tr.synchronize()
    assert_same(tr.take(a, [-1, 0]), np.float32([3, 1]))


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "treadle.Array", lambda a: tr.put(np.zeros(3), [0], 1)),
        (TypeError, "integers", lambda a: tr.take(a, a)),
        (IndexError, "integers", lambda a: tr.take_along_axis(a, a, 0)),
        (ValueError, "mode", lambda a: tr.take(a, [0], mode="mirror")),
        (ValueError, "side", lambda a: tr.searchsorted(a, 1, "middle")),
        (ValueError, "sorter", lambda a: tr.searchsorted(a, 1, sorter=[0])),
        (ValueError, "one axis", lambda a: tr.compress([[True]], a)),
        (ValueError, "ascend", lambda a: tr.digitize(a, [0, np.nan, 1])),
        (TypeError, "real", lambda a: tr.digitize(1j, a)),
        (ValueError, "period", lambda a: tr.interp(a, a, a, period=0)),
    ],
)
def test_refusals(error, words, call):
    with pytest.raises(error, match=words):
        call(tr.zeros(3))


@pytest.mark.parametrize("indices", [7, [0, 23, 10], [24], [-1], [1.5]])
@pytest.mark.parametrize("order", "CF")
def test_unravel_index(indices, order):
    agree("unravel_index", dense(indices), (2, 3, 4), order)


@pytest.mark.parametrize(("shape", "values"), [((3, 4), 7), ((4, 3), [1, 2]), ((2, 2, 2), 7), ((2, 2, 3), 7), (3, 7)])
def test_fill_diagonal(shape, values):
    agree("fill_diagonal", dense(np.zeros(shape, np.float32)), values)


@pytest.mark.parametrize("key", [4, -1, np.s_[::4], np.s_[:0:-2], ..., [5, 0], [], np.arange(6) % 2 == 0], ids=str)
def test_flat_follows_row_major_order_in_a_view(key):
    host = np.arange(12, dtype=np.float32).reshape(3, 4)
    device = tr.asarray(host)
    ours, theirs = device[:, ::2].T.flat, host[:, ::2].T.flat
    np.testing.assert_array_equal(np.asarray(ours[key]), theirs[key], strict=True)
    ours[key] = theirs[key] = -1 if isinstance(key, int) else [-1, -2]
    np.testing.assert_array_equal(np.asarray(device), host)


def test_flat_acts_as_an_array_of_one_axis():
    a = tr.zeros((2, 2), np.float32)
    a.flat = [1, 2, 3]
    assert (
        [float(value) for value in a.flat] == np.asarray(a.flat).tolist() == tr.asarray(a.flat).tolist() == [1, 2, 3, 1]
    )
    assert (a.flat == 1).tolist() == [True, False, False, True]
    for key in (4, -5, (0, 0), [0.5], [True], None):
        with pytest.raises(IndexError):
            a.flat[key]
