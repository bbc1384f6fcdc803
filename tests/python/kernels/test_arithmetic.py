"""Operators and elementwise functions, against Python's and NumPy's."""

import cmath
import math
import operator

import numpy as np
import pytest
from kernels.support import assert_agree, pairs

import treadle as tr


def test_integer_operators_have_pythons_meanings():
    functions = [
        lambda a, b: a // b * 1000 + a % b,
        lambda a, b: sum(divmod(a, b)) + a // 2 + a % 4 + a // -3 + a % -3,
        lambda a, b: int(a / b * 8),
        lambda a, b: a**3 - abs(b) ** 2 + 2 ** abs(b),
        lambda a, b: (a & b) + (a | b) * 3 + (a ^ b) * 7 + ~a - +b,
        lambda a, b: (a << abs(b)) + (a >> abs(b)) + (1 << abs(b)),
        lambda a, b: -4 < a <= b != 2,
        lambda a, b: (a and b) * 100 + (a or b) + (not a),
        lambda a, b: (a > 0 and b > 0) or (a < -3 and not b < 0),
        lambda a, b: int(a > 0) + int(b > 0) - True,
        lambda a, b: min(a, b, 1) * 10 + max((a, b), key=abs) + max([a, 2]),
        lambda a, b: (a in (1, b, -7)) + 2 * (b not in [2, 3]) + 4 * any(v > 2 for v in (a, b)) + 8 * all((a, b > 0)),
        lambda a, b: ((a, b) < (0, 2)) + 2 * ((a, b) >= (b, a)) + 4 * ((a, b) == (5, 2)) + 8 * ((a,) != (b,)),
        lambda a, b: int(a) * 2**40 + int(b) * int(a) * 1_000_000_007,
        lambda a, b: math.gcd(a, b) + np.lcm(a, b) + np.sign(a) + np.clip(a, -2, 3) + np.bitwise_count(a),
        lambda a, b: round(a * 17, -1) + round(a / 2) + math.floor(a / 4) + math.ceil(a / 4) + math.trunc(a / 4),
        lambda a, b: (10, 20, 30)[a % 3] + [(1, 2), (3, a)][b % 2][1] + len((a, b)) + (a, b, 4)[::-1][0],
        operator.floordiv,
        np.maximum,
    ]
    assert_agree(functions, *pairs([-7, -1, 0, 1, 5, 12], [-3, -1, 1, 2, 7], np.int32))


