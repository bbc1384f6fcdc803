#include "fft/butterfly.hpp"

#include <numbers>
#include <numeric>

namespace treadle::detail::fourier {
namespace {

/// The point times e^(-2πi k/n).
Point turned(const Point& point, int k, int n) {
  if (k == 0) return point;
  if (4 * k >= n && n % 4 == 0) return turned({point.im, -point.re}, k - n / 4, n);
  const std::complex<double> root(root_of_unity(k, n));
  if (8 * k == n) return Point{point.re + point.im, point.im - point.re}.scaled(root.real());
  return point * Point{root.real(), root.imag()};
}

/// Bins k and n - k share their sums over the cosines and over the sines.
Points odd_butterfly(const Points& points) {
  const auto n = static_cast<int>(points.size());
  Points sums, differences, bins(n, points[0]);
  for (int j = 1; j <= n / 2; ++j) {
    sums.push_back(points[j] + points[n - j]);
    differences.push_back(points[j] - points[n - j]);
    bins[0] = bins[0] + sums.back();
  }
  for (int k = 1; k <= n / 2; ++k) {
    Point even = points[0], odd;
    for (int j = 1; j <= n / 2; ++j) {
      const std::complex<double> root(root_of_unity(j * k % n, n));
      const Point term = differences[j - 1].scaled(root.imag());
      even = even + sums[j - 1].scaled(root.real());
      odd = j == 1 ? term : odd + term;
    }
    bins[k] = {even.re - odd.im, even.im + odd.re};
    bins[n - k] = {even.re + odd.im, even.im - odd.re};
  }
  return bins;
}

}  // namespace

std::complex<long double> root_of_unity(int64_t k, int64_t n) {
  // Whole quarter turns are exact, and leave an angle that needs no further reduction.
  const int64_t quarters = (8 * k + n) / (2 * n);
  const long double angle = std::numbers::pi_v<long double> / 2 * static_cast<long double>(4 * k - quarters * n) / n;
  std::complex<long double> root(std::cos(angle), -std::sin(angle));
  for (int turn = 0; turn < quarters % 4; ++turn) root = {root.imag(), -root.real()};
  return root;
}

int64_t least_factor(int64_t n) {
  for (int64_t factor = 2; factor <= n / factor; ++factor) {
    if (n % factor == 0) return factor;
  }
  return n;
}

Points butterfly(const Points& points) {
  const auto n = static_cast<int>(points.size());
  if (n == 2) return {points[0] + points[1], points[0] - points[1]};
  const int height = n > 4 && n % 4 == 0 ? 4 : static_cast<int>(least_factor(n)), width = n / height;
  if (width == 1) return odd_butterfly(points);

  // Coprime sides need no twiddles, if the points are taken in Good and Thomas's order.
  const bool is_coprime = std::gcd(height, width) == 1;
  std::vector<Points> rows(height);
  for (int j = 0; j < width; ++j) {
    Points column;
    for (int i = 0; i < height; ++i) column.push_back(points[(i * width + j * (is_coprime ? height : 1)) % n]);
    column = butterfly(column);
    for (int i = 0; i < height; ++i) rows[i].push_back(turned(column[i], is_coprime ? 0 : i * j, n));
  }
  for (Points& row : rows) row = butterfly(row);
  Points bins;
  for (int k = 0; k < n; ++k) bins.push_back(rows[k % height][is_coprime ? k % width : k / height]);
  return bins;
}

void twiddle(Points& points, const std::function<Point(int)>& power, const Point* common) {
  constexpr int span = 4;
  const auto count = static_cast<int>(points.size());
  Points fine(span);
  for (int q = 1; q < std::min(span, count); ++q) fine[q] = power(q);
  if (common != nullptr) points[0] = points[0] * *common;
  Point coarse = common != nullptr ? *common : Point();
  for (int q = 1; q < count; ++q) {
    if (q % span == 0) coarse = common != nullptr ? *common * power(q) : power(q);
    const bool is_fine = q < span && common == nullptr;
    points[q] = points[q] * (q % span == 0 ? coarse : is_fine ? fine[q] : coarse * fine[q % span]);
  }
}

}  // namespace treadle::detail::fourier
