import dataclasses
import gc
import math
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import treadle as tr

N = 300


def floats(seed):
    return np.random.default_rng(seed).uniform(-1, 1, N).astype(np.float32)


@tr.kernel
def drift(x, v, dt):
    i = tr.index()
    if dt > 0:
        x[i] += math.sqrt(dt / 4) * v[i]


@tr.ufunc
def pull(x, stiffness):
    return -stiffness * x


def step(x, v, dt):
    v += 0.5 * dt * pull(x, 2 * dt)
    drift.over(x.size)(x, v, dt)
    return tr.sum(tr.Source(N, lambda i: dt * x[i] * v[i]))


def step_on_host(x, v, dt):
    v += 0.5 * dt * (-2 * dt * x)
    x += math.sqrt(max(dt, 0) / 4) * v
    return np.sum(dt * x * v)


@pytest.mark.every_device
def test_a_replay_gives_the_bits_of_direct_calls():
    plan = tr.Plan(step, tr.empty(N, np.float32), tr.empty(N, np.float32), 1.0)
    for seed, dt in enumerate([0.25, 0.1, -1.0, 2]):
        host = [floats(seed), floats(seed + 10)]
        direct, replayed = [tr.asarray(a) for a in host], [tr.asarray(a) for a in host]
        result = plan(*replayed, dt)
        assert float(result) == float(step(*direct, float(dt)))
        assert_array_equal(replayed, direct)
        assert_allclose(float(result), step_on_host(*host, dt), rtol=1e-4)
        assert_allclose(replayed, host, atol=1e-6)
    assert (plan.device, result.dtype) == (tr.Device.current(), np.float32)


def test_scalars_keep_their_types():
    def fill(x, a, n, z):
        x[0] = a**2 + n // 2
        x[1] = np.sqrt(a) + abs(z) - z.imag
        x[2] = tr.derive(math.hypot, n, 4)
        x[3:] = tr.where(n > 3, tr.full(1, a), np.ones(1, np.float32) * n)
        return x * a, x * np.float64(2) * a, x * a.astype(np.float64), np.float64(1) * a * x, tr.asarray(n)

    x = tr.empty(4, np.float32)
    plan = tr.Plan(fill, x, 1.0, 1, 1j)
    for arguments in [(4.0, 3, 3 + 4j), (9.0, 8, 0j)]:
        a, n, z = arguments
        results = plan(x, *arguments)
        assert_allclose(x, [a**2 + n // 2, a**0.5 + abs(z) - z.imag, math.hypot(n, 4), a if n > 3 else n], rtol=1e-6)
        assert [result.dtype for result in results] == [np.float32, np.float64, np.float64, np.float64, np.int64]
        assert int(results[-1]) == n


def test_a_struct_is_a_scalar():
    kind = np.dtype([("scale", np.float32), ("shift", np.int32)])
    plan = tr.Plan(
        lambda x, p: x * p["scale"] + tr.evaluate(tr.Source(N, lambda i: p["shift"])), floats(1), np.zeros((), kind)[()]
    )
    assert_allclose(plan(floats(2), np.array((2, 3), kind)[()]), floats(2) * 2 + 3, rtol=1e-6)


def test_generators_advance():
    def draw(rng, scale):
        noise = rng.streams.normal(size=N, dtype=np.float32)
        return rng.normal(0, scale, N, dtype=np.float32) + tr.evaluate(tr.Source(N, lambda i: noise(i)))

    recorded, direct = tr.random.Generator(1), tr.random.Generator(1)
    plan = tr.Plan(lambda scale: draw(recorded, scale), 1.0)
    for scale in (1.0, 2.0):
        assert_array_equal(plan(scale), draw(direct, scale))
    assert recorded.position == direct.position > 0


def test_results_keep_their_structure():
    @dataclasses.dataclass
    class Pair:
        low: tr.Array
        high: tr.Array

    plan = tr.Plan(lambda x: {"pair": Pair(x.min(), x.max()), "rest": [None, tr.copy_if(x, x > 0)]}, floats(1))
    first, second = plan(floats(1)), plan(floats(2))
    for result, host in [(first, floats(1)), (second, floats(2))]:
        assert (float(result["pair"].low), float(result["pair"].high)) == (host.min(), host.max())
        assert result["rest"][0] is None
        assert_array_equal(result["rest"][1].trimmed(), host[host > 0])
    with pytest.raises(TypeError, match="only arrays"):
        tr.Plan(lambda: 3)


def test_arguments_go_by_position_or_name():
    plan = tr.Plan(lambda x, *, scale: x * scale, floats(1), scale=1.0)
    assert_array_equal(plan(scale=3, x=floats(2)), floats(2) * 3)
    with pytest.raises(TypeError, match=r"'shift' had no example.*'scale'"):
        plan(floats(2), shift=1)
    with pytest.raises(ValueError, match="'x' has the shape"):
        plan(floats(2)[1:], 1)


def test_host_data_is_never_written():
    plan = tr.Plan(lambda x: x.fill(1), floats(1))
    with pytest.raises(TypeError, match="'x' is written"):
        plan(floats(1))


@pytest.mark.parametrize(
    "read",
    [
        lambda x, a: float(x.sum()),
        lambda x, a: np.asarray(x),
        lambda x, a: x[x > 0],
        lambda x, a: bool(a > 0),
        lambda x, a: math.sin(a),
        lambda x, a: x[: int(a)],
    ],
)
def test_values_cannot_be_read_while_recording(read):
    x = tr.asarray(floats(1))
    with pytest.raises(ValueError, match="plan is recorded"):
        tr.Plan(read, x, 1.0)
    assert_array_equal(x * 2, floats(1) * 2)


def test_a_formula_that_fails_changes_nothing():
    def divide(x, a):
        x += 1
        x *= 1 / a

    x = tr.asarray(floats(1))
    plan = tr.Plan(divide, x, 1.0)
    with pytest.raises(ZeroDivisionError):
        plan(x, 0.0)
    plan(x, 0.5)
    assert_array_equal(x, (floats(1) + 1) * 2)


def test_a_plan_lets_go_of_its_examples_and_its_function():
    x = tr.asarray(floats(1))

    def function(y):
        return y * 2

    plan, references = tr.Plan(function, x), [weakref.ref(x), weakref.ref(function)]
    del x, function
    gc.collect()
    assert [reference() for reference in references] == [None, None]
    assert_array_equal(plan(floats(2)), floats(2) * 2)


@pytest.mark.every_device
def test_a_changing_exponent_gives_what_a_call_would():
    x = tr.asarray(np.float32([-np.inf, -0.0, *np.abs(floats(1))]))
    plan = tr.Plan(lambda x, p: x**p, x, 1.0)
    for p in (0.5, 2.0, -1.0, 1.5):
        assert_array_equal(plan(x, p), x**p)
    whole = tr.Plan(lambda n, p: n**p, np.int32([2, 3]), 1)
    assert whole(np.int32([2, 3]), 3).tolist() == [8, 27]
    with pytest.raises(ValueError, match="negative power"):
        whole(np.int32([2, 3]), -1)


def test_a_stand_in_is_a_scalar_to_numpy():
    plan = tr.Plan(lambda x, a: x * (a if np.isscalar(a) else 0), floats(1), 1.0)
    assert_array_equal(plan(floats(1), 2), floats(1) * 2)
