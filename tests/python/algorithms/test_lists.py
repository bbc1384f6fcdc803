import numpy as np
import pytest
from numpy.testing import assert_array_equal

import treadle as tr


def generator(body):
    return f"void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {{ {body} }}"


def remainders(i, append):
    for _ in range(i % 4):
        append("items", i % 4)


@pytest.mark.every_device
def test_both_forms_append_in_order():
    text = tr.ListBuilder({"items": np.int32}, "", generator("for (int k = 0; k < i % 4; ++k) APPEND_items(i % 4);"))
    for objects in (0, 1, 2000):
        counts = np.arange(objects) % 4
        for built in (text.over(objects)(), tr.build_lists(objects, [("items", np.int32)], remainders)):
            items = built["items"]
            assert int(items.count) == counts.sum()
            assert_array_equal(items.lists, counts.repeat(counts))
            assert_array_equal(items.starts, np.r_[0, counts.cumsum()])
            assert items.nonempty_indices is None


def test_c_text_reads_views_and_host_arrays():
    builder = tr.ListBuilder([("items", np.int32)], "const int *x", generator("APPEND_items(x[i]);"))
    assert_array_equal(builder(np.zeros(10000, np.int32))["items"].lists, np.zeros(10000))
    ones = tr.asarray(np.r_[[7] * 10, [1] * 10000].astype(np.int32))
    assert_array_equal(builder(ones[10:])["items"].lists, np.ones(10000))
    with pytest.raises(TypeError, match="'x' is not const"):
        tr.ListBuilder([("items", np.int32)], "int *x", generator("x[i] = 1;"))(np.zeros(3, np.int32))


def test_empty_lists_are_eliminated():
    def generate(i, append):
        if i % 5 != 0:
            return
        for j in range(i // 5):
            append("A", j)
            append("B", j + 1)
            append("C", j)

    lists = [tr.ListDefinition(name, np.int32, eliminate_empty=name != "C") for name in "ABC"]
    a, b, c = tr.build_lists(1000, lists, generate, index_type=np.int32).values()
    assert [int(each.count) for each in (a, b, c)] == [19900] * 3
    assert (a.starts.dtype, int(a.num_nonempty_lists)) == (np.int32, 199)
    assert_array_equal(a.starts, np.arange(200).cumsum())
    assert_array_equal(a.nonempty_indices, np.arange(5, 1000, 5))
    assert_array_equal(a.compressed_indices[:12], [0] * 6 + [1] * 5 + [2])
    assert_array_equal(a.lists[:6], [0, 0, 1, 0, 1, 2])
    assert_array_equal(b.lists[:6], [1, 1, 2, 1, 2, 3])
    assert_array_equal(c.starts[:10], [0] * 6 + [1] * 4)


def test_c_text_eliminates_empty_lists():
    body = "if (i == 1) { APPEND_items(7); APPEND_items(8); } if (i == 3) APPEND_items(9);"
    builder = tr.ListBuilder([tr.ListDefinition("items", np.int32, eliminate_empty=True)], [], generator(body))
    items = builder.over(5, index_type=np.int32)()["items"]
    assert_array_equal(items.lists, [7, 8, 9])
    assert_array_equal(items.starts, [0, 2, 3])
    assert_array_equal(items.nonempty_indices, [1, 3])
    assert_array_equal(items.compressed_indices, [0, 0, 1, 1, 2, 2])


def test_shared_counts_omitted_lists_and_captures():
    x, radius = tr.asarray(np.float32([0, 0.5, 0.875, 3])), 0.6

    def neighbours(i, append):
        for j in range(x.size):
            if j != i and abs(x[j] - x[i]) < radius:
                append("near", j)
                append("pair", (i, x[j] - x[i]))
                append("unwanted", 1)

    pair = np.dtype([("owner", np.int32), ("gap", np.float32)])
    lists = [("near", np.int32), tr.ListDefinition("pair", pair, shares_counts_with="near"), ("unwanted", np.int8)]
    found = tr.build_lists(4, lists, neighbours, omit=["unwanted"])
    assert list(found) == ["near", "pair"]
    assert_array_equal(found["near"].lists, [1, 0, 2, 1])
    assert_array_equal(found["pair"].starts, [0, 1, 3, 4, 4])
    assert np.asarray(found["pair"].lists).tolist() == [(0, 0.5), (1, -0.5), (1, 0.375), (2, -0.375)]

    before, radius = tr.statistics(), 0.4
    assert_array_equal(tr.build_lists(4, lists, neighbours, omit=["unwanted"])["near"].lists, [2, 1])
    assert (tr.statistics().compiles, tr.statistics().disk_hits) == (before.compiles, before.disk_hits)


def test_a_warm_call_walks_no_function_and_is_never_stale(monkeypatch):
    def generate(i, append):
        append("a", x[i])
        for _ in range(repeats):
            append("b", i)

    def build(*lists, **options):
        return {name: one.lists.tolist() for name, one in tr.build_lists(2, lists, generate, **options).items()}

    a, b, x, repeats = ("a", np.int64), ("b", np.int64), tr.asarray([5, 6]), 1
    assert build(a, b) == build(b, a) == {"a": [5, 6], "b": [0, 1]}
    assert build(("a", np.int8), b, omit=["b"]) == {"a": [5, 6]}

    monkeypatch.delattr("treadle._lang.Tracing.rehearse")
    x, repeats = tr.asarray([7, 300]), 2
    assert build(a, b) == {"a": [7, 300], "b": [0, 0, 1, 1]}
    assert build(a, b, omit=["a"]) == {"b": [0, 0, 1, 1]}


def test_a_capacity_drops_items_but_counts_them():
    items = tr.build_lists(4, {"items": np.int32}, remainders, capacities={"items": 4})["items"]
    assert int(items.count) == 6
    assert_array_equal(items.starts, [0, 0, 1, 3, 4])
    assert_array_equal(items.lists, [1, 2, 2, 3])


@pytest.mark.parametrize(
    ("generate", "options", "error", "message"),
    [
        (lambda i, append: append("other", i), {}, ValueError, "other"),
        (lambda i, append: append(i), {}, TypeError, "name"),
        (lambda i, append: append("items", 0.5), {}, TypeError, "int32"),
        (lambda i: None, {}, TypeError, None),
        (None, {}, TypeError, None),
        (remainders, {"omit": "items"}, TypeError, "a list"),
        (remainders, {"capacities": {"items": -1}}, ValueError, "capacity"),
        (remainders, {"index_type": np.int8}, TypeError, "int32 or int64"),
    ],
)
def test_bad_input_is_refused(generate, options, error, message):
    with pytest.raises(error, match=message):
        tr.build_lists(3, {"items": np.int32}, generate, **options)
