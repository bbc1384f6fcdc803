"""Operators, and the functions of `array`."""

import operator

import numpy as np
import pytest
from compat_array.cl_checks import check, launches, needs_float64

import treadle as tr

X, Y = np.float32([1, -2, 3, 4.5, 0]), np.float32([2, 2, -1, 4.5, 8])
K = np.int32([3, 1, 4, 1, 2])
Z = (X + 1j * Y).astype(np.complex64)


@needs_float64
def test_result_types(both):
    x, y, k, z = map(both.put, (X, Y, K, Z))
    check(2.5 * x - y, 2.5 * X - Y)
    check(np.float32(2) - x, 2 - X)
    check(x * k, X * K)
    check(k / k, K / K)
    check(k & 6, K & 6)
    check(x < y, (X < Y).astype(np.int8))
    check(abs(z), abs(Z), rtol=1e-6)
    check(k.astype(np.float32), K.astype(np.float32))
    assert x.real is x and x.conj() is x


def test_every_operator(ours):
    x, y, k, z = map(ours.put, (X, Y, K, Z))

    def reals(x, y):
        return (1 + x) * (y - 2) / (3 - y) + 2 / y - (-x) ** 2 + 2**x + abs(+x) ** y

    def integers(k):
        return ((k & 6) | (8 ^ ~k)) + (5 & k) + (1 | k) + (k ^ k)

    check(reals(x[:4], y[:4]), reals(X[:4], Y[:4]), rtol=1e-6)
    check(integers(k), integers(K))
    tests = operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge
    check(
        sum(2**bit * test(x, y) for bit, test in enumerate(tests)),
        sum(2**bit * test(X, Y).astype(np.int8) for bit, test in enumerate(tests)),
    )
    check(z.conj() * z.real + z.imag + x.mul_add(2, y, 3), Z.conj() * X + Y + 2 * X + 3 * Y)
    check(x.imag, np.zeros_like(X))
    with pytest.raises(TypeError):
        x + "1"
    with pytest.raises(TypeError):
        hash(x)
    with pytest.raises(ValueError, match="any"):
        bool(x)


@needs_float64
def test_in_place(both):
    k = same = both.put(K)
    k *= 1.5
    assert k is same
    check(k, (K * 1.5).astype(np.int32))
    with pytest.raises(TypeError):
        k /= 2
    x = both.put(X)
    x[1:] += both.put(Y)[1:]
    check(x, X + Y * (np.arange(5) > 0))


@pytest.mark.every_device
def test_arithmetic_fuses(ours):
    x, y = ours.put(X), ours.put(Y)
    assert launches(lambda: (2 * x + ours.clmath.fabs(y)).strides) == 0
    assert launches(lambda: (2 * x + ours.clmath.fabs(y)).data) == 1
    assert launches(lambda: ours.array.sum(x * y + 1)) == launches(lambda: ours.array.sum(x))
    columns = ours.put(np.asfortranarray(np.stack([X, Y])))
    assert launches(lambda: (2 * columns + ours.clmath.fabs(columns)).finish()) == 1


def test_a_lazy_array_keeps_its_values(ours):
    x = ours.put(X)
    doubled, real = 2 * x, (z := ours.put(Z)).real
    ours.cl.enqueue_copy(ours.queue, x.data, Y)
    z.fill(0)
    check(doubled, 2 * X)
    check(real, X)


def test_a_kernel_that_casts_const_away_leaves_lazy_arrays_alone(both):
    program = both.cl.Program(both.context, "kernel void k(global const float *x) { *(global float *)x = 99; }")
    x = both.put(X)
    doubled = 2 * x
    program.build().k(both.queue, (1,), None, x.data)
    check(doubled, 2 * X)
    assert x.get()[0] == 99


@pytest.mark.every_device
@pytest.mark.parametrize("is_profiling", [False, True])
@pytest.mark.parametrize("end", ["finish", "flush", "marker", "event"])
def test_waiting_for_a_queue_computes_its_live_results(ours, is_profiling, end):
    cl = ours.cl
    queue = cl.CommandQueue(ours.context, properties=is_profiling * cl.command_queue_properties.PROFILING_ENABLE)
    x = ours.array.to_device(queue, X)
    results = [2 * (2 * x) for _ in range(3)]
    del results[0]
    event = cl.enqueue_copy(queue, np.empty_like(X), x.data)
    ends = {
        "finish": queue.finish,
        "flush": queue.flush,
        "marker": lambda: cl.enqueue_marker(queue),
        "event": event.wait,
    }
    assert launches(ends[end]) == 2
    assert launches(lambda: check(results[0], 4 * X)) == 0
    assert launches(queue.finish) == 0


def test_running_counts_do_not_wrap(ours):
    check(ours.array.cumsum(ours.put(np.ones(300, np.int8))), np.arange(1, 301))


