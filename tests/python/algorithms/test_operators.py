"""Reductions and scans by any operator."""

import operator

import numpy as np
import pytest
from conftest import IS_THOROUGH
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

import treadle as tr

SIZES = [0, 1, 10, 255, 256, 257, 1029, 4101] + [786437, 2**20 + 1] * IS_THOROUGH
random = np.random.default_rng(2)


def last_valid(a, b):
    return b if b >= 0 else a


@pytest.mark.parametrize(
    ("spellings", "reference", "neutral"),
    [
        ((operator.add, np.add, tr.add), np.add, 0),
        ((operator.mul, np.multiply, tr.multiply), np.multiply, 1),
        ((min, np.minimum, tr.minimum), np.minimum, 2**32 - 1),
        ((max, np.maximum, tr.maximum), np.maximum, 0),
        ((operator.and_, np.bitwise_and, tr.bitwise_and), np.bitwise_and, 2**32 - 1),
        ((operator.or_, np.bitwise_or, tr.bitwise_or), np.bitwise_or, 0),
        ((operator.xor, np.bitwise_xor, tr.bitwise_xor), np.bitwise_xor, 0),
    ],
)
def test_built_in_operators_have_neutral_values(spellings, reference, neutral):
    x = np.uint32([7, 13, 5, 29])
    for op in spellings:
        assert int(tr.reduce(x, op)) == reference.reduce(x)
        assert int(tr.reduce(x[:0], op)) == neutral


def test_a_built_in_operator_takes_another_neutral_value():
    assert_array_equal(tr.exclusive_scan(tr.asarray([3, 1, 5, 2]), max, -7), [-7, 3, 3, 5])
    flags = tr.asarray([True, False, True])
    assert_array_equal(tr.exclusive_scan(flags, operator.add, 0, out=tr.empty(3, np.int64)), [0, 1, 1])


@pytest.mark.parametrize("op", [(operator.add, 10), (np.multiply, np.int64(2)), (tr.Operator(operator.xor, 1),)])
def test_a_neutral_value_is_no_initial_value(op):
    x = tr.arange(3)
    for reduce, operands in [(tr.reduce, [x]), (tr.segmented_reduce, [x, [0, 3]]), (tr.reduce_by_key, [x, x])]:
        with pytest.raises(ValueError, match="no initial value"):
            reduce(*operands, *op)


@pytest.mark.every_device
def test_operands_are_never_swapped():
    for size in SIZES:
        x = np.where(random.random(size) < 0.5, np.arange(size), -1).astype(np.int32)
        assert int(tr.reduce(x, last_valid, -1)) == x.max(initial=-1)
        assert_array_equal(tr.scan(x, last_valid), np.maximum.accumulate(x))


def test_a_subset_is_reduced_through_its_indices():
    host = random.random(200000, np.float32)
    subset = np.flatnonzero((np.arange(200000) % 5 != 0) | (np.arange(200000) == 0))
    assert float(tr.reduce(tr.gather(host, subset), min)) == host[subset].min()


def test_reduce_along_axes_and_into_outputs():
    host = random.integers(0, 100, (3, 4, 5))
    x = tr.asarray(host)
    assert_array_equal(tr.reduce(x, max, axis=1, keepdims=True), host.max(1, keepdims=True))
    out = tr.zeros(5, np.int64)
    tr.reduce(np.arange(25).reshape(5, 5)[1:4, 1:4], axis=0, out=out[1:4])
    assert_array_equal(out, [0, 33, 36, 39, 0])


@pytest.mark.every_device
def test_tuples_reduce_together_in_the_launches_of_one_sum():
    def least_and_total(a, b):
        least, where = (b[0], b[1]) if b[0] < a[0] else (a[0], a[1])
        return least, where, a[2] + b[2]

    host = random.permutation(5000).astype(np.float32)
    x = tr.asarray(host)
    launches = tr.statistics().launches
    tr.reduce(x)
    for_a_sum = tr.statistics().launches - launches
    results = tr.reduce((x + 1, lambda i: i, x.astype(np.int32)), least_and_total, (np.inf, -1, 0))
    assert tr.statistics().launches <= launches + 2 * for_a_sum
    assert [part.dtype for part in results] == [np.float32, np.int64, np.int32]
    assert [int(part) for part in results] == [1, host.argmin(), 4999 * 2500]


def test_structs_reduce_by_functions():
    bounds = np.dtype([("cur_min", np.int32), ("cur_max", np.int32), ("pad", np.int32)])
    host = random.integers(0, 10**6, 20000, np.int32)
    merge = tr.Operator(
        lambda a, b: (min(a.cur_min, b.cur_min), max(a.cur_max, b.cur_max), 0), (1 << 30, -1, 0), commutative=True
    )
    result = tr.reduce(tr.map(lambda a: (a, a, 0), host).astype(bounds), merge)
    assert (int(result["cur_min"]), int(result["cur_max"])) == (host.min(), host.max())


