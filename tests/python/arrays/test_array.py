"""Array's properties and conversions, and its text."""

import copy
import operator

import hypothesis.extra.numpy as hnp
import hypothesis.strategies as st
import numpy as np
import pytest
from arrays.support import DTYPES, assert_same, elements, everyday, examples, fetch_together, numbered, outcome
from hypothesis import given

import treadle as tr


def test_properties():
    host, x = numbered((2, 3, 4))
    for name in ("shape", "ndim", "size", "itemsize", "nbytes", "strides", "dtype"):
        assert getattr(x, name) == getattr(host, name)
    assert_same(
        (x.T, x.mT, x.transpose(1, 0, 2), x.transpose((1, 0, 2))), (host.T, host.mT, *[host.swapaxes(0, 1)] * 2)
    )
    assert x.flags.writeable and x.flags.c_contiguous and x.T.flags.f_contiguous and not x.mT.flags.forc
    assert not tr.broadcast_to(x, x.shape).flags.writeable
    assert "F_CONTIGUOUS : False" in repr(x.flags)


def test_parts_of_complex_numbers():
    host, x = numbered(3, np.complex64)
    for a in (host, x):
        a.imag = [4, 5, 6]
        a.real += 1
    assert_same(
        (x, x.real, x.imag, x.conj(), x.view(np.float32)), (host, host.real, host.imag, host.conj(), host.view("f4"))
    )
    with pytest.raises(TypeError, match="no imaginary part"):
        x.real.imag = 1


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@examples(10)
@given(data=st.data())
def test_one_element_converts_as_a_python_number(dtype, data):
    host = np.array(data.draw(elements(dtype)), dtype)
    x = tr.asarray(host)
    for convert in (bool, int, float, complex, round, lambda a: f"{a:.3e}"):
        assert repr(outcome(convert, x)) == repr(outcome(convert, host.item()))
    assert outcome(operator.index, x) == outcome(operator.index, host)
    assert (str(x), f"{x}", repr(x.item()), repr(x.tolist())) == (str(host), str(host), *[repr(host.item())] * 2)


def test_several_elements_are_no_number():
    host, x = numbered((2, 3))
    for convert in (bool, int, float, complex, operator.index, hash, lambda a: a.item(), lambda a: f"{a:d}"):
        assert outcome(convert, x) is outcome(convert, host)
    assert outcome(bool, x[:0]) is ValueError
    assert [x.item(4), x.item(-1), x.item(1, 0), x.item((0, 2)), x.T.item(1)] == [5, 6, 4, 3, 4]
    assert outcome(x.item, 6) is IndexError


def test_it_is_a_container():
    host, x = numbered((2, 3))
    assert len(x) == 2
    assert_same(list(x), list(host))
    assert_same(list(reversed(x[0])), list(reversed(host[0])))
    assert 5 in x and 7 not in x and None not in x
    assert outcome(len, x[0, 0]) is outcome(iter, x[0, 0]) is TypeError


def test_copies_keep_their_values():
    host, x = numbered(3)
    copies = [x.copy(), copy.copy(x), copy.deepcopy([x])[0], x.flatten(), x.astype(x.dtype), +x]
    assert x.astype(x.dtype, copy=False) is x
    x.fill(7)
    assert_same([x, *copies], [np.full_like(host, 7)] + [host] * len(copies))
    assert outcome(x.fill, [1, 2, 3]) is ValueError


@pytest.mark.parametrize("to", everyday("?", "i2", "f4"), ids=str)
@examples(10)
@given(data=st.data())
def test_astype(to, data):
    hosts = {dtype: data.draw(hnp.arrays(dtype, 8, elements=elements(dtype))) for dtype in DTYPES}
    for dtype, ours in fetch_together({dtype: tr.asarray(host).astype(to) for dtype, host in hosts.items()}).items():
        expected = outcome(hosts[dtype].astype, to)
        if dtype.kind in "fc" and to.kind in "iu":
            low, high = np.iinfo(to).min, np.iinfo(to).max
            reals = hosts[dtype].real.tolist()
            expected = np.array([0 if x != x else int(min(max(x, low), high)) for x in reals], to)
        np.testing.assert_array_equal(ours, expected, strict=True)


def test_astype_keywords():
    x = numbered((2, 3))[1]
    assert x.astype(np.int32, "F").flags.f_contiguous
    assert x.T.astype(np.int32, "C", copy=False).flags.c_contiguous
    with pytest.raises(TypeError, match="by the rule 'safe'"):
        x.astype(np.float32, casting="safe")
    with pytest.raises(TypeError, match="devices have no float16"):
        x.astype(np.float16)


def test_another_layout_of_bytes_is_refused():
    x = tr.zeros(40, np.uint8)
    assert outcome(x.astype, ">i4") is outcome(x.view, ">i4") is outcome(x.view, "u1, i4") is TypeError
    assert x.view("float2").shape == (5,)


def test_methods_call_the_algorithms():
    host = np.array([3, 0, 2, 5], np.float32)
    x = tr.asarray(host)
    for name in ("sum", "max", "argmin", "mean", "any", "cumsum", "nonzero"):
        assert_same(getattr(x, name)(), getattr(host, name)(), name)
    for a in (host, x):
        a.put([1], 9)
        assert a.sort() is None
    assert_same(x.compress([True, False, True]), host.compress([True, False, True]))
    for name in vars(tr.Array):
        assert name.startswith("_") or getattr(tr.Array, name).__doc__, name


def test_mistakes_get_clear_errors():
    x = tr.zeros(2)
    with pytest.raises(TypeError, match="use asarray"):
        tr.Array([1, 2])
    with pytest.raises(AttributeError, match=r"np.asarray\(a\).base"):
        _ = x.base
    with pytest.raises(AttributeError, match=r"no attribute 'colour'$"):
        _ = x.colour
    with pytest.raises(AttributeError):
        x.shape = (1, 2)


def assert_same_text(x, host):
    assert str(x) == str(host)
    # Before version 2.2, NumPy leaves out the shape of a summary, and wraps that of an empty array otherwise.
    if 0 < host.size <= np.get_printoptions()["threshold"] or np.lib.NumpyVersion(np.__version__) >= "2.2.0":
        assert repr(x) == "A" + repr(host)[1:]


@examples(100)
@given(hnp.arrays(st.sampled_from(DTYPES), hnp.array_shapes(min_dims=0, min_side=0, max_side=7)), st.integers(20, 80))
def test_text_is_numpys(host, linewidth):
    with np.printoptions(linewidth=linewidth, precision=3):
        assert_same_text(tr.asarray(host), host)


@pytest.mark.parametrize("shape", [(1001,), (4, 300), (40, 7)])
@pytest.mark.parametrize("options", [{}, {"threshold": 5, "edgeitems": 2}, {"edgeitems": 1, "sign": "+"}], ids=str)
def test_summaries_are_numpys(shape, options):
    host = numbered(shape, np.float32)[0] / 7
    host.flat[host.size // 2] = 1e20
    with np.printoptions(**options):
        assert_same_text(tr.asarray(host), host)


def test_a_summary_computes_only_what_it_shows():
    huge = tr.broadcast_to(tr.ones(1, np.int32), 10**15) + 1
    assert str(huge) == "[2 2 2 ... 2 2 2]"
