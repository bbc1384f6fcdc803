"""Elementwise, Reduction and Scan of Python functions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import treadle as tr


@tr.Elementwise
def axpy(i, a, x, y, b=0):
    """Adds a multiple of x to y."""
    y[i] += a * x[i] + b


@pytest.mark.every_device
def test_an_elementwise_function_takes_the_index_first():
    x, y = tr.asarray(np.float32([1, 2, 3, 4])), tr.zeros(4, np.float32)
    axpy(2, x, y)
    assert_array_equal(y, [2, 4, 6, 8])
    before = tr.statistics()
    axpy(y=y, x=x, a=10, b=1)
    axpy.over(slice(-1, None, -2))(-1, x, y)
    axpy.over(1)(-1, x, y)
    assert_array_equal(y, [12, 23, 37, 45])
    assert tr.statistics().launches == before.launches + 3
    assert (axpy.__name__, axpy.__doc__) == ("axpy", "Adds a multiple of x to y.")


def test_host_arrays_are_read_but_never_written():
    y = tr.zeros(2, np.float32)
    axpy(2, np.float32([1, 2]), y)
    assert_array_equal(y, [2, 4])
    with pytest.raises(TypeError, match="the write would be lost"):
        axpy(2, y, np.zeros(2, np.float32))


def test_host_arrays_join_the_device_of_the_others():
    @tr.Elementwise
    def assign(i, y, x):
        y[i] = x[i]

    host, y = np.int32([1, 2]), tr.zeros(2, np.int32, device="sim")
    with tr.use("cpu"):
        assign(y, host)
        with pytest.raises((TypeError, ValueError), match=r"read-only|cannot be written"):
            assign(host, y)
    assert_array_equal(y, host)


def test_bad_calls_are_refused():
    y = tr.zeros(2, np.float32)
    with pytest.raises(TypeError, match=r"takes \(a, x, y, b\)"):
        axpy(2, y)
    with pytest.raises(TypeError, match=r"takes \(a, x, y, b\)"):
        axpy(2, y, y, c=1)
    with pytest.raises(TypeError, match=r"takes \(a, x, y, b\)"):
        axpy(2, y, y, 1, 1)
    with pytest.raises(ValueError, match="no array"):
        axpy(1, 2, 3)
    with pytest.raises(ValueError, match="flatten it"):
        axpy(1, np.zeros((2, 2)), y)
    with pytest.raises(TypeError, match="the index"):
        tr.Elementwise(lambda: 0)
    with pytest.raises(TypeError, match="C text"):
        tr.Elementwise(lambda i: 0, preamble="#define X")
    with pytest.raises(TypeError, match="'item'"):
        tr.Reduction(map=lambda i, item: item)
    with pytest.raises(TypeError, match="parameters"):
        tr.Reduction(map="in[i]")


@pytest.mark.skipif(not tr.Device.current().capabilities.has_float64, reason="the default type is float64")
def test_the_defaults_sum_the_input():
    host = np.arange(1000, dtype=np.int32)
    total = tr.Reduction()(host)
    assert (total.dtype, float(total)) == (np.float64, 499500)

    def store(i, item, out):
        out[i] = item

    out = tr.empty(1000)
    tr.Scan(output=store)(input=host, out=out)
    assert_array_equal(out, host.cumsum())


@pytest.mark.every_device
def test_a_reduction_supplies_the_index_and_length():
    x = np.arange(400, dtype=np.float32)
    mean_product = tr.Reduction(np.float32, map=lambda z, x, i, N, y: z * x[i] * y[i] / N)
    assert_allclose(mean_product(0.1, x, x), 2125340 / 400, rtol=1e-6)
    assert_allclose(mean_product.over(slice(10, None, 3))(2.0, y=x, x=x), 2 * np.mean(x[10::3] ** 2), rtol=1e-6)


@pytest.mark.every_device
def test_indices_are_checked_against_the_arrays():
    x = tr.arange(5, dtype=np.int32)
    total = tr.Reduction(np.int32)
    assert int(total.over(range(4, 0, -2))(x)) == 6
    for indices in (range(1, 6), range(-1, 3), range(6, 0, -2)):
        with pytest.raises(IndexError, match="5 elements"):
            total.over(indices)(x)

    def store(item, i, out):
        out[i] = item

    with pytest.raises(IndexError, match="3 elements"):
        tr.Scan(np.int32, output=store)(x, x[:3])


@pytest.mark.parametrize("parameters", [None, "const int *in"])
def test_a_reduction_guesses_no_neutral_value(parameters):
    with pytest.raises(TypeError, match="neutral="):
        tr.Reduction(np.int32, parameters, combine="a * b")


def test_operators_may_be_text_or_functions():
    x = np.int32([-5, -2, -9])
    assert int(tr.Reduction(np.int32, combine=max)(x)) == -2
    assert int(tr.Reduction(np.int32, combine="min(a, b)", neutral="INT_MAX")(x)) == -9
    assert int(tr.Reduction(np.int32, combine=lambda a, b: a * b, neutral=1)(x)) == -90
    assert int(tr.Reduction(np.int64, map=lambda i: i).over(2000)()) == 1999000
    assert int(tr.Reduction(np.int64, map=lambda: 2).over(range(5, 10))()) == 10


@pytest.mark.every_device
def test_a_scan_merges_parameters_by_name():
    def is_kept(i, flags):
        return flags[i] == 0

    def store(last_item, out, i, N, flags, item, total):
        if flags[i] == 0:
            out[item - 1] = i
        if i == N - 1:
            total[0] = last_item

    out, total = tr.zeros(3, np.int32), tr.zeros(1, np.int32)
    tr.Scan(np.int32, input=is_kept, output=store)(total=total, out=out, flags=np.int8([0, 1, 0, 1, 0]))
    assert_array_equal(out, [0, 2, 4])
    assert_array_equal(total, [3])


def test_a_scan_without_segment_starts_is_one_segment():
    def store(i, x, *, item=0):
        x[i] = item

    host = np.random.default_rng(5).random(20, np.float32)
    x = tr.asarray(np.r_[np.float32(9), host])[1:]
    tr.Scan(np.float32, input=lambda i, x: x[i], segment_start=lambda i, flags: flags[i], output=store)(x, [0] * 20)
    assert_allclose(x, host.cumsum(), rtol=1e-6)


def test_segments_restart_by_themselves():
    def store(i, prev_item, x):
        x[i] = prev_item

    before = tr.Scan(np.int32, input=lambda i, x: x[i], segment_start=lambda i, flags: flags[i], output=store)
    x = tr.asarray(np.int32([1, 2, 3, 4, 5]))
    before.over(4)(x=x, flags=np.int64([0, 0, 1, 0]))
    assert_array_equal(x, [0, 1, 0, 3, 5])
