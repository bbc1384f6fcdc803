"""Bessel's and Hankel's functions of whole orders, in double precision."""

import functools

import numpy as np

import treadle as tr

#: Recurrences take as many steps as the order, and for some complex arguments as its square.
MAX_ORDER = 1000

_FUNCTIONS = r"""
#define ADD cdouble_add
#define MUL cdouble_mul
#define SCALE cdouble_rmul
#define SERIES_RADIUS 1.5

typedef struct { cdouble_t zero, one; } orders;

cdouble_t times_i(cdouble_t z) { return cdouble_new(-z.imag, z.real); }

// H = J + iY, from the power series of both.
orders hankel_by_series(cdouble_t z) {
  const cdouble_t half_z = SCALE(0.5, z), ratio = cdouble_neg(MUL(half_z, half_z));
  const cdouble_t logarithm = cdouble_addr(cdouble_log(half_z), 0.57721566490153286);
  cdouble_t term = cdouble_new(1, 0), sum0 = cdouble_new(0, 0), sum1 = sum0;
  double harmonic = 0;
  for (int k = 1; k < 15; ++k) {
    const cdouble_t weight = cdouble_addr(times_i(SCALE(M_2_PI, cdouble_addr(logarithm, -harmonic))), 1);
    sum0 = ADD(sum0, MUL(term, weight));
    sum1 = ADD(sum1, SCALE(1.0 / k, MUL(term, ADD(weight, cdouble_new(0, -M_1_PI / k)))));
    harmonic += 1.0 / k;
    term = SCALE(1.0 / (k * k), MUL(term, ratio));
  }
  const orders h = {sum0, ADD(MUL(half_z, sum1), times_i(cdouble_rdivide(-M_2_PI, z)))};
  return h;
}

// Hankel's integrals of exp(-t^2) t^(2v) (1 + i t^2 / 2z)^(v - 1/2), by the trapezoid rule. It converges exponentially
// while the branch points keep away from real t: above the real axis beyond the series' radius, and far right.
orders hankel_by_integral(cdouble_t z) {
  const double step = 0.16;
  const cdouble_t w = times_i(cdouble_rdivide(0.5, z));
  cdouble_t sum0 = cdouble_new(0.5, 0), sum1 = cdouble_new(0, 0);
  for (int k = 1; k <= 40; ++k) {
    const double u = k * step * k * step, weight = exp(-u);
    const cdouble_t root = cdouble_sqrt(cdouble_addr(SCALE(u, w), 1));
    sum0 = ADD(sum0, cdouble_rdivide(weight, root));
    sum1 = ADD(sum1, SCALE(weight * u, root));
  }
  const cdouble_t wave = SCALE(step * M_2_PI, cdouble_divide(cdouble_exp(times_i(z)), cdouble_sqrt(z)));
  const orders h = {MUL(MUL(wave, cdouble_new(1, -1)), sum0), MUL(MUL(wave, cdouble_new(-2, -2)), sum1)};
  return h;
}

// Orders 0 and 1 lead to the others, stably for H and Y, and for J up to about the size of a real argument.
cdouble_t recur_upwards(int n, cdouble_t z, orders f) {
  for (int k = 1; k <= n && !isinf(f.zero.real); ++k) {
    const orders next = {f.one, cdouble_sub(MUL(cdouble_rdivide(2.0 * k, z), f.one), f.zero)};
    f = next;
  }
  return f.zero;
}

// Miller's method on the ratios J(k) / J(k - 1), scaled by exp(cz) = J(0) + 2 sum c^k J(k) for the c = i or -i that
// makes it large.
cdouble_t bessel_j_downwards(int n, cdouble_t z) {
  const double size = cdouble_abs(z);
  const cdouble_t c = cdouble_new(0, z.imag < 0 ? 1 : -1);
  cdouble_t ratio = cdouble_new(0, 0), sum = ratio, product = cdouble_new(1, 0);
  for (int k = (int)(fmax((double)n, size) + 20 + 12 * cbrt(size)); k > 0; --k) {
    cdouble_t divisor = cdouble_addr(cdouble_neg(MUL(z, ratio)), 2.0 * k);
    if (divisor.real == 0 && divisor.imag == 0) divisor.real = 1e-100;
    ratio = cdouble_divide(z, divisor);
    sum = MUL(MUL(c, ratio), cdouble_addr(sum, 1));
    if (k <= n) product = MUL(product, ratio);
  }
  return MUL(product, cdouble_divide(cdouble_exp(MUL(c, z)), cdouble_addr(SCALE(2, sum), 1)));
}

cdouble_t bessel_j(int order, cdouble_t z) {
  const int n = order < 0 ? -order : order;
  const double size = cdouble_abs(z), sign = n % 2 && (order < 0) != (z.real < 0) ? -1 : 1;
  if (!isfinite(size)) return cdouble_new(isinf(z.real) && z.imag == 0 ? 0 : NAN, 0);
  if (z.real < 0) z = cdouble_neg(z);
  if (size < 200 || size <= (z.imag == 0 ? n : n * n)) return SCALE(sign, bessel_j_downwards(n, z));
  const orders first = hankel_by_integral(z), second = hankel_by_integral(cdouble_conj(z));
  const orders twice = {ADD(first.zero, cdouble_conj(second.zero)), ADD(first.one, cdouble_conj(second.one))};
  return SCALE(0.5 * sign, recur_upwards(n, z, twice));
}

// Of order 0 or 1. Below the real axis, it is 2J less the function of the second kind.
cdouble_t hankel(int n, cdouble_t z) {
  const bool is_near = cdouble_abs(z) < SERIES_RADIUS, is_below = z.imag < 0;
  const cdouble_t above = cdouble_new(z.real, fabs(z.imag));
  orders both;
  if (is_near) both = hankel_by_series(is_below ? z : above); else both = hankel_by_integral(above);
  const cdouble_t h = n == 0 ? both.zero : both.one;
  return is_below && !is_near ? cdouble_sub(SCALE(2, bessel_j(n, z)), cdouble_conj(h)) : h;
}

cdouble_t bessel_y(int order, cdouble_t z) {
  const int n = order < 0 ? -order : order;
  const double x = z.real, sign = order < 0 && n % 2 ? -1 : 1;
  if (!(x > 0) || isinf(x)) return cdouble_new(x == 0 ? -sign * INFINITY : x > 0 ? 0 : NAN, 0);
  const orders y = {cdouble_new(hankel(0, z).imag, 0), cdouble_new(hankel(1, z).imag, 0)};
  return cdouble_new(sign * recur_upwards(n, z, y).real, 0);
}
"""


@functools.cache
def snippet(name: str) -> tr.Snippet:
    """`bessel_j`, `bessel_y` or `hankel`, of an order and an array of complex128."""
    parameters = "int order, const cdouble_t *z"
    return tr.Snippet(parameters, f"{name}(order, z[i])", result=np.complex128, name=name, preamble=_FUNCTIONS)