def test_unsigned_words_wrap_as_in_numpy():
    seed = 12345

    def mix(a, b):
        h = seed
        for k in range(5):
            h = (h ^ a) * 2654435761 + b + k
            h ^= h >> 15
        return h

    functions = [mix, lambda a, b: a - b, lambda a, b: (a > -1) + 2 * (b < 2**40), lambda a, b: a // 7 + b % 5]
    assert_agree(functions, *pairs([0, 1, 2**31, 2**32 - 1], [0, 9, 2**32 - 2], np.uint32))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_real_functions(dtype):
    functions = [
        lambda x, y: x // y + x % y,
        lambda x, y: x**2 + y**0.5 + y**-1.5 + y**x + 2**x + pow(y, 3),
        lambda x, y: math.sin(x) + np.cos(x) * math.tan(x / 4) + np.arctan2(x, y) + math.asinh(x) + np.tanh(x),
        lambda x, y: math.log(y) + math.log(y, 2) + np.log1p(y) + math.exp(x) + np.expm1(x) + math.sqrt(y),
        lambda x, y: math.erf(x) + math.gamma(y) + math.hypot(x, y, 1) + math.fabs(x) + math.copysign(y, x),
        lambda x, y: math.pi * x + math.e + np.euler_gamma + math.tau + math.degrees(x) + np.deg2rad(y),
        lambda x, y: np.where(x > 0, x, y) + np.sign(x) + np.square(y) + np.reciprocal(y) + np.heaviside(x, 0.5),
        lambda x, y: np.sinc(x) + np.logaddexp(x, y) + math.fmod(x, y) + np.floor(x) + np.rint(x) + round(x / 3, 2),
        lambda x, y: math.isnan(x) + math.isfinite(y) + math.isclose(x, y) + int(np.isclose(x, y)) + (x < math.inf),
        lambda x, y: math.dist((x, y), (1, 2)) + np.dot((x, y), (y, 2)) + math.prod([x, y]) + math.modf(x)[0],
        lambda x, y: float(int(x)) + bool(x) + np.finfo(x.dtype).eps + x.astype(np.int32) + np.int8(y),
        lambda x, y: math.frexp(y)[0] + math.frexp(x)[1] + math.ldexp(x, 3),
    ]
    tolerance = 50 * np.finfo(dtype).eps
    assert_agree(
        functions, *pairs([-2.5, -0.75, 0, 0.5, 3], [0.5, 1.25, 3], dtype), dtype=dtype, rtol=tolerance, atol=tolerance
    )


def test_complex_functions():
    functions = [
        lambda z, x: z * z + 2j * x - z / (x + 1j) + z.conjugate() + z**2,
        lambda z, x: complex(z.imag, x) + z.real + abs(z) + (z == x),
        lambda z, x: cmath.exp(z) + cmath.sqrt(x) + np.sin(z) + cmath.phase(z) + cmath.rect(2, x) + cmath.pi,
        lambda z, x: z if x > 0 else 0,
    ]
    z, x = np.array([1 + 2j, -0.5j, 3, -1 + 1j]), np.array([2.0, -4.0, 3.0, 0.0])
    assert_agree(functions, z, x, dtype=np.complex128, rtol=1e-14)


def test_treadles_functions_are_the_same_on_arrays_and_in_kernels():
    def formula(x):
        return (
            tr.sin(x) + tr.rsqrt(x) + tr.abs2(x) + tr.where(x > 1, tr.minimum(x, 2), 0) + tr.power(x, 1.5) + tr.erf(x)
        )

    x = tr.asarray(np.float32([0.5, 1.5, 4]))
    np.testing.assert_allclose(tr.ufunc(formula)(x), formula(x), rtol=1e-6)


@pytest.mark.every_device
def test_python_numbers_leave_float32_alone():
    """On sim:minimal, any float64 would be an error."""
    scale, count = 0.1, 3

    @tr.ufunc
    def weak(x, k, dt):
        total, weight = 0, 1.0
        for j in range(count):
            weight *= 0.5
            total += weight * x + j / 4 + math.sqrt(j) * dt
        return total + (0.25 if x > 1 else k * scale) + np.sqrt(2.0) * dt**2

    x, k = np.float32([0.5, 2, 3]), np.int32([1, 2, 3])
    result = weak(tr.asarray(x), tr.asarray(k), 0.3)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, [weak(float(a), int(b), 0.3) for a, b in zip(x, k, strict=True)], rtol=1e-6)


def test_python_numbers_keep_their_bits_beside_float64():
    third, mass = 1 / 3, 2e30

    @tr.kernel
    def store(wide, narrow, tenth):
        weight = 0.1 if narrow[0] == 0 else 0.2
        wide[0], wide[1], wide[2], wide[3] = tenth, third, weight, (tr.index() + 1) / 3
        narrow[0] = mass * mass / 1e60 + narrow[0]

    wide, narrow = tr.zeros(4), tr.zeros(1, np.float32)
    store.over(1)(wide, narrow, 0.1)
    assert np.asarray(wide).tolist() == [0.1, third, 0.1, third]
    assert np.asarray(narrow).tolist() == [4.0]


