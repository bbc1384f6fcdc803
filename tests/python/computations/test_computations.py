"""What the Python front adds. The rules themselves are tested in C++."""

import gc
import threading
import weakref

import numpy as np
import pytest

import treadle as tr
import treadle.computations as tc
from treadle.computations import transformations as standard
from treadle.computations import typed

TABLE = tc.ArrayType((2, 3), np.float32)
VALUES = np.arange(6, dtype=np.float32).reshape(2, 3)


def result_of(computation, *arguments, **keywords):
    type = computation.signature[0].type
    out = tr.empty(type.shape, type.dtype)
    computation(out, *arguments, **keywords)
    return np.asarray(out)


def test_signatures_have_numpys_units():
    example = tr.empty((3, 2), np.float32).T
    assert tc.input("x", example).type == tc.ArrayType((2, 3), np.float32, (4, 8))
    shifted = tc.fftshift(VALUES).with_layout("output", (4, 8), 16)
    assert shifted.signature == (
        tc.output("output", tc.ArrayType((2, 3), np.float32, (4, 8), 16)),
        tc.input("input", TABLE),
        tc.scalar("inverse", bool, False),
    )
    assert tc.input("x", shifted["input"]).type.strides == (12, 4)
    assert repr(tc.fftshift(np.ones(2, np.int8))) == (
        "<Computation (output: output int8 (2,), input: input int8 (2,), inverse: bool = False)>"
    )


@pytest.mark.parametrize(
    ("error", "message", "action"),
    [
        (ValueError, "multiples", lambda: tc.ArrayType(3, np.float32, (2,))),
        (TypeError, "example array", lambda: tc.input("x", np.float32)),
        (TypeError, "signature holds", lambda: tc.Computation(["x"], print)),
        (TypeError, "must be a function", lambda: tc.Computation([], None)),
        (TypeError, "returned a value", lambda: tc.Computation([], lambda: 1).compile()),
        (ZeroDivisionError, "division", lambda: tc.Computation([], lambda: 1 / 0).compile()),
        (TypeError, "Transformation", lambda: tc.roll(TABLE).connect("input", print, "output")),
        (ValueError, "no parameter 'x'", lambda: tc.roll(TABLE).with_layout("x", (4, 8))),
        (TypeError, "'output'.*only be read", lambda: tc.roll(TABLE)(VALUES.copy(), VALUES, 1)),
        (TypeError, "'shift'", lambda: result_of(tc.roll(TABLE), VALUES, shift=0.5)),
        (TypeError, "signature and a function", lambda: tc.pure_parallel([])),
        (TypeError, "number or a dtype", lambda: standard.add(TABLE, VALUES)),
        (OverflowError, "300", lambda: standard.divide(tc.ArrayType(2, np.uint8), 300)),
        (TypeError, "no Array", lambda: tc.Computation([tc.input("x", TABLE)], lambda x: 2 * x).compile()),
        (
            TypeError,
            "only feed an input",
            lambda: tc.roll(TABLE).connect("output", standard.broadcast(TABLE, (4, 2, 3)), "input", output="y"),
        ),
        (
            ValueError,
            "add up",
            lambda: tc.pure_parallel([tc.input("x", TABLE)], lambda i, x: tc.flat_index(x, (1,), (0,))),
        ),
        (TypeError, "only in a kernel", lambda: typed.add(1, 2)),
        (ValueError, "'poisson'", lambda: tc.random_fill(TABLE, "poisson")),
        (TypeError, "size", lambda: tc.random_fill(TABLE, "normal", size=3)),
    ],
)
def test_bad_input_is_refused(error, message, action):
    with pytest.raises(error, match=message):
        action()


@pytest.mark.every_device
def test_functions_are_transformations():
    weights, offset = tr.asarray(np.float32([1, 10, 100])), 2

    def mirror(index, out, x, gain):
        i, j = index
        if i == 0:
            out[index] = gain
            return
        out[i, j] = x[i, x.shape[1] - 1 - j] * weights[j] + offset

    def keep_large(index, x, large):
        if x[index] > 5:
            large[index] = -x[index]

    before = tc.Transformation(
        [tc.output("out", TABLE), tc.input("x", TABLE), tc.scalar("gain", np.float32, 3)], mirror
    )
    after = tc.Transformation([tc.input("x", TABLE), tc.output("large", TABLE)], keep_large)
    run = tc.roll(TABLE, 0).connect("input", before, "out", x="x", gain="gain").connect("output", after, "x", large="y")
    compiled = run.compile()
    assert [one.name for one in compiled.signature] == ["y", "x", "gain", "shift"]
    assert (compiled.launches, compiled.temporary_bytes, compiled.device) == (1, 0, tr.Device.current())
    y = tr.asarray(VALUES)
    compiled(y, VALUES, shift=1)
    assert y.tolist() == [[-7, -42, -302], [3, 4, 5]]
    compiled(y, y, 6, 0)
    assert y.tolist() == [[-6, -6, -6], [-7, -42, -302]]


