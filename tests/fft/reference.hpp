#pragma once

#include <numbers>

#include "support/data.hpp"

// Transforms straight from their definition, in long double.
namespace treadle::test {

using Exact = std::vector<std::complex<long double>>;

#define REQUIRE_THOROUGH() \
  if (!treadle::test::is_thorough()) GTEST_SKIP() << "it runs with TREADLE_TEST_ALL=1"

/// Parts between -1 and 1, which are exact in single precision.
inline Array noise(const Shape& shape, DType dtype = complex64, unsigned seed = 1) {
  const int parts = dtype.kind() == Kind::complex ? 2 : 1;
  const std::vector<float> singles = random_numbers<float>(parts * element_count(shape), -1, 1, seed);
  if (dtype.size() == 4 * parts) return asarray(singles.data(), shape, dtype);
  return asarray(std::vector<double>(singles.begin(), singles.end()).data(), shape, dtype);
}

inline Exact exact(const Array& array) {
  const auto widened = [](const auto& elements) { return Exact(elements.begin(), elements.end()); };
  if (array.dtype() == float32) return widened(array.to_vector<float>());
  if (array.dtype() == float64) return widened(array.to_vector<double>());
  if (array.dtype() == complex64) return widened(array.to_vector<std::complex<float>>());
  return widened(array.to_vector<std::complex<double>>());
}

inline Exact unit_roots(int64_t n, int sign) {
  Exact roots(n);
  for (int64_t k = 0; k < n; ++k) roots[k] = std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * k / n);
  return roots;
}

/// One bin of a line.
inline std::complex<long double> bin_of(const std::complex<long double>* line, int64_t stride, const Exact& roots,
                                        int64_t k) {
  // Plain numbers keep this quick in an unoptimised build.
  const auto *x = reinterpret_cast<const long double*>(line), *w = reinterpret_cast<const long double*>(roots.data());
  long double re = 0, im = 0;
  for (int64_t j = 0, power = 0, n = std::ssize(roots); j < n; ++j, x += 2 * stride) {
    re += x[0] * w[2 * power] - x[1] * w[2 * power + 1];
    im += x[0] * w[2 * power + 1] + x[1] * w[2 * power];
    power += power + k < n ? k : k - n;
  }
  return {re, im};
}

/// A `sign` of 1 gives the inverse, with its division.
inline Exact dft(Exact points, const Shape& shape, const std::vector<int>& axes, int sign = -1) {
  for (const int axis : axes) {
    const int64_t n = shape[axis], stride = element_count(Shape(shape.begin() + axis + 1, shape.end()));
    const Exact roots = unit_roots(n, sign), before = points;
    for (int64_t flat = 0; flat < std::ssize(points); ++flat) {
      const int64_t k = flat / stride % n;
      points[flat] = bin_of(&before[flat - k * stride], stride, roots, k) / (sign > 0 ? n : 1.0L);
    }
  }
  return points;
}

/// Whether the relative L2 error is within ε log₂(2 · points).
inline testing::AssertionResult is_accurate(const Exact& actual, const Exact& expected, DType dtype, int64_t points) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << actual.size() << " elements";
  long double error = 0, total = 0;
  for (size_t k = 0; k < actual.size(); ++k)
    error += std::norm(actual[k] - expected[k]), total += std::norm(expected[k]);
  const double epsilon = dtype == complex64 || dtype == float32 ? 0x1p-23 : 0x1p-52;
  const long double relative = std::sqrt(error / total) / epsilon;
  if (relative <= std::log2(2 * points)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "an error of " << relative << " ε on " << points << " points of "
                                     << dtype.name();
}

inline testing::AssertionResult is_accurate(const Array& actual, const Exact& expected, int64_t points) {
  return is_accurate(exact(actual), expected, actual.dtype(), points);
}

inline int64_t points_of(const Shape& shape, const std::vector<int>& axes) {
  int64_t points = 1;
  for (const int axis : axes) points *= shape[axis];
  return points;
}

}  // namespace treadle::test
