"""Results of no axes, which act as NumPy's scalars."""

import copy
import math
from collections import Counter

import numpy as np
import pytest
from arrays.support import assert_same, numbered

import treadle as tr

HOST = np.float32([1, 4, 2, 3])
RESULTS = """
    a[1]; a[a.argmax()]; a[1, ...][()]; a[1, ...] + 1; -a[1, ...]; xp.sqrt(a[1, ...]); xp.maximum(a[0], 2)
    a.sum(); a.sum(0); a.max(initial=0); a.mean(); a.var(); a.argmax(); a @ a; a.dot(a); a.take(1); xp.vdot(a, a).real
    xp.linalg.norm(a[:1]); xp.linalg.norm(a.reshape(2, 2), 1); xp.add.reduce(a); xp.searchsorted(a[:2], 2); xp.nanmax(a)
    a.sum().astype(np.int32); a.sum().copy(); copy.copy(a.sum()); a.sum().squeeze(); a.sum().T
    a[1, ...]; xp.zeros((), np.float32); xp.array(a.sum()); xp.ones_like(a.sum()); a[:1].reshape(()); a[:1].squeeze()
    a[1].clip(0, 1); a[1, ...].copy(); xp.where(True, a[0], a[1])
"""


@pytest.mark.parametrize("text", [part.strip() for line in RESULTS.strip().splitlines() for part in line.split(";")])
def test_in_place_operators_replace_scalars_and_write_to_arrays(text):
    def run(xp):
        a = xp.array(HOST)
        first = second = eval(text, {"a": a, "xp": xp, "np": np, "copy": copy})
        second += 1
        return xp.isscalar(first), (a, first, second)

    (is_scalar, ours), (is_numpys_scalar, expected) = run(tr), run(np)
    assert is_scalar == is_numpys_scalar
    assert_same(ours, expected)


def test_general_reductions_give_scalars():
    a = tr.asarray(HOST)
    assert tr.isscalar(tr.reduce(a))
    assert tr.isscalar(tr.Reduction(np.float32)(a))
    assert tr.isscalar(tr.Reduction(np.float32, "const float *in")(a))


def test_a_replaced_scalar_may_change_type_and_shape():
    count = tr.asarray(HOST).argmax().astype(np.int8)
    count *= tr.asarray(HOST)
    assert_same(count, HOST)


def test_a_running_total_needs_one_kernel():
    step = tr.asarray(HOST).min()
    time, times = step, []
    for _ in range(6):
        before = tr.statistics().launches
        time += step
        assert tr.statistics().launches == before + 1
        times.append(time)
    assert times == [2, 3, 4, 5, 6, 7]


def test_elements_are_copies():
    host, x = numbered(4)
    for a in (host, x):
        a[0], a[1] = a[1], a[0]
        total = a[2]
        total += 10
        a[3] += total
        a[2, ...][...] = 9
    assert_same(x, host)
    with pytest.raises(ValueError, match="read-only"):
        tr.negative(x[1], out=x[0])


def test_a_struct_is_a_view_and_its_fields_are_copies():
    host = np.array([(1, 2), (3, 4)], [("id", "i4"), ("x", "f4")])
    x = tr.asarray(host)
    for a in (host, x):
        a[0]["x"], a[1]["x"] = a[1]["x"], a[0]["x"]
        position = a[0]["x"]
        position += 1
        a[a["x"].argmin()]["id"] += 5
    assert x.tolist() == host.tolist()


@pytest.mark.parametrize("view", [tr.atleast_1d, tr.ravel, lambda s: s.reshape(1), lambda s: tr.expand_dims(s, 0)])
def test_a_write_to_a_reshaped_scalar_leaves_it_alone(view):
    for scalar in (tr.asarray(HOST).max(), tr.asarray(HOST)[1]):
        view(scalar)[0] = 0
        assert scalar == 4


@pytest.mark.every_device
def test_a_scalar_subscript_gives_a_view():
    host, x = numbered((3, 3))
    for a in (host, x):
        k = a[0].argmax()
        a[k][0] = -1
        column = a[:, k]
        column *= 2
        a[k, k, ...][...] = 0
        a[k, [0, 1]][...] = 100
    assert_same(x, host)


def test_scalars_serve_as_pythons_numbers():
    labels = tr.asarray(np.int32([2, 0, 2]))
    assert Counter(labels) == {2: 2, 0: 1}
    assert [7] * labels.max() == labels.max() * [7] == [7, 7]
    large = tr.asarray([2**60 + 1])[0]
    assert math.floor(large) == math.ceil(large) == math.trunc(large) == 2**60 + 1
    with pytest.raises(TypeError, match="unhashable"):
        hash(labels[0, ...])
