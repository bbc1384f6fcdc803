// The transform to and from the eigenfunctions of the harmonic oscillator.

#include <cmath>
#include <numbers>

#include "algorithms/axes/order.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/plan/stock.hpp"

namespace treadle::computations {
namespace {

using detail::fail;

/// Its range holds e^(-x²/2) at the outermost of this many points.
using Wide = long double;
constexpr int64_t most_points = 8192;

/// The recurrence of the functions φn.
class Oscillator {
 public:
  explicit Oscillator(int64_t count) : values_(count) {
    for (int64_t n = 0; n < count; ++n) roots_.push_back(std::sqrt(static_cast<Wide>(n) / 2));
  }

  /// The first `count` of them.
  const std::vector<Wide>& at(Wide x) {
    values_[0] = std::exp(-x * x / 2) / std::pow(std::numbers::pi_v<Wide>, 0.25L);
    for (size_t n = 1; n < values_.size(); ++n)
      values_[n] = (x * values_[n - 1] - (n > 1 ? roots_[n - 1] * values_[n - 2] : 0)) / roots_[n];
    return values_;
  }

 private:
  std::vector<Wide> roots_, values_;
};

/// The WKB estimate of root k of Hn, counted from the largest.
Wide estimate_root(int64_t k, int64_t n) {
  const Wide area = std::numbers::pi_v<Wide> * static_cast<Wide>(4 * k + 3) / static_cast<Wide>(2 * n + 1);
  Wide angle = std::cbrt(6 * area);
  for (int step = 0; step < 8; ++step) angle -= (angle - std::sin(angle) - area) / (1 - std::cos(angle));
  return std::sqrt(static_cast<Wide>(2 * n + 1)) * std::cos(angle / 2);
}

/// The matrix that takes one axis from the grid to the modes, or back.
struct AxisMatrix {
  AxisMatrix(int axis, int64_t modes, const HarmonicOptions& options) : axis(axis) {
    const HarmonicGrid grid = harmonic_grid(modes, options.order);
    const auto points = static_cast<int64_t>(grid.points.size());
    shape = options.inverse ? Shape{points, modes} : Shape{modes, points};
    elements.resize(points * modes);
    Oscillator functions(modes);
    for (int64_t j = 0; j < points; ++j) {
      const std::vector<Wide>& values = functions.at(grid.points[j]);
      for (int64_t n = 0; n < modes; ++n) {
        elements[options.inverse ? j * modes + n : n * points + j] =
            static_cast<double>(options.inverse ? values[n] : values[n] * grid.weights[j]);
      }
    }
  }

  Array upload(DType real) const {
    if (real == float64) return asarray(elements.data(), shape, real);
    const std::vector<float> rounded(elements.begin(), elements.end());
    return asarray(rounded.data(), shape, real);
  }

  void apply(const Source& from, const Sink& to) const {
    const Shape& whole = from.shape();
    const int64_t outer = element_count({whole.begin(), whole.begin() + axis});
    const int64_t inner = element_count({whole.begin() + axis + 1, whole.end()});
    const auto lines = [&](const detail::CodePointer& code, int64_t length) {
      return detail::reshaped(code, inner == 1 ? Shape{outer, length} : Shape{outer, length, inner});
    };
    const Source values(lines(from.code(), shape[1]));
    const Sink results(lines(to.code(), shape[0]));
    const Array matrix = upload(detail::real_type(from.dtype()));
    inner == 1 ? treadle::matmul(values, matrix, results, {.transpose_b = true})
               : treadle::matmul(matrix, values, results);
  }

  int axis;
  Shape shape;
  std::vector<double> elements;
};

}  // namespace

HarmonicGrid harmonic_grid(int64_t modes, int order) {
  if (modes < 1 || order < 1)
    fail<ValueError>("harmonic_grid: modes is {} and order {}, but both must be at least 1", modes, order);
  const int64_t n = (std::min(modes, most_points + 1) - 1) * (int64_t{order} + 1) / 2 + 1;
  if (n > most_points)
    fail<ValueError>("harmonic_grid: {} modes of order {} need more than {} points", modes, order, most_points);

  const Wide scale = std::sqrt(2 / (static_cast<Wide>(order) + 1)), count = static_cast<Wide>(n);
  HarmonicGrid grid{std::vector<double>(n), std::vector<double>(n)};
  Oscillator functions(n + 1);
  for (int64_t k = 0; 2 * k < n; ++k) {
    Wide root = 2 * k + 1 == n ? 0 : estimate_root(k, n);
    // φn'' vanishes with φn, so each of Newton's steps triples the digits.
    for (int step = 0; step < 3; ++step) {
      const std::vector<Wide>& values = functions.at(root);
      root -= values[n] / (std::sqrt(2 * count) * values[n - 1] - root * values[n]);
    }
    // This is the Gauss-Hermite weight times e^(root²), without either's range.
    const Wide before = functions.at(root)[n - 1];
    grid.weights[k] = grid.weights[n - 1 - k] = static_cast<double>(scale / (count * before * before));
    grid.points[k] = static_cast<double>(-scale * root);
    grid.points[n - 1 - k] = static_cast<double>(scale * root);
  }
  return grid;
}

Computation harmonic_transform(const ArrayType& modes, const HarmonicOptions& options) {
  const std::string name = "harmonic_transform";
  if (!modes.dtype.is_floating()) fail<TypeError>("{}: modes is of {}, but must be real or complex", name, modes.dtype);
  const auto matrices = std::make_shared<std::vector<AxisMatrix>>();
  Shape grid = modes.shape;
  for (const int axis : detail::checked_axes(options.axes, modes.shape, name))
    grid[axis] = matrices->emplace_back(axis, modes.shape[axis], options).shape[options.inverse ? 0 : 1];

  const auto body = [matrices](const Arguments& given) {
    Source values = given.source("input");
    if (matrices->empty()) return evaluate(values, given.sink("output"));
    for (const AxisMatrix& matrix : std::span(*matrices).first(matrices->size() - 1)) {
      Shape shape = values.shape();
      shape[matrix.axis] = matrix.shape[0];
      const Array partial = empty(shape, values.dtype());
      matrix.apply(values, partial);
      values = partial;
    }
    matrices->back().apply(values, given.sink("output"));
  };
  const ArrayType samples(grid, modes.dtype);
  return {{output("output", options.inverse ? samples : modes), input("input", options.inverse ? modes : samples)},
          body,
          {name, true}};
}

}  // namespace treadle::computations
