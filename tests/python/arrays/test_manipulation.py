"""Views and rearranged copies. Each case is called with NumPy's arrays and with ours, through NumPy's dispatch."""

import hypothesis.extra.numpy as hnp
import hypothesis.strategies as st
import numpy as np
import pytest
from arrays.support import assert_same, examples, numbered, outcome, shapes, strided, views
from hypothesis import given

import treadle as tr

AXIS = st.integers(-3, 3)
AXES = AXIS | st.lists(AXIS, max_size=3).map(tuple)
SMALL = st.integers(-5, 5)
COUNT = st.integers(0, 3)
SHAPE = st.lists(st.integers(-1, 4), max_size=3).map(tuple)

VIEWS = {
    "transpose": [st.none() | st.permutations([0, 1]) | st.permutations([0, -1, 1])],
    "matrix_transpose": [],
    "swapaxes": [AXIS, AXIS],
    "moveaxis": [AXES, AXES],
    "squeeze": [st.none() | AXES],
    "expand_dims": [AXES],
    "broadcast_to": [SHAPE],
    "flip": [st.none() | AXES],
    "flipud": [],
    "fliplr": [],
    "rot90": [SMALL, st.tuples(AXIS, AXIS)],
    "diagonal": [SMALL, AXIS, AXIS],
    "atleast_1d": [],
    "atleast_2d": [],
    "atleast_3d": [],
    "real": [],
    "split": [COUNT | st.lists(SMALL, max_size=2), AXIS],
    "array_split": [COUNT | st.lists(SMALL, max_size=2), AXIS],
    "hsplit": [st.integers(1, 2)],
    "vsplit": [st.integers(1, 2)],
    "dsplit": [st.integers(1, 2)],
}
COPIES = {
    "roll": [SMALL, st.none() | AXIS],
    "tile": [COUNT | st.lists(COUNT, max_size=3)],
    "repeat": [COUNT, st.none() | AXIS],
    "diag": [SMALL],
    "tril": [SMALL],
    "triu": [SMALL],
    "diff": [COUNT, AXIS],
}


def attempt(function, *args, **kwargs):
    """Where an argument is wrong in several ways, NumPy's kind of error is an accident."""
    try:
        result = outcome(function, *args, **kwargs)
    except ZeroDivisionError:
        return ValueError
    return ValueError if isinstance(result, type) else result


def significant_strides(a):
    return [stride for stride, extent in zip(a.strides, a.shape, strict=True) if extent > 1 and a.size > 0]


def assert_same_layout(ours, expected):
    assert significant_strides(ours) == significant_strides(expected)
    for flag in ("C_CONTIGUOUS", "F_CONTIGUOUS"):
        assert ours.flags[flag] == expected.flags[flag]


@pytest.mark.parametrize("name", VIEWS)
@examples(25)
@given(pair=views(), data=st.data())
def test_views(name, pair, data):
    arguments = [data.draw(strategy) for strategy in VIEWS[name]]
    expected, ours = (attempt(getattr(np, name), a, *arguments) for a in pair)
    if expected is not ValueError and pair[0].ndim == 0 and name == "squeeze" and arguments[0] is not None:
        return  # NumPy lets an axis that is not there pass.
    assert_same(ours, expected)
    if isinstance(expected, np.ndarray):
        assert_same_layout(ours, expected)
        assert ours.size == 0 or tr.may_share_memory(ours, pair[1])


@pytest.mark.parametrize("name", COPIES)
@examples(12)
@given(pair=views(min_dims=1), data=st.data())
def test_copies(name, pair, data):
    arguments = [data.draw(strategy) for strategy in COPIES[name]]
    expected, ours = (attempt(getattr(np, name), a, *arguments) for a in pair)
    assert_same(ours, expected)
    if isinstance(expected, np.ndarray):
        assert tr.may_share_memory(ours, pair[1]) == np.shares_memory(expected, pair[0])


@examples(60)
@given(views(), st.sampled_from("CFAK"), st.data())
def test_orders(pair, order, data):
    host, x = pair
    shape = data.draw(st.permutations([*host.shape, 1]).map(tuple) | SHAPE | st.just(-1))
    for call in (lambda a: a.reshape(shape, order=order), lambda a: a.ravel(order), lambda a: a.flatten(order)):
        ours, expected = attempt(call, x), attempt(call, host)
        assert_same(ours, expected)
        if expected is not ValueError:
            assert tr.may_share_memory(ours, x) == np.shares_memory(expected, host)
    for name, *arguments in (("copy", order), ("ascontiguousarray",), ("asfortranarray",)):
        ours, expected = getattr(tr, name)(x, *arguments), getattr(np, name)(host, *arguments)
        assert_same(ours, expected)
        assert_same_layout(ours, expected)
    assert_same(np.zeros_like(x, order=order), np.zeros_like(host))
    assert_same_layout(np.empty_like(x, order=order), np.empty_like(host, order=order))
    if order != "K":
        assert x.tobytes(order) == host.tobytes(order)


