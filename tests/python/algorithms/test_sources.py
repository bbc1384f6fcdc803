"""Sources, Sinks and the algorithms that only connect them."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treadle as tr


@pytest.mark.every_device
def test_a_source_takes_a_flat_index_or_one_for_each_axis():
    flat, digits = tr.Source((2, 3), lambda i: i), tr.Source((2, 3), lambda i, j: 10 * i + j)
    assert (flat.shape, flat.size, flat.dtype, flat.astype("float32").dtype) == ((2, 3), 6, np.int64, np.float32)
    first, second, third = tr.evaluate((flat, digits, tr.positions((2, 3), 0)))
    assert_array_equal(first, [[0, 1, 2], [3, 4, 5]])
    assert_array_equal(second, [[0, 1, 2], [10, 11, 12]])
    assert_array_equal(third, [[0, 0, 0], [1, 1, 1]])


def test_map_broadcasts_and_tuples_give_arrays():
    both = tr.map(lambda a, b, c: (a * c + b, (a, b)), tr.asarray([[1], [2]]), [3, 4], 10)
    digits, (tens, ones) = tr.evaluate(both)
    assert_array_equal(digits, [[13, 14], [23, 24]])
    assert_array_equal(tens, [[1, 1], [2, 2]])
    assert_array_equal(ones, [[3, 4], [3, 4]])
    assert_array_equal(tr.evaluate((1, 2, 3)), [1, 2, 3])


def test_tuples_and_structs_stand_for_each_other():
    particle = np.dtype([("tag", np.int16), ("mass", np.float32)])
    structs = tr.evaluate(tr.zip([1, 2], np.float32([0.5, 1.5])).astype(particle))
    assert np.asarray(structs).tolist() == [(1, 0.5), (2, 1.5)]
    tags, masses = tr.empty(2, np.int64), tr.empty(2, np.float32)

    def reversed_mass(i, mass):
        masses[1 - i] = mass

    tr.evaluate(structs, out=tr.unzip(tags, tr.Sink(reversed_mass)))
    assert_array_equal(tags, [1, 2])
    assert_array_equal(masses, [1.5, 0.5])
    assert tr.evaluate(tr.zeros(2, "i4,f4")).dtype.names == ("f0", "f1")


@pytest.mark.every_device
def test_a_chain_of_sources_and_sinks_is_one_launch():
    x, chosen, places = tr.asarray(np.float32([1, 2, 3, 4])), tr.asarray([3, -4]), tr.asarray([2, 0])
    squares, tags = tr.zeros(3, np.float32), tr.zeros(3, np.int64)
    values = tr.map(lambda a, k: (a * a, k + 1), tr.gather(x + 1, chosen), lambda i: i)
    launches = tr.statistics().launches
    tr.evaluate(values, out=tr.scatter((squares, tags), places))
    assert tr.statistics().launches == launches + 1
    assert_array_equal(squares, [4, 0, 25])
    assert_array_equal(tags, [2, 0, 1])


def test_gather_and_scatter_along_an_axis():
    host = np.arange(6).reshape(2, 3)
    out = tr.zeros((2, 4), np.int64)
    tr.evaluate(tr.gather(host, [2, 0], axis=1), out=tr.scatter(out, (1, 3), axis=1))
    assert_array_equal(out, [[0, 2, 0, 0], [0, 5, 0, 3]])


def test_a_function_takes_its_shape_from_the_output_and_sees_the_old_elements():
    x = tr.asarray(np.arange(5000))
    assert tr.evaluate(lambda i: x[4999 - i], out=x) is x
    assert_array_equal(x, np.arange(5000)[::-1])
    with pytest.raises(TypeError, match=r"Source\(shape, function\)"):
        tr.evaluate(lambda i: i)


@pytest.mark.every_device
def test_for_each_runs_over_a_range():
    x = tr.zeros(10, np.int32)

    def add(i, step):
        x[i] += step

    tr.for_each(range(9, 0, -3), functools.partial(add, step=5))
    tr.for_each(4, functools.partial(add, step=1))
    tr.for_each(0, functools.partial(add, step=1))
    assert_array_equal(x, [1, 1, 1, 6, 0, 0, 5, 0, 0, 5])


def test_captures_are_never_stale_and_compile_nothing_new():
    def built():
        counts = tr.statistics()
        return counts.compiles + counts.disk_hits

    x, offset, out = tr.asarray([1, 2]), 1, tr.zeros(2, np.int64)

    def store(i, value):
        out[i] = value * offset

    source, sink = tr.map(lambda a: a + offset, tr.Source(2, lambda i: x[i])), tr.Sink(store)
    tr.evaluate(source, out=sink)
    assert_array_equal(out, [2, 3])
    before = built()
    x, offset, out = tr.asarray([5, 7]), 10, tr.zeros(2, np.int64)
    tr.evaluate(source, out=sink)
    assert_array_equal(out, [150, 170])
    assert built() == before
    x = tr.asarray(np.float32([0.5, 1.5]))
    assert_array_equal(tr.evaluate(source), [10.5, 11.5])


def test_host_operands_join_the_device_of_the_others():
    other = tr.Device("sim" if tr.Device.current().id == "cpu" else "cpu")
    x = tr.asarray([4, 5, 6], device=other)
    result = tr.evaluate(tr.zip([7, 8], tr.gather(x, [2, 0]), x[:2]))
    assert [part.device for part in result] == [other] * 3
    assert_array_equal(result[1], [6, 4])


@pytest.mark.parametrize("count", [5, 17, 333])
def test_multi_take_put(count):
    host = np.arange(count * 8 + 8, dtype=np.float32)
    inputs, outputs = [tr.asarray(host + k) for k in range(count)], [tr.zeros(96, np.float32) for _ in range(count)]
    from_indices, to_indices = np.arange(7, -1, -1), np.r_[0:4, 32:36]
    tr.multi_take_put(outputs, to_indices, inputs, from_indices, [8 * k for k in range(count)])
    for k, output in enumerate(outputs):
        expected = np.zeros(96)
        expected[to_indices] = host[from_indices + 8 * k] + k
        assert_array_equal(output, expected)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tr.evaluate([1, 2], out=np.zeros(2)), TypeError, "writes to a copy would be lost"),
        (lambda: tr.evaluate(1, out=tr.scatter(np.zeros(2), [0])), TypeError, "must be a treadle.Array"),
        (lambda: tr.multi_take_put([np.zeros(2)], [0], [[1.0]], [0]), TypeError, "must be a treadle.Array"),
        (lambda: tr.evaluate(None), TypeError, "an input is"),
        (lambda: tr.evaluate([1], out=()), TypeError, "an output is"),
        (lambda: tr.evaluate(([1, 2], [1, 2, 3])), ValueError, "do not broadcast"),
        (lambda: tr.evaluate(([1], [1]), out=(tr.zeros(1),)), TypeError, "unzip has 1"),
        (lambda: tr.evaluate(tr.Source(-1, lambda i: i)), ValueError, "negative"),
        (lambda: tr.evaluate(tr.Source(None, lambda i: i)), TypeError, None),
        (lambda: tr.evaluate(tr.Source(2, lambda i: None)), TypeError, "must return a value"),
        (lambda: tr.evaluate(tr.map(lambda a, b: a, [1])), TypeError, "no value for 'b'"),
        (lambda: tr.Source(2, 3), TypeError, "a function or a Snippet"),
        (lambda: tr.Sink(print, [1]), TypeError, "only a Snippet takes arguments"),
        (lambda: tr.zip(), TypeError, "at least one"),
        (lambda: tr.positions(3, 1), IndexError, "axis"),
        (lambda: tr.positions(3).astype(None).dtype, TypeError, "does not convert"),
        (lambda: tr.for_each(2.5, print), TypeError, "must be an integer"),
    ],
)
def test_bad_input_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.every_device
def test_numbers_in_a_map_widen_nothing():
    x = np.float32([1, 2, 3])
    for scale in (0.1, 0.7):
        assert_array_equal(tr.evaluate(tr.map(lambda a, b: a * b, scale, x)), scale * x, strict=True)
    assert tr.map(lambda a, b: a * b, np.int8([1]), np.int64(2)).dtype == np.int64
    assert tr.map(lambda a, b: a * b, 2, 3).shape == ()


def test_an_empty_list_is_one_of_indices():
    x = tr.arange(3)
    assert tr.evaluate(tr.gather(x, [])).shape == (0,)
    tr.multi_take_put([x], [], [x], [])
    assert x.tolist() == [0, 1, 2]


def test_a_mask_is_never_lost():
    masked = np.ma.array([1, 2], mask=[False, True])
    for call in (tr.reduce, tr.Elementwise("const long *x", "")):
        with pytest.raises(TypeError, match="mask"):
            call(masked)


@pytest.mark.every_device
def test_a_matrix_product_goes_to_a_function():
    a, out = np.arange(12, dtype=np.float32).reshape(3, 4) - 6, tr.empty(9, np.float32)

    def rectify(i, value):
        out[i] = max(value, 0)

    assert tr.matmul(a, a.T, out=rectify) is rectify
    assert_array_equal(out, np.maximum(a @ a.T, 0).ravel())
