"""Reading and writing through NumPy's subscripts."""

import hypothesis.extra.numpy as hnp
import hypothesis.strategies as st
import numpy as np
import pytest
from arrays.support import assert_same, examples, numbered, outcome, views
from hypothesis import given

import treadle as tr


@st.composite
def advanced_keys(draw, shape):
    """Index arrays, lists and masks among positions, slices, new axes and an ellipsis."""
    key, axis, length = [], 0, draw(st.integers(0, 3))
    while axis < len(shape) and (not key or draw(st.integers(0, 4))):
        extent = shape[axis]
        kind = draw(st.sampled_from(["array", "list", "column", "position", "mask", "slice"] if extent else ["mask"]))
        positions = st.integers(-extent, max(extent - 1, 0))
        if kind == "mask":
            key.append(draw(hnp.arrays(bool, shape[axis : axis + draw(st.integers(1, 2))])))
        elif kind == "position":
            key.append(draw(positions))
        elif kind == "slice":
            key.append(draw(st.slices(extent)))
        else:
            indices = draw(hnp.arrays(np.int64, (2, 1) if kind == "column" else length, elements=positions))
            key.append(indices.tolist() if kind == "list" else indices)
        axis += key[-1].ndim if kind == "mask" else 1
    for extra in draw(st.lists(st.sampled_from([None, True]), max_size=1)):
        key.insert(draw(st.integers(0, len(key))), extra)
    return (*key, ...) if draw(st.booleans()) else tuple(key)


@examples(100)
@given(views(), st.data())
def test_basic_subscripts(pair, data):
    host, x = pair
    key = data.draw(hnp.basic_indices(host.shape, allow_newaxis=True))
    assert_same(x[key], host[key])
    assert tr.may_share_memory(x[key], x) == np.shares_memory(host[key], host)


@examples(25)
@given(views(), st.data())
def test_assignment_broadcasts(pair, data):
    host, x = pair
    key = data.draw(hnp.basic_indices(host.shape, allow_newaxis=True))
    shape = np.shape(host[key])
    values = -numbered([data.draw(st.sampled_from([n, 1])) for n in shape[data.draw(st.integers(0, len(shape))) :]])[0]
    host[key] = x[key] = values
    assert_same(x, host)


@examples(25)
@given(views(min_dims=1), st.data())
def test_advanced_subscripts(pair, data):
    host, x = pair
    key = data.draw(advanced_keys(host.shape))
    expected = outcome(host.__getitem__, key)
    assert_same(outcome(x.__getitem__, key), expected)
    if expected is not IndexError:
        host[key] += 100
        x[key] += 100
        assert_same(x, host)


@pytest.mark.every_device
def test_arrays_on_the_device_as_subscripts():
    host, x = numbered(300)
    for a, xp in ((host, np), (x, tr)):
        a[a % 7 == 0] = -1
        a[xp.asarray([5, -2])] = a[:2]
    assert_same(x, host)
    assert_same(x[x > 250], host[host > 250])
    assert_same(x[x[0] : x[3]], host[1:4])


def test_an_update_of_a_view_is_one_launch():
    host, x = numbered(9)
    before = tr.statistics().launches
    x[1::2] += 5
    x[1:] += 5
    assert tr.statistics().launches == before + 2
    assert x.tolist() == (host + [0, 10, 5, 10, 5, 10, 5, 10, 5]).tolist()  # noqa: RUF005


def test_overlapping_sides_act_as_if_copied():
    host, x = numbered(9)
    for a in (host, x):
        a[1:] += a[:-1]
        a[:] = a[::-1]
    assert_same(x, host)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32, np.complex64])
def test_assignment_converts_as_numpy_does(dtype):
    values = [True, 3, -1, 300, 2**70, 2.7, float("nan"), float("inf"), 2j, [1, 0], (1.5, 2), [1, 300], [1, 2, 3]]
    for value in [*values, range(2), np.float32(2.5), np.array([2.5, 0], np.float32)]:
        host, x = np.zeros(2, dtype), tr.zeros(2, dtype)
        expected = outcome(host.__setitem__, ..., value)

        assert outcome(x.__setitem__, ..., value) is expected, value
        if expected is None:
            assert_same(x, host, str(value))


def test_fields_are_views():
    host = np.zeros(3, np.dtype([("tag", "i4"), ("place", "f4", (2,))], align=True))
    x = tr.asarray(host)
    for a in (host, x):
        a["tag"] = [1, 2, 3]
        a["tag"] += 1
        a[1]["place"][0] = 0.5
        a[2] = (7, (8, 9))
    assert np.asarray(x).tobytes() == host.tobytes()
    with pytest.raises(IndexError, match="one at a time"):
        x[["tag", "place"]]
    assert outcome(x.__getitem__, "mass") in (TypeError, ValueError)


def test_lanes_are_fields():
    x = tr.zeros(2, "float4")
    x["y"] = 2
    x["s3"][1] = 5
    assert x.tolist() == [(0, 2, 0, 0), (0, 2, 0, 5)]


@pytest.mark.parametrize(
    "key", [3, -4, 2**70, (0, 0, 0), 1.0, [0.5], np.zeros(1), (..., ...), [True], {}, "tag", ([0, 1], [0, 1, 0])]
)
def test_bad_subscripts_are_index_errors(key):
    host, x = numbered((3, 2))
    with pytest.raises(IndexError):
        x[key]
    with pytest.raises(IndexError):
        x[key] = 0
    assert_same(x, host)


def test_there_are_at_most_64_axes():
    assert outcome(numbered(1)[1].__getitem__, (None,) * 64) is IndexError


def test_an_index_array_is_checked_on_the_device():
    with pytest.raises(IndexError, match="index 7 is out of bounds"):
        numbered(3)[1][[7]].tolist()


def test_a_broadcast_view_is_read_only():
    view = tr.broadcast_to(tr.zeros(3, np.int32), 3)
    for key, values in [(..., 1), (..., view), (..., view.copy()), ([0], 1), (view == 0, 1)]:
        with pytest.raises(ValueError, match="read-only"):
            view[key] = values
