#include "reference.hpp"

#include <numbers>

namespace treadle::test {
namespace {

constexpr double pi = std::numbers::pi;
constexpr Complex unit_i{0, 1};

template <class T>
Complexes widened(const Array& array) {
  const std::vector<T> numbers = array.to_vector<T>();
  return {numbers.begin(), numbers.end()};
}

Complex hankel(int order, Complex z) {
  if (z.imag() == 0) return {std::cyl_bessel_j(order, z.real()), std::cyl_neumann(order, z.real())};
  return 2 / pi * std::pow(-unit_i, order + 1) * std::cyl_bessel_k(order, z.imag());
}

}  // namespace

bool can_afford_all() { return is_thorough() || (device().prefers_tiles && !emulates_gpu()); }

bool takes_every_kernel() { return device().has_float64 && (can_afford_all() || Device::current().id() == "cpu"); }

bool takes_plans(bool on_sim) {
  return can_afford_all() || Device::current().id() == "cpu" || (on_sim && Device::current().id() == "sim");
}

std::vector<double> spread_points(Spread spread, int count, int dimensions, unsigned seed) {
  std::vector<double> points = random_numbers<double>(int64_t{count} * dimensions, 0, 1, seed);
  const std::vector<double> centres = random_numbers<double>(int64_t{4} * dimensions, 0.1, 0.9, 99);
  const int side = static_cast<int>(std::ceil(std::pow(count, 1.0 / dimensions) - 1e-9));
  for (int k = 0; k < count; ++k) {
    double* point = &points[size_t{1} * k * dimensions];
    const double radius = std::hypot(point[0] - 0.5, point[1] - 0.5, dimensions == 3 ? point[2] - 0.5 : 0);
    for (int axis = 0, digits = k; axis < dimensions; ++axis, digits /= side) {
      double& x = point[axis];
      if (spread == Spread::clustered) x = centres[k % 4 * dimensions + axis] + std::ldexp(x - 0.5, -2 * (k % 4));
      if (spread == Spread::surface) x = 0.5 + 0.5 * (x - 0.5) / radius;
      if (spread == Spread::lattice) x = digits % side / (side - 1.0);
    }
  }
  return points;
}

Array on_device(const std::vector<double>& numbers, const Shape& shape, DType real) {
  if (real == float64 || real == complex128) return asarray(numbers.data(), shape, real);
  return asarray(std::vector<float>(numbers.begin(), numbers.end()).data(), shape, real);
}

Complexes on_host(const Array& array) {
  if (array.dtype().kind() != Kind::complex)
    return array.dtype() == float32 ? widened<float>(array) : widened<double>(array);
  return array.dtype() == complex64 ? widened<std::complex<float>>(array) : widened<Complex>(array);
}

Array points_of(Spread spread, int count, int dimensions, unsigned seed, DType real) {
  return on_device(spread_points(spread, count, dimensions, seed), {count, dimensions}, real);
}

Array weights_of(const Shape& shape, unsigned seed, DType dtype) {
  return on_device(random_numbers<double>(2 * element_count(shape), -1, 1, 1000 + seed), shape, dtype);
}

double relative_error(const Complexes& actual, const Complexes& expected) {
  if (actual.size() != expected.size()) return INFINITY;
  double error = 0, size = 0;
  for (size_t k = 0; k < actual.size(); ++k)
    error += std::norm(actual[k] - expected[k]), size += std::norm(expected[k]);
  if (std::isnan(error)) return INFINITY;
  return error == 0 ? 0 : std::sqrt(error / size);
}

double relative_error(const fmm::Fields& actual, const fmm::Fields& expected) {
  const double error = relative_error(on_host(actual.potential), on_host(expected.potential));
  if (!expected.gradient) return error;
  return std::max(error, relative_error(on_host(actual.gradient.value()), on_host(*expected.gradient)));
}

Radial laplace_radial(int dimensions) {
  return [=](double r) -> std::array<Complex, 3> {
    if (dimensions == 2) return {-std::log(r) / (2 * pi), -1 / (2 * pi * r), 1 / (2 * pi * r * r)};
    return {1 / (4 * pi * r), -1 / (4 * pi * r * r), 1 / (2 * pi * r * r * r)};
  };
}

Radial helmholtz_radial(int dimensions, Complex k) {
  return [=](double r) -> std::array<Complex, 3> {
    const Complex z = k * r, quarter = unit_i / 4.0;
    if (dimensions == 2)
      return {quarter * hankel(0, z), -quarter * k * hankel(1, z),
              quarter * k * k * (hankel(2, z) - hankel(0, z)) / 2.0};
    const Complex value = std::exp(unit_i * z) / (4 * pi * r);
    return {value, value * (unit_i * z - 1.0) / r, value * (2.0 - 2.0 * unit_i * z - z * z) / (r * r)};
  };
}

double error_by_definition(const fmm::Fields& actual, const Radial& radial, const Array& sources,
                           const fmm::Weights& weights, const Array& targets) {
  const int64_t n = sources.shape(0), m = targets.shape(0), d = sources.shape(1);
  const Complexes y = on_host(sources), x = on_host(targets);
  const Complexes q = weights.charges ? on_host(*weights.charges) : Complexes(n);
  const Complexes v = weights.dipoles ? on_host(*weights.dipoles) : Complexes(n * d);
  Complexes potential(m), gradient(m * d);
  for (int64_t i = 0; i < m; ++i) {
    for (int64_t j = 0; j < n; ++j) {
      double way[3] = {};
      for (int axis = 0; axis < d; ++axis) way[axis] = x[i * d + axis].real() - y[j * d + axis].real();
      const double r = std::hypot(way[0], way[1], way[2]);
      if (r == 0) continue;
      const auto [value, slope, bend] = radial(r);
      Complex along;
      for (int axis = 0; axis < d; ++axis) along += v[j * d + axis] * (way[axis] /= r);
      potential[i] += q[j] * value - along * slope;
      for (int axis = 0; axis < d && actual.gradient; ++axis) {
        const Complex across = v[j * d + axis] - along * way[axis];
        gradient[i * d + axis] += (q[j] * slope - along * bend) * way[axis] - across * slope / r;
      }
    }
  }
  const double error = relative_error(on_host(actual.potential), potential);
  return actual.gradient ? std::max(error, relative_error(on_host(*actual.gradient), gradient)) : error;
}

double plan_error(const fmm::Kernel& kernel, const Array& sources, const fmm::Weights& weights, fmm::Options options) {
  options.dipoles = weights.dipoles.has_value();
  const fmm::Plan plan(kernel, sources, options);
  EXPECT_GT(plan.tree().level_count(), 2) << "the tree is too shallow for any expansion";
  return relative_error(plan(weights), fmm::direct(kernel, sources, weights, options));
}

}  // namespace treadle::test
