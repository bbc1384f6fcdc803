"""Every kind of input, and where the results go."""

import numpy as np
import pytest
from numerics.oracle import assert_same

import treadle as tr

HOST = np.float32([3, 0, 1, 2, 1])
CALLS = {
    "sum": lambda xp, a: xp.sum(a, 0, np.float64),
    "max": lambda xp, a: xp.max(a, initial=7, where=HOST > 0),
    "ptp": lambda xp, a: xp.ptp(a),
    "var": lambda xp, a: xp.var(a),
    "nansum": lambda xp, a: xp.nansum(a),
    "average": lambda xp, a: xp.average(a, weights=HOST),
    "norm": lambda xp, a: xp.linalg.norm(a, 1),
    "cumsum": lambda xp, a: xp.cumsum(a, dtype=np.int32),
    "take": lambda xp, a: xp.take(a, [4, 0]),
    "extract": lambda xp, a: xp.extract(HOST > 1, a),
    "searchsorted": lambda xp, a: xp.searchsorted(np.float32([1, 2]), a),
    "histogram": lambda xp, a: xp.histogram(a, 3, weights=HOST),
    "dot": lambda xp, a: xp.dot(HOST, a),
    "outer": lambda xp, a: xp.outer(HOST, a),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_sources(call):
    halves = tr.Source(tr.Snippet("const float *x", "x[i] / 2", result=np.float32), [tr.asarray(2 * HOST)])
    assert_same(call(tr, halves), call(np, HOST), scale=1)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_numpy_dispatches_and_host_operands_join_the_device(call):
    a = tr.asarray(HOST)
    with tr.use("cpu" if a.device.id.startswith("sim") else "sim"):
        result = call(np, a)
    assert (result[0] if isinstance(result, tuple) else result).device == a.device
    assert_same(result, call(np, HOST), scale=1)


def test_a_source_is_not_stored_for_a_plain_reduction():
    squares = tr.Source((10, 10), tr.Snippet("", "i * i", result=np.int64), [])
    before = tr.statistics().launches
    total = tr.sum(squares, 1)
    assert tr.statistics().launches - before == 1
    assert_same(total, (np.arange(100) ** 2).reshape(10, 10).sum(1))


def test_results_do_not_follow_later_writes():
    a = tr.asarray(HOST)
    results = tr.outer(a, a), tr.var(a), tr.nanmax(a)
    a[...] = 0
    assert_same(results, (np.outer(HOST, HOST), np.var(HOST), np.float32(3)), scale=1)


def test_tuples_are_arrays():
    assert_same(tr.sum(((1, 2), (3, 4)), 0), np.array([4, 6]))


@pytest.mark.parametrize("function", [tr.sum, tr.var, tr.cumsum, tr.sort, tr.unique, tr.median, tr.nonzero])
@pytest.mark.parametrize("value", [None, "text", {}, np.zeros(2, [("x", "f4")])], ids=["None", "str", "dict", "struct"])
def test_what_is_not_a_number_is_refused(function, value):
    with pytest.raises(TypeError):
        function(value)
