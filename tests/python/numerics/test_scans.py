import numpy as np
import pytest
from hypothesis import strategies as st
from numerics.oracle import INTEGERS, agree, assert_same, dense, one_axis, options, shapes, since, sweep, views

import treadle as tr


def scanned(data):
    # Longer products could overflow in one grouping and not in another.
    a = data.draw(views(shape=shapes().filter(lambda shape: np.prod(shape) < 50)))
    dtypes = st.sampled_from([*INTEGERS, "?"] if a.dtype.kind in "biu" else [np.result_type(a.dtype, "f8")])
    return a, {"axis": data.draw(one_axis(a.ndim)), **options(data, dtype=dtypes)}


@sweep(6, 100)
def test_running_totals(data):
    a, chosen = scanned(data)
    agree(data.draw(st.sampled_from(["cumsum", "cumprod"])), a, **chosen, scale=0)


@since("2.1.0")
@sweep(4, 60)
def test_the_array_api_forms(data):
    a, chosen = scanned(data)
    name = data.draw(st.sampled_from(["cumulative_sum", "cumulative_prod"]))
    agree(name, a, **chosen, include_initial=not data.draw(st.booleans()), scale=0)


@sweep(3, 40)
def test_outputs(data):
    a = data.draw(views(INTEGERS, shapes(1)))
    axis = data.draw(st.sampled_from([None, 0, -1]))
    agree("cumsum", a, axis, out=data.draw(views([a.dtype, "i8"], (a.size,) if axis is None else a.shape)))


@pytest.mark.every_device
def test_across_tiles_and_in_place():
    host = np.random.default_rng(0).integers(-9, 9, 70_001)
    a = tr.asarray(host)
    tr.cumsum(a[2:], out=a[2:])
    assert_same(a, np.r_[host[:2], np.cumsum(host[2:])])


def test_a_negative_zero_stays():
    agree("cumsum", dense(np.float32([-0.0, -0.0, 0.0])))


def test_a_refused_call_leaves_out_alone():
    out = tr.asarray([7, 7, 7])
    with pytest.raises(ValueError, match="shape"):
        tr.cumulative_sum([1, 2, 3], out=out, include_initial=True)
    assert_same(out, np.array([7, 7, 7]))
