"""Arrays, structs, vectors, and what the work-items of a group share."""

import math

import numpy as np
import pytest
from kernels.support import assert_agree, needs_float64, run_once

import treadle as tr


def test_a_grid_of_two_axes_and_a_strided_array():
    @tr.kernel
    def fill(a, b):
        x, y = tr.index(0), tr.index(-1)
        a[x, y] = x + 100 * y
        b[x][y] = a.flat[tr.index()] + tr.grid_size(1)

    a, b = tr.zeros((5, 70), np.int32), tr.zeros((70, 10), np.int64)
    fill.over(a.shape)(a, b.T[::-2])
    expected = np.arange(5)[:, None] + 100 * np.arange(70)
    assert np.asarray(a)[3, 2] == 203
    np.testing.assert_array_equal(a, expected)
    np.testing.assert_array_equal(np.asarray(b).T[::-2], expected + 70)
    fill.over((0, 3))(a, b)


def test_properties_rows_and_negative_indices():
    def describe(a, k, out):
        row, total = a[1], 0
        for line in a:
            for position, value in enumerate(line):
                total += position * value
        first, _, third = a[-1]
        facts = (
            a.size,
            a.ndim,
            len(a),
            *a.shape,
            *a.strides,
            a.itemsize,
            row.size,
            row.strides[0],
            a.dtype == np.int16,
        )
        for j, fact in enumerate((*facts, a[-1, -2], row[k], a[k][0], total, first - third, sum(row), a.dtype.type(7))):
            out[j] = fact

    host = np.arange(24, dtype=np.int16).reshape(4, 6)
    for k in (-3, 2):
        expected, out = np.zeros(18, np.int64), tr.zeros(18, np.int64)
        describe(host[:, ::2], k, expected)
        run_once(describe, tr.asarray(host)[:, ::2], k, out)
        np.testing.assert_array_equal(out, expected)


@pytest.mark.every_device
def test_private_arrays_and_tables():
    long_table, short_table = [k / 8 for k in range(40)], [(1, 0.5), (2, 0.25)]

    def median(x, out, i):
        window, grid = np.empty(5, x.dtype), np.zeros((2, x.ndim + 2), np.int32)
        for j in range(len(window)):
            k, value = j, x[i + j]
            while k > 0 and window[k - 1] > value:
                window[k] = window[k - 1]
                k -= 1
            window[k] = value
            grid[j % 2, j % 3] += j
        grid[0] = grid[1, 0], grid[1][1], np.array([4, i])[i % 2]
        out[i] = (
            window[2]
            + window[-1] * grid[0, 2]
            + grid[0, 0]
            + long_table[i]
            + short_table[i % 2][1]
            + np.ones(2, x.dtype)[1]
        )

    x = np.random.default_rng(1).integers(0, 99, 44).astype(np.float32)
    expected, out = np.zeros(40, np.float32), tr.zeros(40, np.float32)
    for i in range(40):
        median(x, expected, i)
    tr.kernel(lambda x, out: median(x, out, tr.index())).over(40)(tr.asarray(x), out)
    np.testing.assert_array_equal(out, expected)


@pytest.mark.every_device
def test_computed_indices_count_from_the_back_of_tuples_and_lists():
    long_table, rows = list(range(0, 600, 3)), [(1, 2), (3, 4), (5, 6)]

    def cyclic(k):
        v, total = (k, 10, 20), 0
        for axis in range(3):
            total += (axis + 1) * v[axis - 1]
        return total

    functions = [lambda k: (7, 8, 9)[k], lambda k: rows[k][1], lambda k: long_table[k], cyclic]
    assert_agree(functions, np.arange(-3, 3, dtype=np.int8))


@pytest.mark.every_device
def test_structs():
    particle = tr.dtype([("mass", np.float32), ("type", np.int8), ("position", np.float32, 3), ("z", np.complex64)])

    @tr.kernel
    def step(p, q, model):
        i = tr.index()
        old = p[i]
        p[i].mass *= 2
        p[i]["type"] = model["type"]
        p[i].position[i % 3] += old.mass
        p[i].z.imag = 5
        new = particle(old.mass + model.mass, position=(1, 2, old.position[i % 3]), type=i, z=old.z)
        if i > 0:
            new.position[i % 2] = -1
            new.mass += 1
        q[i] = new

    host = np.zeros(4, particle)
    host["mass"], host["position"], host["z"] = [1, 2, 3, 4], np.arange(12).reshape(4, 3), 1 + 1j
    p, q = tr.asarray(host), tr.zeros(4, particle)
    step.over(4)(p, q, np.array((0.5, 9, 0, 0), particle)[()])
    p, q = np.asarray(p), np.asarray(q)
    assert (p["mass"].tolist(), p["type"].tolist(), p["z"].tolist()) == ([2, 4, 6, 8], [9] * 4, [1 + 5j] * 4)
    assert p["position"].tolist() == [[1, 1, 2], [3, 6, 5], [6, 7, 11], [13, 10, 11]]
    assert (q["mass"].tolist(), q["type"].tolist(), q["z"].tolist()) == (
        [1.5, 3.5, 4.5, 5.5],
        [0, 1, 2, 3],
        [1 + 1j] * 4,
    )
    assert q["position"].tolist() == [[1, 2, 0], [1, -1, 4], [-1, 2, 8], [1, -1, 9]]