def test_reshape_copies_on_request():
    x = numbered((2, 3))[1]
    assert not tr.may_share_memory(x.reshape(6, copy=True), x)
    assert tr.may_share_memory(x.reshape(3, 2, copy=False), x)
    with pytest.raises(ValueError, match="allow no view"):
        x.T.reshape(6, copy=False)


@examples(25)
@given(shapes(), st.sampled_from(["concatenate", "stack", "hstack", "vstack", "dstack", "column_stack"]), st.data())
def test_joining(shape, name, data):
    hosts, arrays = zip(*data.draw(st.lists(strided(shape), min_size=1, max_size=2)), strict=True)
    arguments = {"concatenate": [st.none() | AXIS], "stack": [AXIS]}.get(name, [])
    arguments = [data.draw(strategy) for strategy in arguments]
    assert_same(attempt(getattr(np, name), arrays, *arguments), attempt(getattr(np, name), hosts, *arguments))


@pytest.mark.every_device
def test_joining_takes_host_arrays_and_keywords():
    host, x = numbered(3)
    assert_same(np.concatenate([x, host, [7]]), np.concatenate([host, host, [7]]))
    assert_same(np.append(x, 5), np.append(host, 5))
    assert_same(tr.stack([x, x], dtype=np.float32), np.stack([host, host], dtype=np.float32))
    out = tr.empty(6, np.int32)
    assert tr.concatenate([x, x], out=out) is out
    assert_same(tr.unstack(out.reshape(2, 3)), (host, host))
    with pytest.raises(TypeError, match="does not cast"):
        tr.concatenate([x, x], dtype=np.uint8)
    with pytest.raises(TypeError, match="list or tuple"):
        tr.stack(x for _ in range(2))


@pytest.mark.parametrize("mode", ["constant", "edge", "wrap", "reflect", "symmetric"])
@examples(8)
@given(data=st.data())
def test_pad(mode, data):
    host, x = numbered(data.draw(hnp.array_shapes(min_dims=2, max_dims=2, max_side=3)))
    number = st.integers(0, 7)
    pairs = number | st.tuples(number, number) | st.lists(st.tuples(number, number), min_size=2, max_size=2)
    options = {"constant_values": data.draw(pairs)} if mode == "constant" else {}
    width = data.draw(pairs)
    assert_same(np.pad(x, width, mode, **options), np.pad(host, width, mode, **options))


def test_repeat_by_counts():
    host, x = numbered((2, 3))
    assert_same(x.repeat([2, 0, 3], axis=1), host.repeat([2, 0, 3], axis=1))
    for counts in (-1, [1, -1, 2], [1, 2]):
        with pytest.raises(ValueError, match="repeat"):
            x.repeat(counts, axis=1)


def test_diff_with_ends_and_of_booleans():
    host, x = numbered(4)
    assert_same(np.diff(x * x, prepend=0, append=[1, 2]), np.diff(host * host, prepend=0, append=[1, 2]))
    assert_same(np.diff(x > 2), np.diff(host > 2))


def test_copyto():
    host, x = numbered(3)
    for a in (host, x):
        np.copyto(a, 9, where=np.array([True, False, True]))
        np.copyto(a[:2], np.array([2.5, -1.5], np.float32), casting="unsafe")
    assert_same(x, host)
    assert outcome(tr.copyto, x, 0.5) is outcome(tr.copyto, host, x) is TypeError
    assert outcome(tr.copyto, x, 2**40) is OverflowError


def test_broadcast_arrays():
    host, x = numbered((2, 1))
    assert_same(np.broadcast_arrays(x, host.T), tuple(np.broadcast_arrays(host, host.T)))


@pytest.mark.parametrize(
    "call",
    [
        lambda x: x.transpose(0, 2),
        lambda x: x.squeeze(2**40),
        lambda x: x.swapaxes(0, 2),
        lambda x: x.sum(2),
        lambda x: tr.expand_dims(x, 3),
        lambda x: tr.flip(x, -3),
        lambda x: tr.roll(x, 1, 2),
        lambda x: tr.stack([x], 3),
        lambda x: tr.concatenate([x], 2),
    ],
)
def test_a_missing_axis_is_an_axis_error(call):
    with pytest.raises(np.exceptions.AxisError, match="axis"):
        call(tr.zeros((2, 2)))


def test_reverse_copies():
    host, array = numbered((2, 3))
    backwards = tr.reverse(array)
    array[...] = 0
    assert_same(backwards, np.flip(host))
