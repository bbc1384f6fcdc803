"""NumPy's functions run on the device, or say that they cannot."""

import inspect

import numpy as np
import pytest
from arrays.support import assert_same, numbered

import treadle as tr


@pytest.mark.every_device
def test_results_stay_on_the_device():
    host, x = numbered(3, np.float32)
    assert_same([np.sqrt(x), host + x, np.float32(2) * x, 2 * x], [np.sqrt(host), *[2 * host] * 3])
    assert np.add(x, host, out=x) is x
    assert_same(np.sum(x), np.float32(12))
    np.testing.assert_allclose(np.linalg.norm(x), np.sqrt(56), 1e-6)


def test_an_output_on_the_host_gets_the_result():
    host, x = numbered(3, np.float32)
    same = host
    host += x
    host[::2] *= x[:2]
    assert host is same
    assert host.tolist() == [2, 4, 12]
    assert np.negative(x, out=host, where=x > 1) is host
    assert host.tolist() == [2, -2, -3]
    with pytest.raises(TypeError, match="does not cast"):
        np.add(x, x, out=np.zeros(3, int))


def test_like_chooses_the_device():
    x = tr.empty(1, np.int32, device="sim")
    assert np.zeros(2, np.int32, like=x).device == np.asarray([1], like=x).device == x.device


@pytest.mark.parametrize(
    "call", [np.unwrap, np.spacing, np.linalg.eig, np.emath.sqrt, np.strings.str_len, lambda x: np.add.reduceat(x, [0])]
)
def test_what_we_lack_is_refused(call):
    with pytest.raises(TypeError, match=r"np\.asarray\(a\)"):
        call(tr.zeros(2))


def test_other_array_types_get_their_turn():
    class Other:
        def __array_ufunc__(self, *args, **kwargs):
            return "theirs"

        __array_function__ = __array_ufunc__

    assert np.add(tr.zeros(2), Other()) == np.concatenate([tr.zeros(2), Other()]) == "theirs"


def test_numpys_assertions_take_our_arrays():
    host, x = numbered(3, np.float32)
    for check in (np.testing.assert_allclose, np.testing.assert_array_equal, np.testing.assert_array_almost_equal):
        for other in (x, host, [1, 2, 3]):
            check(x, other)
            check(other, x)
        with pytest.raises(AssertionError, match="Mismatched"):
            check(x, 2 * host)
    np.testing.assert_allclose(x[0], 1)
    assert np.array([x[0], x[2]]).tolist() == [1, 3]


def positional_names(function):
    parameters = inspect.signature(function).parameters.values()
    return [None if p.kind == p.POSITIONAL_ONLY else p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]


@pytest.mark.parametrize(("ours", "numpys"), [(tr, np), (tr.linalg, np.linalg)])
def test_a_name_that_numpy_dispatches_has_numpys_parameters(ours, numpys):
    """Dispatch goes by name, so a function of ours that means something else needs another name."""
    for name in dir(ours):
        theirs = vars(numpys).get(name)
        if type(theirs) is not type(np.sum) or not inspect.isfunction(inspect.unwrap(theirs)):
            continue
        for our_name, their_name in zip(positional_names(getattr(ours, name)), positional_names(theirs), strict=False):
            assert our_name == their_name or None in (our_name, their_name) or name == "reshape", name


def test_a_mask_is_never_dropped():
    masked = np.ma.masked_array([1, 2], [True, False])
    for call in (tr.sum, tr.sort, tr.asarray([1, 2]).__add__):
        with pytest.raises(TypeError, match="mask"):
            call(masked)


def test_numpys_mark_for_no_argument():
    assert np.sum(tr.asarray([1, 2]), keepdims=np._NoValue).shape == ()


def test_host_operands_suit_a_device_without_float64():
    host = np.float32([1, 4, 2])
    x = tr.asarray(host, device="sim:minimal")
    np.subtract.at(x, [0, 0], 0.5)
    assert np.diff(host, prepend=x[0]).tolist() == [1, 3, -2]