def test_vectors():
    float2, uint4 = tr.vector(np.float32, 2), tr.vector(np.uint32, 4)

    @tr.kernel
    def curve(points, words):
        i = tr.index()
        r = i / points.size
        points[i].x = 2 * r - 1
        points[i].y = math.sin(16 * 3.1415 * r)
        v = uint4(i, 1, 2, 3) * 2 + uint4(10)
        v.w = v[i % 3] + v.s1
        x, y = abs(float2(-1, 2) * 0.5)
        words[i] = v + uint4(x + y)

    points, words = tr.zeros(100, float2), tr.zeros(100, uint4)
    curve.over(100)(points, words)
    i = np.arange(100)
    np.testing.assert_allclose(np.asarray(points)["x"], i / 50 - 1, atol=1e-6)
    np.testing.assert_allclose(np.asarray(points)["y"], np.sin(16 * 3.1415 * i / 100), atol=1e-5)
    np.testing.assert_array_equal(np.asarray(words)["x"], 2 * i + 11)
    np.testing.assert_array_equal(np.asarray(words)["w"], np.choose(i % 3, [2 * i + 10, 12, 14]) + 13)


@pytest.mark.parametrize("group", [32, pytest.param(64, marks=pytest.mark.every_device)])
def test_local_memory_and_barriers(group):
    @tr.kernel
    def sums(x, total, reversed_, passed):
        own, shared = tr.local_index(), tr.local_array((2, tr.group_size()), x.dtype)
        shared[1, own] = passed[own] = x[tr.index()]
        tr.barrier()
        reversed_[tr.index()] = passed[passed.size - 1 - own]
        half = tr.group_size() // 2
        while half > 0:
            if own < half:
                shared[1, own] += shared[1][own + half]
            tr.barrier()
            half //= 2
        if own == 0:
            tr.atomic_add(total, shared[1, 0])

    x = np.arange(1000, dtype=np.int32)
    total, reversed_ = tr.zeros((), np.int32), tr.zeros(1000, np.int32)
    sums.over(1000, group)(tr.asarray(x), total, reversed_, tr.Local(group, np.int32))
    assert int(total) == 499500
    np.testing.assert_array_equal(reversed_[:960], x[:960].reshape(-1, group)[:, ::-1].ravel())


