"""Selections, sorts and lists of lists."""

import numpy as np
import pytest
from compat_array.cl_checks import check

KEYS = np.random.default_rng(1).integers(0, 1000, 4101).astype(np.int32)


def check_selection(values, count, expected):
    check(count, np.uint32(expected.size))
    np.testing.assert_array_equal(values.get()[: expected.size], expected, strict=True)


@pytest.mark.every_device
def test_copy_if(both):
    values, count, event = both.algorithm.copy_if(both.put(KEYS), "ary[i] > least", [("least", np.int32(300))])
    event.wait()
    assert values.shape == KEYS.shape
    check_selection(values, count, KEYS[KEYS > 300])


@pytest.mark.parametrize("size", [0, 1, 4100])
def test_other_selections(ours, size):
    host, algorithm = KEYS[1 : size + 1], ours.algorithm
    keys, odd = ours.put(KEYS)[1 : size + 1], host % 2 == 1
    preamble = "bool is_odd(item_t x) { return x % 2; }"
    check_selection(*algorithm.remove_if(keys, "is_odd(ary[i])", preamble=preamble)[:2], host[~odd])
    selected, rejected, count, _ = algorithm.partition(keys, "flags[i]", [("flags", ours.put(odd, np.int8))])
    check_selection(selected, count, host[odd])
    np.testing.assert_array_equal(rejected.get()[: size - odd.sum()], host[~odd])
    check_selection(*algorithm.unique(keys, "a / 500 == b / 500")[:2], host[np.diff(host // 500, prepend=-1) != 0])
    with pytest.raises(TypeError, match="NumPy scalar"):
        algorithm.copy_if(keys, "ary[i] > least", [("least", 300)])


def test_radix_sort(both):
    sort = both.algorithm.RadixSort(both.context, "int *keys, int *tags, int mask", "keys[i] ^ mask", ["keys", "tags"])
    tags = np.arange(KEYS.size, dtype=np.int32)
    (keys, order), event = sort(both.put(KEYS), both.put(tags), 5, key_bits=8)
    event.wait()
    expected = np.argsort((KEYS ^ 5) % 256, kind="stable").astype(np.int32)
    check(order, expected)
    check(keys, KEYS[expected])


def test_radix_sort_by_signed_keys_of_another_array(ours):
    sort = ours.algorithm.RadixSort(ours.context, "int *keys, int *x", "-keys[i]", ["x"], key_dtype=np.int32)
    (result,), _ = sort(ours.put([1, -5, 3], np.int32), ours.put([10, 11, 12], np.int32))
    check(result, np.int32([12, 10, 11]))
    with pytest.raises(ValueError, match="sort_arg_names"):
        ours.algorithm.RadixSort(ours.context, "int *keys", "keys[i]", ["values"])


def test_key_value_sorter(ours):
    keys, values = ours.put([2, 0, 2, 0], np.int32), ours.put([10, 11, 12, 13], np.int32)
    starts, lists, event = ours.algorithm.KeyValueSorter(ours.context)(ours.queue, keys, values, 4, np.int32)
    event.wait()
    check(starts, np.int32([0, 2, 2, 4, 4]))
    check(lists, np.int32([11, 13, 10, 12]))


def test_bitonic_sort(ours):
    host = KEYS[:30].reshape(5, 6)
    keys, positions = ours.put(host), ours.put(np.indices(host.shape, np.int32)[0])
    result, event = ours.bitonic_sort.BitonicSort(ours.context)(keys, positions)
    event.wait()
    assert result is keys
    check(keys, np.sort(host, axis=0))
    check(positions, np.argsort(host, axis=0, kind="stable").astype(np.int32))


def test_lists(both):
    builder = both.algorithm.ListOfListsBuilder(
        both.context,
        [("items", np.int32), ("halves", np.float32), ("sparse", np.int32), ("unwanted", np.int32)],
        """//CL//
        void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {
          for (int k = 0; k < counts[i]; ++k) {
            APPEND_items(base + k);
            APPEND_halves(0.5f * i);
            APPEND_sparse(i);
          }
        }""",
        [both.tools.VectorArg(np.int32, "counts"), both.tools.ScalarArg(np.int32, "base")],
        count_sharing={"halves": "items"},
        eliminate_empty_output_lists=["sparse"],
    )
    counts = both.put([0, 2, 0, 1, 0], np.int32)
    lists, event = builder(both.queue, 5, counts.data, 7, omit_lists=["unwanted"])
    event.wait()
    assert {name: built.count for name, built in lists.items()} == {"items": 3, "halves": 3, "sparse": 3}
    check(lists["items"].lists, np.int32([7, 8, 7]))
    check(lists["halves"].lists, np.float32([0.5, 0.5, 1.5]))
    check(lists["halves"].starts, np.int32([0, 0, 2, 2, 3, 3]))
    assert lists["items"].nonempty_indices is None and lists["sparse"].num_nonempty_lists == 2
    check(lists["sparse"].starts, np.int32([0, 2, 3]))
    check(lists["sparse"].nonempty_indices, np.int32([1, 3]))
    check(lists["sparse"].compressed_indices, np.int32([0, 0, 1, 1, 2, 2]))
