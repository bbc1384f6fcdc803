import numpy as np
import pytest
from conftest import IS_THOROUGH
from hypothesis import strategies as st
from numerics.oracle import (
    NUMBERS,
    REALS,
    agree,
    assert_same,
    dense,
    on_device,
    on_host,
    one_axis,
    options,
    shapes,
    since,
    sweep,
    views,
)

import treadle as tr

# A sort takes seconds to compile.
KEYS = NUMBERS if IS_THOROUGH else REALS


@sweep(3, 70)
def test_sorts(data):
    a = data.draw(views(KEYS, special_complex=True))
    agree(data.draw(st.sampled_from(["sort", "argsort"])), a, data.draw(one_axis(a.ndim)), numpy={"stable": True})


@sweep(2, 15)
def test_lexsort(data):
    shape = data.draw(shapes(1, 2))
    keys = [data.draw(views(KEYS, shape)) for _ in range(3)]
    axis = data.draw(st.sampled_from([-1, 0]))
    assert_same(tr.lexsort([on_device(key) for key in keys], axis), np.lexsort([on_host(key) for key in keys], axis))


@since("2.1.0")
@sweep(3, 40)
def test_unique(data):
    a = data.draw(views(KEYS))
    flags = options(data, return_index=st.just(True), return_inverse=st.just(True), return_counts=st.just(True))
    agree("unique", a, **flags, equal_nan=data.draw(st.booleans()), scale=0)


@since("2.1.0")
@sweep(2, 15)
def test_unique_slices(data):
    a = data.draw(views(KEYS, shapes(2), [0, 1]))
    agree("unique", a, True, True, True, data.draw(st.sampled_from([0, -1])))


@since("2.1.0")
@pytest.mark.skipif(not IS_THOROUGH, reason="it compiles another sort")
def test_complex_nans_count_as_one():
    a = np.complex64([complex(np.nan, 1), 2, complex(1, np.nan), 2, complex(np.nan, np.nan)])
    agree("unique", a, True, True, True)


def test_the_array_api_forms_keep_nans_apart():
    a = np.float32([[3, np.nan, 1], [np.nan, 3, 3]])
    values, indices, inverse, counts = np.unique(a, True, True, True, equal_nan=False)
    found = tr.unique_all(a)
    assert_same((found.values, found.indices, found.counts), (values, indices, counts))
    assert_same(found.inverse_indices, inverse.reshape(2, 3))
    assert_same(tr.unique_values(a), values)
    assert_same(tr.unique_counts(a).counts, counts)
    assert_same(tr.unique_inverse(a).inverse_indices, inverse.reshape(2, 3))


@sweep(3, 40)
def test_isin(data):
    agree("isin", data.draw(views()), data.draw(views(KEYS, shapes(0, 2))), invert=data.draw(st.booleans()))


@pytest.mark.skipif(not IS_THOROUGH, reason="it compiles another sort")
def test_isin_does_not_round_large_integers():
    keys = np.array([2**62, 2**62 + 1, 2**64 - 1], np.uint64)
    assert_same(tr.isin(keys, [2**62 + 1, -1]), np.array([False, True, False]))


@pytest.mark.every_device
def test_descending_is_stable_with_nan_last():
    assert_same(tr.argsort(np.float32([1, 2, np.nan, 1, 2]), descending=True), np.array([1, 4, 0, 3, 2]))


def test_key_bits():
    keys = np.int16([2, 1, 0, 3])
    assert_same(tr.sort(keys, key_bits=1), np.int16([2, 0, 1, 3]))


def test_a_long_line():
    host = np.random.default_rng(0).integers(0, 5000, 70_001).astype(np.float32)
    agree("unique", dense(host), True, True, True)


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "lexsort", lambda a: tr.sort(a, order="x")),
        (ValueError, "kind", lambda a: tr.argsort(a, kind="bogo")),
        (ValueError, "not both", lambda a: tr.sort(a, kind="stable", stable=True)),
        (TypeError, "at least one", lambda a: tr.lexsort([])),
        (ValueError, "shapes", lambda a: tr.lexsort([a, a[1:]])),
        (ValueError, "kind", lambda a: tr.isin(a, a, kind="table")),
    ],
)
def test_refusals(error, words, call):
    with pytest.raises(error, match=words):
        call(tr.zeros(3))


@pytest.mark.parametrize(("kth", "axis"), [(2, -1), (-1, None), ([0, 3], 1)])
def test_partitions_put_the_chosen_positions_in_their_sorted_places(kth, axis):
    host = np.random.default_rng(0).permutation(15).reshape(3, 5).astype(np.float32)
    expected = np.take(np.partition(host, kth, axis), kth, -1)
    parted, order = np.partition(tr.asarray(host), kth, axis), tr.asarray(host).argpartition(kth, axis)
    np.testing.assert_array_equal(np.take(np.asarray(parted), kth, -1), expected)
    assert_same(parted, np.take_along_axis(host, np.asarray(order), axis))
    np.testing.assert_array_equal(np.sort(np.asarray(parted)), np.sort(host, axis))


@pytest.mark.parametrize("kth", [3, -4, 0.5, [[0]]])
def test_partitions_refuse_what_numpy_does(kth):
    agree("partition", dense(np.float32([3, 1, 2])), kth)
    agree("argpartition", dense(np.float32([3, 1, 2])), kth)
