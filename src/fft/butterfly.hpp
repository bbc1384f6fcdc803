#pragma once

#include <complex>
#include <functional>

#include "treadle/lang/math.hpp"

// Complex arithmetic and short transforms, as straight-line traced code.
namespace treadle::detail::fourier {

/// A complex number as its parts, whose product is not guarded against infinities.
struct Point {
  static Point of(const Value& number) { return {real(number), imag(number)}; }
  Point conjugate() const { return {re, -im}; }
  Point scaled(const Operand& factor) const { return {re * factor, im * factor}; }

  friend Point operator+(const Point& a, const Point& b) { return {a.re + b.re, a.im + b.im}; }
  friend Point operator-(const Point& a, const Point& b) { return {a.re - b.re, a.im - b.im}; }
  friend Point operator*(const Point& a, const Point& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  Value re, im;
};
using Points = std::vector<Point>;

/// e^(-2πi k/n), on the host.
std::complex<long double> root_of_unity(int64_t k, int64_t n);

/// The least prime that divides `n`; 1 for 1.
int64_t least_factor(int64_t n);

/// The forward transform of a few points, in natural order.
Points butterfly(const Points& points);

/// Bin k of 2m reals, from bins k and m - k of the m complex numbers that they form in pairs. The factor is
/// (1 - i e^(-πi k/m)) / 2. With all bins conjugated, the same step leads back.
inline Point untangled(const Point& bin, const Point& mirror, const Point& factor) {
  return mirror.conjugate() + (bin - mirror.conjugate()) * factor;
}

/// Multiplies point q by w^q, and by `common` if that is given. It asks `power` for few powers of w, and forms each of
/// the others as a product of two.
void twiddle(Points& points, const std::function<Point(int exponent)>& power, const Point* common = nullptr);

}  // namespace treadle::detail::fourier