def test_errors_in_functions_name_the_users_line():
    def wrong(index, out):
        out[index] = undefined  # noqa: F821

    with pytest.raises(NameError, match=r"(?s)undefined.*test_computations\.py"):
        tc.pure_parallel([tc.output("out", TABLE)], wrong)


def test_bodies_call_kernels_algorithms_and_computations():
    cube = tc.ArrayType((2, 1, 3), np.float32)

    @tr.kernel
    def accumulate(total, x, sums, gain):
        i, j = tr.index(0), tr.index(1)
        total[i, j] += gain * x.flat[tc.flat_index(x, (2, 1), (i, j))] / sums[i, 0] + x.shape[0]

    def body(largest, total, x, gain):
        sums = tr.empty((2, 1), np.float32)
        tc.reduce(cube, axis=2)(sums, x)
        tr.reduce(total.source, max, out=largest)
        accumulate.over(total.shape)(total, x, sums, 2 * gain)

    signature = [tc.output("largest", np.float32(0)), tc.inout("total", TABLE), tc.input("x", cube)]
    plain = tc.Computation([*signature, tc.scalar("gain", np.float32)], body)
    fused = plain.connect("x", standard.add(cube, 1), "output", input="y")
    fused = fused.connect("total", standard.multiply(TABLE, -1), "input", output="negated")
    total, negated = tr.asarray(VALUES), tr.empty_like(VALUES)
    run = fused.compile()
    assert result_of(run, total, negated, VALUES[:, None].copy(), gain=3) == 5
    np.testing.assert_allclose(negated, -(VALUES + 6 * (VALUES + 1) / [[6], [15]] + 2), rtol=1e-6)
    assert result_of(plain.compile(), total, VALUES[:, None].copy(), gain=0) == 5
    np.testing.assert_array_equal(total, VALUES + 2)
    assert run.launches == plain.compile().launches == 3


def test_snippets_take_parameters():
    step = tr.Elementwise("float *z, const float *x, float a", "z[i] += a * x[i]")
    signature = [tc.inout("z", TABLE), tc.input("x", TABLE), tc.scalar("parts", int)]
    plain = tc.Computation(signature, lambda z, x, parts: step(z, x, 1 / parts))
    run = plain.connect("x", standard.add(TABLE, 1), "output", input="y").compile()
    z = tr.asarray(VALUES)
    run(z, VALUES, 2)
    np.testing.assert_array_equal(z, VALUES + (VALUES + 1) / 2)
    assert run.launches == 1
    fed = plain.connect("z", standard.fill(TABLE, 1), "output")
    np.testing.assert_array_equal(result_of(fed.compile(), VALUES, 4), 1 + VALUES / 4)


def test_a_convolution_of_nested_transforms_has_no_pass_of_its_own():
    field = tc.ArrayType((6, 5), np.complex64)
    impulse = np.zeros(field.shape)
    impulse[1, 2] = 1

    def product(index, out, a, b):
        out[index] = typed.mul(a[index], b[index])

    times = tc.Transformation([tc.output("out", field), tc.input("a", field), tc.input("b", field)], product)
    forward = tc.fft(field)
    back = forward.connect("input", times, "out", a="spectrum", b="response")

    def body(y, x):
        spectrum = tr.empty(field.shape, field.dtype)
        forward(spectrum, x)
        back(y, spectrum, np.fft.fft2(impulse).astype(field.dtype), inverse=True)

    run = tc.Computation([tc.output("y", field), tc.input("x", field)], body).compile()
    x = np.random.default_rng(1).random(field.shape).astype(field.dtype)
    np.testing.assert_allclose(result_of(run, x), np.roll(x, (1, 2), (0, 1)), atol=1e-6)
    assert run.launches == 2 * forward.compile().launches


def test_typed_arithmetic_follows_numpy():
    z, n = np.complex64([1 + 2j, -3 + 0.5j]), np.int32([2, 3])

    @tr.kernel
    def mix(out, z, n, half):
        a, b = z[tr.index()], n[tr.index()]
        results = (
            typed.add(a, b, half),
            typed.mul(a, half, 2),
            typed.div(a, b, np.complex64),
            typed.div(7, b, dtype=np.int32),
            typed.pow(b, half),
            typed.conj(a),
            typed.norm(a),
            typed.exp(b),
            typed.polar(b, half, np.complex64),
            typed.polar_unit(a),
            typed.cast(a, np.float32),
        )
        for k, value in enumerate(results):
            out[k, tr.index()] = value
            out[k, 2] = value.dtype.itemsize

    out = tr.empty((11, 3), np.complex128)
    with pytest.warns(np.exceptions.ComplexWarning, match="test_computations.py"):
        mix.over(2)(out, z, n, 0.5)
    expected = [
        z + n + 0.5,
        z,
        z / n,
        7 // n,
        n**0.5,
        z.conj(),
        abs(z) ** 2,
        np.exp(n),
        n * np.exp(0.5j),
        np.exp(1j * z),
    ]
    np.testing.assert_allclose(np.asarray(out)[:, :2], [*expected, z.real], rtol=1e-6)
    assert out[:, 2].real.tolist() == [16, 8, 8, 4, 8, 8, 4, 8, 8, 8, 4]