@pytest.mark.every_device
def test_atomics():
    @tr.kernel
    def count(x, counts, extremes, words, tickets):
        i = tr.index()
        tickets[i] = tr.atomic_add(counts[int(x[i]) % 3], 1)
        tr.atomic_min(extremes[0], x[i])
        tr.atomic_max(extremes[1], x[i])
        tr.atomic_add(extremes[2], 0.5)
        tr.atomic_or(words[0], 1 << i % 5)
        tr.atomic_and(words[1], ~(1 << i % 5))
        tr.atomic_xor(words[2], i)
        if tr.atomic_compare_exchange(words[3], 0, 1) == 0:
            tr.atomic_store(words[4], tr.atomic_load(words[4]) + tr.atomic_exchange(words[5], 8))
            tr.fence()

    x = np.arange(-50, 250, dtype=np.float32)
    counts, extremes, tickets = tr.zeros(3, np.int32), tr.zeros(3, np.float32), tr.zeros(300, np.int32)
    words = tr.asarray(np.int32([0, 255, 0, 0, 1, 6]))
    count.over(300)(tr.asarray(x), counts, extremes, words, tickets)
    assert (np.asarray(counts).tolist(), np.asarray(extremes).tolist()) == ([100] * 3, [-50, 249, 150])
    assert np.asarray(words).tolist() == [31, 224, np.bitwise_xor.reduce(np.arange(300)), 1, 7, 8]
    np.testing.assert_array_equal(np.sort(np.asarray(tickets)), np.arange(300) // 3)


@pytest.mark.every_device
def test_subgroups():
    @tr.kernel
    def exchange(out):
        i = tr.index()
        total, distance = i, tr.subgroup_size() // 2
        while distance:
            total += tr.shuffle_xor(total, distance)
            distance //= 2
        tr.subgroup_barrier()
        votes = tr.subgroup_any(i == 0) + 2 * tr.subgroup_all(i > 0) + 4 * int(tr.ballot(i % 2 == 0) & 1)
        place = tr.group_index() * tr.group_size() + tr.subgroup_index() * tr.subgroup_size() + tr.lane()
        out[i] = tr.subgroup_size(), total, tr.shuffle(i, 0), tr.shuffle_up(i, 1), tr.shuffle_down(i, 1), votes, place

    out = tr.zeros((128, 7), np.int64)
    exchange.over(128, 64)(out)
    lanes, *found = np.asarray(out).T
    i = np.arange(128)
    first, last = i - i % lanes, i - i % lanes + lanes - 1
    votes = 2 - (first == 0) + 4 * (first % 2 == 0)
    np.testing.assert_array_equal(
        found, [(first + last) * lanes // 2, first, np.maximum(i - 1, first), np.minimum(i + 1, last), votes, i]
    )


@needs_float64
def test_print(capfd):
    run_once(lambda x, n: print("x is", x[0], f"{x[0]:.2f}% of {n:3d}", (n, x[0] * 1j), sep="|"), tr.asarray([1.5]), 7)
    tr.synchronize()
    assert capfd.readouterr().out == "x is|1.5|1.50% of   7|(7, (0+1.5j))\n"


@pytest.mark.every_device
def test_the_instructions_of_the_device():
    def probe(x, words, out):
        tr.prefetch(x[1])
        tr.pause()
        x[1] = tr.fma(x[0], x[0], -x[1])
        out[0], out[1], out[2] = tr.clz(words[0]), tr.clz(words.size), tr.mul_hi(words[1], 0xD2511F53)

    x, out = tr.asarray([1 + 2**-12, 1 + 2**-11], np.float32), tr.zeros(3, np.int64)
    run_once(probe, x, tr.asarray([5, 2**32 - 5], np.uint32), out)
    assert float(x[1]) == 2**-24
    assert out.tolist() == [29, 62, (2**32 - 5) * 0xD2511F53 >> 32]


def test_opencl_c():
    program = "__kernel void f(__global int *a, int b, __local int *c) { a[get_global_id(0)] = b + EXTRA; }"
    a = tr.zeros(3, np.int32)
    kernel = tr.Kernel(program, "f", options=["-DEXTRA=2"])
    kernel.over(3)(a, 5, tr.Local(4, np.int32))
    assert np.asarray(a).tolist() == [7, 7, 7]
    kernel.over(2, offset=1)(a, 6, tr.Local(4, np.int32))
    assert np.asarray(a).tolist() == [7, 8, 8]
    with pytest.raises(TypeError, match="only a program in OpenCL C takes an offset"):
        tr.kernel(lambda: None).over(2, offset=1)


def test_an_unrolled_loop_reads_each_element_in_its_turn():
    def sweep(x):
        for k, (value, weight) in enumerate(zip(x, (2, 3, 4), strict=False)):
            x[k + 1] += value * weight

    expected, x = np.arange(1, 6), tr.arange(1, 6)
    sweep(expected)
    run_once(sweep, x)
    np.testing.assert_array_equal(x, expected)


def test_a_change_that_the_caller_would_miss_is_refused():
    point = np.dtype([("x", np.float32), ("v", np.float32)])

    def push(p):
        p.x += p.v
        return p.x

    def push_and_keep(p):
        push(p)
        return p

    def push_variable():
        p = point(1, 2)
        push(p)

    def push_returned_variable():
        p = point(1, 2)
        push((lambda q: q)(p))

    points = tr.asarray(np.array([(3, 4)], point))
    for function in (
        push_variable,
        push_returned_variable,
        lambda: push(points[0]),
        lambda: push((lambda: points[0])()),
        lambda: push_and_keep(point(1, 2)).x,
    ):
        with pytest.raises(TypeError, match="'p' is a copy of an element or argument"):
            run_once(function)

    def push_temporaries(out):
        out[0], out[1] = push(point(1, 2)), push(p=points[0].copy())

    out = tr.zeros(2, np.float32)
    run_once(push_temporaries, out)
    assert out.tolist() == [3, 7]
    assert points.tolist() == [(3, 4)]