def test_an_operator_follows_its_captures_without_compiling():
    modulus = 7
    modular, x = tr.Operator(lambda a, b: (a + b) % modulus, 0), tr.asarray(np.arange(100))
    assert int(tr.reduce(x, modular)) == 4950 % 7
    before, modulus = tr.statistics(), 13
    assert int(tr.reduce(x, modular)) == 4950 % 13
    assert (tr.statistics().compiles, tr.statistics().disk_hits) == (before.compiles, before.disk_hits)
    text = tr.Snippet("long modulus", "(a + b) % modulus", result=np.int64)
    assert int(tr.reduce(x, tr.Operator(text, 0, arguments=[17]))) == 4950 % 17


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_scans_work_in_place(dtype):
    for size in SIZES:
        host = random.integers(0, 10, size, dtype)
        inclusive, exclusive = tr.asarray(host), tr.asarray(host)
        assert tr.inclusive_scan(inclusive) is inclusive
        assert tr.exclusive_scan(exclusive) is exclusive
        assert_array_equal(inclusive, host.cumsum())
        assert_array_equal(exclusive, host.cumsum() - host)


def test_scans_of_views_sources_and_large_values():
    x = tr.asarray(np.arange(6))
    tr.inclusive_scan(x[2:])
    assert_array_equal(x, [0, 1, 2, 5, 9, 14])
    assert_array_equal(tr.exclusive_scan(tr.asarray([2**40, 1, 0]), lambda a, b: a + b, 0), [0, 2**40, 2**40 + 1])
    assert_array_equal(tr.inclusive_scan(tr.Source(4101, lambda i: i), lambda a, b: b, 0), np.arange(4101))
    host = np.arange(6).reshape(2, 3)
    assert_array_equal(tr.scan(host, axis=0), host.cumsum(0))
    assert_array_equal(tr.scan(host, sequential=True), host.cumsum().reshape(2, 3))


@settings(max_examples=40)
@given(arrays(np.int32, st.tuples(st.just(2), st.integers(2, 600)), elements=st.integers(-3, 9)))
def test_segments_agree_with_numpy(rows):
    x, flags = rows[0], rows[1] < 0
    starts = np.flatnonzero(flags)
    segments = np.split(x, starts)
    inclusive = np.concatenate([segment.cumsum() for segment in segments])
    assert_array_equal(tr.scan(x, segment_starts=flags), inclusive)
    assert_array_equal(tr.exclusive_scan(tr.asarray(x), segment_starts=flags), inclusive - x)
    assert_array_equal(tr.segmented_reduce(x, np.r_[0, starts, x.size]), [segment.sum() for segment in segments])
    keys, totals = tr.reduce_by_key(flags.cumsum(), x).trimmed()
    assert_array_equal(keys, np.unique(flags.cumsum()))
    assert_array_equal(totals, [segment.sum() for segment in segments if segment.size])


@pytest.mark.every_device
def test_a_scan_partitions_by_its_total():
    tags, order, total = tr.asarray(np.int32([0, 1, 0, 2, 0])), tr.empty(5, np.int64), tr.empty(1, np.int32)

    def place(i, item, prev_item, last_item):
        order[prev_item if tags[i] == 0 else last_item + i - prev_item] = i
        if i == 0:
            total[0] = last_item

    tr.scan((tags == 0).astype(np.int32), out=place)
    assert_array_equal(order, [0, 2, 4, 1, 3])
    assert_array_equal(total, [3])


def test_a_scan_expands_counts():
    counts, owners = tr.asarray([3, 0, 1]), tr.empty(4, np.int64)

    def repeat(i, prev_item):
        for k in range(counts[i]):
            owners[prev_item + k] = i

    tr.exclusive_scan(counts, out=repeat)
    assert_array_equal(owners, [0, 0, 0, 2])


def test_segments_take_functions_and_tuples():
    x = tr.asarray([1, 2, 3, 4, 5])

    def sum_and_count(a, b):
        return a[0] + b[0], a[1] + b[1]

    sums, counts = tr.segmented_reduce((x, 1), (0, 2, 2, 5), sum_and_count, (0, 0))
    assert_array_equal([sums, counts], [[3, 0, 12], [2, 0, 3]])
    runs = tr.reduce_by_key(lambda i: i // 2, (x, 1), sum_and_count, (0, 0))
    keys, (sums, counts) = runs.trimmed()
    assert_array_equal([keys, sums, counts], [[0, 1, 2], [3, 7, 5], [2, 2, 1]])
    assert_array_equal(tr.scan(x, segment_starts=lambda i: i == 2), [1, 3, 3, 7, 12])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tr.reduce([1], last_valid), TypeError, "no neutral value"),
        (lambda: tr.exclusive_scan(tr.asarray([1]), last_valid), TypeError, "no neutral value"),
        (lambda: tr.reduce([1], tr.Operator(last_valid, -1), 0), TypeError, "its own neutral value"),
        (lambda: tr.reduce([1], "a + b", 0), TypeError, "an operator is"),
        (lambda: tr.reduce([1], lambda a: a, 0), TypeError, "two values"),
        (lambda: tr.reduce([1], last_valid, 0.5), TypeError, "the neutral value is int64"),
        (lambda: tr.reduce([1], last_valid, [0, 0]), ValueError, "one element"),
        (lambda: tr.reduce(([1], np.int8([1])), lambda a, b: a, (0, 300)), OverflowError, "part 1 is int8"),
        (lambda: tr.reduce([1], axis=1), IndexError, "axis"),
        (lambda: tr.reduce(([1], [2]), min), TypeError, "cannot combine tuples"),
        (lambda: tr.reduce([True]), TypeError, "booleans cannot hold their sum"),
        (lambda: tr.inclusive_scan(np.arange(3)), TypeError, "writes to a copy would be lost"),
        (lambda: tr.reduce_by_key([1], [1], out=tr.zeros(1)), TypeError, "a pair"),
    ],
)
def test_bad_input_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
