"""`clmath`."""

import math
from fractions import Fraction

import numpy as np
import pytest
from compat_array.cl_checks import check, needs_float64

X = np.float32([0.125, 0.3, 0.45, 0.8])
NUMPY_NAMES = "cbrt ceil cos cosh exp exp2 expm1 fabs floor log log2 log10 log1p rint sin sinh sqrt tan tanh trunc"
REFERENCES = {
    **{name: getattr(np, name) for name in NUMPY_NAMES.split()},
    **{name: getattr(math, name) for name in ("acos", "asin", "asinh", "atan", "atanh", "erf", "erfc", "lgamma")},
    **{f"{name}pi": lambda x, name=name: getattr(math, name)(x) / math.pi for name in ("acos", "asin", "atan")},
    **{f"{name}pi": lambda x, name=name: getattr(math, name)(x * math.pi) for name in ("cos", "sin", "tan")},
    "exp10": lambda x: 10**x,
    "ilogb": lambda x: math.frexp(x)[1] - 1,
    "logb": lambda x: math.frexp(x)[1] - 1,
    "tgamma": math.gamma,
}


def test_functions_of_one_real(ours):
    x, names = ours.put(X), list(REFERENCES)
    for group in (names[k : k + 10] for k in range(0, len(names), 10)):
        # One kernel computes a row for each function of the group.
        row = ours.put(np.arange(len(group), dtype=np.int32)[:, None])
        table = sum((row == k) * getattr(ours.clmath, name)(x) for k, name in enumerate(group))
        check(table, np.float32([[REFERENCES[name](float(value)) for value in X] for name in group]), rtol=2e-6)
    check(ours.clmath.acosh(x + 1), np.arccosh(X + 1), rtol=2e-6)
    assert np.isnan(ours.clmath.nan(x).get()).all()
    with pytest.raises(TypeError, match="astype"):
        ours.clmath.exp10(x.astype(np.int32))


def test_rounding_and_parts(both):
    host = np.float32([-2.5, 0.5, 1.25, 6])
    x = both.put(host)
    check(both.clmath.round(x), np.float32([-3, 1, 1, 6]))
    for name in "frexp", "modf":
        for part, expected in zip(getattr(both.clmath, name)(x), getattr(np, name)(host), strict=True):
            check(part, expected)
    check(both.clmath.ldexp(x, x), np.ldexp(host, host.astype(np.int32)))


def test_functions_of_two_reals_and_of_complex_numbers(ours):
    x, y, clmath = ours.put(X), ours.put(X[::-1]), ours.clmath
    angles = np.arctan2(X, X[::-1])
    check(clmath.atan2(x, y) + clmath.atan2pi(x, y) + clmath.fmod(x, y), angles + angles / np.pi + X % X[::-1], 2e-6)
    check(clmath.exp(x + 1j * y), np.exp(X + 1j * X[::-1]), rtol=2e-6)


def exact_j(n, z):
    """The power series, in rational arithmetic."""
    x, y = Fraction(z.real) / 2, Fraction(z.imag) / 2
    real, imag, total = Fraction(1), Fraction(0), [0, 0]
    for k in range(1, n + 1):
        real, imag = (real * x - imag * y) / k, (real * y + imag * x) / k
    x, y = y * y - x * x, -2 * x * y
    for k in range(1, 60 + 2 * int(abs(z))):
        total = [total[0] + real, total[1] + imag]
        real, imag = (real * x - imag * y) / (k * (k + n)), (real * y + imag * x) / (k * (k + n))
    return complex(*total)


@needs_float64
@pytest.mark.parametrize("n", [0, 1, 7, 40])
def test_bessel_j(ours, n):
    z = np.array([0, 2**-12, -1.25, 9.5, 250, 3 + 4j, -20 - 7j, 0.5j, 240 - 3j])
    expected = np.array([exact_j(n, value) for value in z])
    check(ours.clmath.bessel_jn(n, ours.put(z)), expected, rtol=1e-12)
    check(ours.clmath.bessel_jn(-n, ours.put(z[:5].real)), (-1) ** n * expected[:5].real, rtol=1e-12)


@needs_float64
def test_bessel_y_and_hankel(both):
    """The Wronskians tie these to J, and published values leave no room for a multiple of J."""
    host = np.array([1, 0.001, 1.75, 30, 5000])
    x, clmath = both.put(host), both.clmath
    assert clmath.bessel_yn(0, x).get()[0] == pytest.approx(0.08825696421567696, rel=1e-13)
    j3, j4, y3, y4 = (function(n, x).get() for function in (clmath.bessel_jn, clmath.bessel_yn) for n in (3, 4))
    np.testing.assert_allclose(j4 * y3 - j3 * y4, 2 / (np.pi * host), rtol=1e-11)


@needs_float64
def test_hankel(ours):
    z = np.array([1, 0.25 - 1j, -1 + 0.5j, 2j, -6 + 1j, 4 - 2j, -3 - 1j, 30 + 20j])
    h0, h1 = (part.get() for part in ours.clmath.hankel_01(ours.put(z)))
    assert h0[0] == pytest.approx(0.7651976865579666 + 0.08825696421567696j, rel=1e-14)
    assert h0[3] == pytest.approx(-2j / np.pi * 0.11389387274953344, rel=1e-14)  # K0(2)
    j0, j1 = (np.array([exact_j(n, value) for value in z]) for n in (0, 1))
    np.testing.assert_allclose(j1 * h0 - j0 * h1, 2j / (np.pi * z), rtol=1e-12)


@needs_float64
def test_bessel_functions_at_their_edges(ours):
    x = ours.put([0, -1, np.inf, np.nan, 1e-300])
    check(ours.clmath.bessel_yn(5, x), [-np.inf, np.nan, 0, np.nan, -np.inf])
    check(ours.clmath.bessel_jn(2, x[2:]), [0, np.nan, 0])
    with pytest.raises(ValueError, match="order"):
        ours.clmath.bessel_jn(10**6, x)
    with pytest.raises(TypeError, match="complex"):
        ours.clmath.hankel_01(x)
