import numpy as np
import pytest
from conftest import IS_THOROUGH
from numpy.testing import assert_array_equal

import treadle as tr

SIZES = [0, 1, 257, 4101] + [10, 255, 256, 1029, 786437] * IS_THOROUGH
random = np.random.default_rng(4)


def test_keys_come_from_a_function_and_count_by_their_low_bits():
    for size in SIZES:
        host = random.integers(0, 1 << 20, size, np.int32)
        x = tr.asarray(host)
        assert_array_equal(
            tr.sort_by_key(lambda i, x=x: x[i], x, key_bits=16), host[np.argsort(host % 65536, kind="stable")]
        )


def test_sorts_are_stable_in_both_directions():
    keys, values = tr.asarray(np.int32([1, 2, 1, 2])), tr.asarray(np.int32([10, 11, 12, 13]))
    assert_array_equal(tr.sort_by_key(keys, (keys, values), descending=True), [[2, 2, 1, 1], [11, 13, 10, 12]])
    tr.sort_by_key(keys, [keys, values], out=[keys, values])
    assert_array_equal([keys, values], [[1, 1, 2, 2], [10, 12, 11, 13]])


def test_few_key_bits():
    x = np.int32([2, 1, 0, 3])
    assert_array_equal(tr.sort_by_key(x, x, key_bits=1), [2, 0, 1, 3])
    assert_array_equal(tr.sort_by_key(x, x, key_bits=0), x)


def test_sort_along_an_axis_with_positions():
    host = random.random((2, 16, 3), np.float32)
    values, order = tr.sort_by_key(host, (host, tr.positions(host.shape, 1)), axis=1)
    assert_array_equal(values, np.sort(host, 1))
    assert_array_equal(order, np.argsort(host, 1))


def test_segmented_sorts():
    host, offsets = random.integers(0, 50, 300, np.int32), [2, 9, 9, 290]
    segment = np.searchsorted(offsets, np.arange(300), "right")
    order = np.lexsort((np.where((segment == 0) | (segment == 4), 0, -host), segment))
    assert_array_equal(tr.segmented_sort(host, offsets, descending=True), host[order])
    assert_array_equal(tr.segmented_argsort(host, offsets, descending=True), order)
    assert_array_equal(tr.segmented_sort_by_key(host, tr.positions(300), offsets, descending=True), order)


@pytest.mark.every_device
def test_merge_sort_orders_tuples():
    rows, columns = random.integers(0, 30, (2, 1500), np.int32)
    result = tr.merge_sort((rows, columns), lambda a, b: a[0] < b[0] or (a[0] == b[0] and a[1] > b[1]))
    order = np.lexsort((-columns, rows))
    assert_array_equal(result, [rows[order], columns[order]])


def test_a_comparison_may_be_a_snippet():
    lighter = tr.Snippet("const float *weights", "weights[a] < weights[b]", result=bool)
    indices = tr.asarray(np.int32([0, 1, 2]))
    tr.merge_sort(indices, tr.Comparison(lighter, [np.float32([0.5, 2, -1])]), out=indices)
    assert_array_equal(indices, [2, 0, 1])


def test_group_by_key():
    groups = tr.group_by_key(np.int32([2, 0, 2, 0]), [10, 11, 12, 13], 4, index_type=np.int32)
    assert groups.starts.dtype == np.int32
    assert_array_equal(groups.starts, [0, 2, 2, 4, 4])
    assert_array_equal(groups.lists, [11, 13, 10, 12])

    keys, values = random.integers(0, 2000, 10**5, np.int32), random.integers(0, 1 << 40, 10**5)
    groups = tr.group_by_key(keys, values, 2000, index_type=np.int32)
    assert_array_equal(groups.starts, np.r_[0, np.bincount(keys, minlength=2000).cumsum()])
    assert_array_equal(groups.lists, values[np.argsort(keys, kind="stable")])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tr.sort_by_key([1], [1], key_bits=65), ValueError, "key_bits"),
        (lambda: tr.sort_by_key([1, 2], [1, 2, 3]), ValueError, "do not match"),
        (lambda: tr.sort_by_key(([1], [2]), [1]), TypeError, "merge_sort"),
        (lambda: tr.sort_by_key([1], [1], axis=None), TypeError, None),
        (lambda: tr.segmented_sort([1], [0.5]), TypeError, "offsets"),
        (lambda: tr.merge_sort([1], None), TypeError, "a function"),
        (lambda: tr.group_by_key([1], [1], -1), ValueError, "key_count"),
    ],
)
def test_bad_input_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