@pytest.mark.every_device
@pytest.mark.skipif(tr.Device.current().capabilities.has_float64, reason="the device has float64")
def test_single_precision_stands_in_for_double(ours):
    with pytest.warns(ours.array.DoubleDowncastWarning):
        check(ours.put(X) / ours.put(K), X / K.astype(np.float32), rtol=1e-6)


def test_choices(both):
    x, y = both.put(X), both.put(Y)
    check(both.array.if_positive(x, y, np.float32(7)), np.where(X > 0, Y, 7))
    check(both.array.maximum(x, y), np.maximum(X, Y))
    check(both.array.logical_and(x, y), np.logical_and(X, Y).astype(np.int8))
    assert both.array.minimum(2, 3.0) == 2


def test_choices_with_outputs_and_scalars(ours):
    x, out = ours.put(X), ours.put(Y)
    assert ours.array.minimum(2, x, out=out) is out
    check(out, np.minimum(2, X))
    check(ours.array.logical_or(0, ours.array.logical_not(x)), (X == 0).astype(np.int8))
    check(ours.array.logical_not(0.5, queue=ours.queue), np.int8(0))


def test_arange(both):
    check(both.array.arange(both.queue, 5, dtype=np.int32), np.arange(5, dtype=np.int32))
    check(both.array.arange(both.queue, 9, 1, -3, np.dtype(np.int32)), np.int32([9, 6, 3]))
    with pytest.raises(TypeError):
        both.array.arange(both.queue, 5)


def test_arange_of_reals_and_of_nothing(ours):
    check(ours.array.arange(ours.queue, 1, 2, step=0.3, dtype=np.float32), 1 + np.arange(4, dtype="f4") * 0.3)
    check(ours.array.arange(ours.queue, 5, 2, dtype=np.int32), np.int32([]))
    with pytest.raises(ValueError, match="step"):
        ours.array.arange(ours.queue, 0, 2, 0.5, dtype=np.int32)


def test_reductions(both):
    x, y = both.put(X), both.put(Y)
    check(both.array.sum(x), X.sum())
    check(both.array.sum(x, slice=slice(1, 4)), X[1:4].sum())
    check(both.array.dot(x, y), X @ Y)
    check(x.all(), np.int8(0))
    assert both.array.any(x[:0]) == 0 and both.array.max(x[:0], initial=3) == 3
    with pytest.raises(ValueError):
        both.array.min(x[:0])


def test_more_reductions(ours):
    x, y, k, z = map(ours.put, (X, Y, K, Z))
    check(ours.array.sum(k), K.sum())
    check(ours.array.sum(x, slice=slice(2, 2), initial=3), np.float32(3))
    check(ours.array.vdot(z, y), np.vdot(Z, Y))
    check(ours.array.dot(k, k), K @ K)
    check(ours.array.subset_dot(k, x, y), X[K] @ Y[K])
    check(ours.array.subset_min(k, y, slice=slice(0, 4)), Y[K[:4]].min())
    check(ours.array.subset_max(k, x), X[K].max())
    check(ours.array.min(x, initial=-7), np.float32(-7))
    check(ours.array.max(ours.put([1, np.nan], np.float32)), np.float32("nan"))
    check(ours.array.any(x), np.int8(1))
    event, sums = ours.array.cumsum(k, return_event=True)
    event.wait()
    check(sums, K.cumsum(dtype=np.int32))
    with pytest.raises(ValueError, match="equally many"):
        ours.array.dot(x, y[:1])


def test_joins(both):
    x, y = both.put(X), both.put(Y)
    check(both.array.concatenate([x, y]), np.concatenate([X, Y]))
    check(both.array.hstack([x, y]), np.hstack([X, Y]))
    check(both.array.stack([x, y]), np.stack([X, Y]))
    columns = both.array.stack([x, y], axis=-1)
    assert columns.flags.f_contiguous
    check(columns, np.stack([X, Y], -1))


def test_takes_and_puts(ours):
    x, y, k = map(ours.put, (X, Y, K))
    check(ours.array.diff(x) + x.reverse()[1:], np.diff(X) + X[::-1][1:])
    for taken, host in zip(ours.array.multi_take([x, y], k), (X, Y), strict=True):
        check(taken, host[K])
    places = ours.put([4, 0], np.int32)
    out = [ours.array.zeros_like(x), ours.array.zeros_like(x)]
    assert ours.array.multi_take_put([x, y], places, k[:2], out=out, src_offsets=[0, 1]) is out
    check(out[0], np.float32([X[1], 0, 0, 0, X[3]]))
    check(out[1], np.float32([Y[2], 0, 0, 0, Y[4]]))
    ours.array.multi_put([x[:2], y[4:]], places, out=out)
    check(out[0], np.float32([X[1], 0, 0, 0, X[0]]))
    check(out[1], np.float32([Y[4], 0, 0, 0, Y[4]]))
    with pytest.raises(IndexError):
        ours.array.take(x[:2], k).get()