def test_typed_arithmetic_has_the_range_of_its_result():
    @tr.kernel
    def extremes(out, byte, z):
        out[0] = typed.div(byte, 400)
        out[1] = typed.add(byte, 400, dtype=np.int32)
        out[2] = typed.div(z, z + z)

    out = tr.empty(3, np.complex128)
    extremes.over(1)(out, np.uint8(200), np.complex64(1e38 + 1e38j))
    assert out.tolist() == [0.5, 600, 0.5]


@pytest.mark.parametrize("use", [lambda a, g: g, lambda a, g: a * g, lambda a, g: np.full((2, 3), g, np.float32)])
def test_what_is_compiled_ignores_later_changes_on_the_host(use):
    def body(out, x, a):
        tr.evaluate(tr.map(np.multiply, x, use(a, gain)), out=out)

    gain = 2.0
    run = tc.Computation([tc.output("out", TABLE), tc.input("x", TABLE), tc.scalar("a", np.float32, 1)], body).compile()
    gain = 3.0
    memory = tr.asarray(np.arange(7, dtype=np.float32))
    run(memory[1:].reshape(2, 3), memory[:6].reshape(2, 3))
    assert memory.tolist() == [0, 0, 2, 4, 6, 8, 10]


def test_stock_computations_take_pythons_arguments():
    check = np.testing.assert_allclose
    check(result_of(tc.transpose(VALUES, (1, 0)), VALUES), VALUES.T)
    bounds = np.array([(1, 2), (0, 1), (3, 4)], [("low", np.float32), ("high", np.float32)])
    hull = tc.reduce(bounds, lambda a, b: (min(a.low, b.low), max(a.high, b.high)), (np.inf, -np.inf))
    assert result_of(hull, bounds).item() == (0, 4)
    check(result_of(tc.scan(VALUES, axis=1), VALUES), VALUES.cumsum(1))
    check(result_of(tc.exclusive_scan(VALUES, lambda a, b: a + b + 1, -1, axis=1), VALUES), [[-1, 0, 2], [-1, 3, 8]])
    check(result_of(tc.matmul(VALUES, VALUES, transpose_a=True), VALUES, VALUES), VALUES.T @ VALUES)
    check(result_of(tc.fftshift(VALUES), VALUES, inverse=True), np.fft.ifftshift(VALUES))
    for norm in ("backward", "ortho", "forward"):
        check(result_of(tc.fft(VALUES, 1, norm), VALUES, True), np.fft.ifft(VALUES, norm=norm), rtol=1e-6)

    fill = tc.random_fill(TABLE, "normal", scale=2, generator=7).compile()
    generator = tr.random.Generator(7)
    for _ in range(2):
        np.testing.assert_array_equal(result_of(fill), generator.normal(0, 2, (2, 3), dtype=np.float32))


def test_the_harmonic_grid_is_that_of_gauss_and_hermite():
    points, weights = tc.harmonic_grid(40, 3)
    roots, plain = np.polynomial.hermite.hermgauss(79)
    np.testing.assert_allclose(points, roots * 0.5**0.5, atol=1e-14)
    np.testing.assert_allclose(weights, plain * 0.5**0.5 * np.exp(roots**2), rtol=1e-12)
    ground = np.pi**-0.25 * np.exp(-(points**2) / 2)
    modes = result_of(tc.harmonic_transform(tc.ArrayType(40, float), order=3), ground**3)
    assert modes[0] == pytest.approx((2 * np.pi) ** -0.5, abs=1e-15)


def test_threads_share_a_computation_that_outlives_no_function():
    def body(out, x):
        tr.evaluate(x, out=out)

    run, reference = tc.Computation([tc.output("out", TABLE), tc.input("x", TABLE)], body).compile(), weakref.ref(body)
    arrays = [tr.asarray(VALUES + k) for k in range(4)]
    threads = [threading.Thread(target=run, args=(x, x)) for x in arrays]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    np.testing.assert_array_equal(np.stack([np.asarray(x) for x in arrays]), [VALUES + k for k in range(4)])
    del body, run, threads, thread
    gc.collect()
    assert reference() is None