def test_result_types():
    def dtype_of(function, *dtypes):
        return tr.ufunc(function)(*(tr.empty(1, dtype) for dtype in dtypes)).dtype

    def total(x):
        result = 0
        for _ in range(3):
            result += x
        return result

    three, wide = 3, np.float64(2)
    assert dtype_of(lambda a: a + three, np.uint8) == np.uint8
    assert dtype_of(lambda a: a if a > 3 else 0, np.int8) == np.int8
    assert dtype_of(lambda a: a if a > 3 else -1, np.uint32) == np.int64
    assert dtype_of(lambda a: a / 2, np.int32) == np.float64
    assert dtype_of(lambda a, x: a / 2 + x, np.int64, np.float32) == np.float32
    assert dtype_of(lambda x: x * wide, np.float32) == np.float64
    assert dtype_of(lambda x: x * 1j, np.float32) == np.complex64
    assert dtype_of(lambda x: 1 if x > 0 else 2, np.float32) == np.int64
    assert dtype_of(lambda x: x > 0 or x < -1, np.float32) == np.bool_
    assert [dtype_of(total, dtype) for dtype in (np.int8, np.int64, np.float32)] == [np.int32, np.int64, np.float32]


def test_counters_do_not_overflow():
    @tr.kernel
    def count(out, start, stop, step):
        for j in range(start, stop, step):
            out[0] += 1
            out[1] += j * j // 3

    for bounds in [(0, 10**9, 10**8), (2**31 - 10, 2**31 - 1, 4), (2**30 - 3, -(2**30) + 1, 1 - 2**30), (5, 5, 1)]:
        out = tr.zeros(2, np.int64)
        count.over(1)(out, *bounds)
        assert np.asarray(out).tolist() == [len(range(*bounds)), sum(j * j // 3 for j in range(*bounds))]


def test_the_hosts_arithmetic_never_raises():
    @tr.kernel
    def guarded(out, h, n):
        out[0] = 1 / h if h != 0 else -1
        out[1], out[2], out[3], out[4] = math.sqrt(h - 1), 1 / h, 7 // n, 2**-n

    out = tr.zeros(5)
    guarded.over(1)(out, 0.0, 0)
    np.testing.assert_array_equal(out, [-1, np.nan, np.inf, 0, 1])
    guarded.over(1)(out, 5.0, 2)
    np.testing.assert_array_equal(out, [0.2, 2, 0.2, 3, 0.25])


def test_an_integer_that_does_not_fit_is_refused():
    add = tr.ufunc(lambda a, b: a + b)
    small = tr.zeros(1, np.uint8)
    assert add(small, 255).dtype == np.uint8
    for number in (256, -1, 2**70):
        with pytest.raises(OverflowError):
            add(small, number)


def test_pythons_integers_are_signed_again_after_a_64_bit_hash():
    seed = np.uint64(2**63 + 5)

    def mixed(word):
        h = int(word)
        for _ in range(3):
            h = (h * 6364136223846793005 + int(seed)) % 2**64
        return h

    functions = [
        lambda word: mixed(word) % 3 - 1 < 0,
        lambda word: (mixed(word) >> 33) - 2**30 < 0,
        lambda word: (mixed(word) & 255) - 128 < 0,
        lambda word: int(word // 2**40) - 2**23 < 0,
        lambda word: mixed(word) >> 1,
    ]
    assert_agree(functions, np.random.default_rng(0).integers(0, 2**64, 20, np.uint64))


def test_a_real_modulo_2_to_the_64_stays_a_real():
    assert_agree([lambda x: x % 2**64], np.float32([2.5, 3 * 2.0**63]), dtype=np.float32)


def test_a_negated_exponent_gives_a_fraction():
    assert np.asarray(tr.ufunc(lambda k: tr.float32(2**-k))([0, 2, -1])).tolist() == [1, 0.25, 2]


def test_the_tuples_of_an_operator_compare_in_order():
    pairs = tr.zip(tr.asarray([3, 1, 1]), tr.asarray([0, 7, 5]))
    assert tuple(map(int, tr.reduce(pairs, lambda a, b: a if a == b else min(a, b), (99, 0)))) == (1, 5)
