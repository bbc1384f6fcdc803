#pragma once

#include <gmock/gmock.h>

#include <complex>
#include <numbers>
#include <random>

#include "core/environment.hpp"
#include "pde/settings.hpp"
#include "support/errors.hpp"
#include "treadle/treadle.hpp"

// RK4IP on the host, straight from its definition, and what the tests of the solver share.
namespace treadle::test {

using namespace std::complex_literals;
using std::numbers::pi;
using Complex = std::complex<double>;
using Wave = std::vector<Complex>;
using Position = std::vector<double>;

inline bool has_doubles() { return Device::current().capabilities().has_float64; }
inline bool is_simulated() { return Device::current().id().starts_with("sim"); }
inline bool runs_everything() { return detail::environment_flag("TREADLE_TEST_ALL"); }
/// Compiles and long runs take most of the time, so some tests wait for TREADLE_TEST_ALL=1, at least on sim and opencl.
#define ONLY_IF_THOROUGH() \
  if (!runs_everything()) GTEST_SKIP() << "set TREADLE_TEST_ALL=1"
#define ONLY_IF_THOROUGH_OR_FAST()                                                            \
  if ((is_simulated() || Device::current().id().starts_with("opencl")) && !runs_everything()) \
  GTEST_SKIP() << "set TREADLE_TEST_ALL=1"
inline DType best_type() { return has_doubles() ? complex128 : complex64; }

inline Array to_device(const Wave& wave, const Shape& shape, DType dtype) {
  if (dtype == complex128) return asarray(wave).reshape(shape);
  return asarray(std::vector<std::complex<float>>(wave.begin(), wave.end())).reshape(shape);
}

inline Wave to_host(const Array& array) {
  const auto widened = [&](auto number) {
    const auto numbers = array.to_vector<decltype(number)>();
    return Wave(numbers.begin(), numbers.end());
  };
  if (array.dtype().kind() == Kind::real) return array.dtype() == float32 ? widened(0.0F) : widened(0.0);
  return array.dtype() == complex64 ? widened(std::complex<float>()) : widened(Complex());
}

inline double distance(const Wave& found, const Wave& expected) {
  EXPECT_EQ(found.size(), expected.size());
  double difference = 0, norm = 0;
  for (size_t k = 0; k < std::min(found.size(), expected.size()); ++k)
    difference += std::norm(found[k] - expected[k]), norm += std::norm(expected[k]);
  return std::sqrt(difference / norm);
}
inline double distance(const Array& found, const Wave& expected) { return distance(to_host(found), expected); }
inline double distance(const Array& found, const Array& expected) { return distance(found, to_host(expected)); }

/// A function's values on a centred line.
inline Wave on_line(int points, double length, const std::function<Complex(double)>& function) {
  Wave wave(points);
  for (int j = 0; j < points; ++j) wave[j] = function(length * j / points - length / 2);
  return wave;
}

/// The ground state of the trap below, moved.
inline Wave gaussian(double centre, double sign = 1) {
  return on_line(128, 20,
                 [=](double x) { return sign * std::pow(pi, -0.25) * std::exp(-(x - centre) * (x - centre) / 2); });
}

inline Wave random_wave(const Shape& shape, unsigned seed = 1) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Wave wave(element_count(shape));
  for (Complex& value : wave) value = {uniform(engine), uniform(engine)};
  return wave;
}

/// Changes the solver's settings for one scope.
class ChangedSettings {
 public:
  ChangedSettings() = default;
  ChangedSettings(const ChangedSettings&) = delete;
  ~ChangedSettings() { detail::waves::wave_settings() = before_; }
  detail::waves::WaveSettings* operator->() const { return &detail::waves::wave_settings(); }

 private:
  detail::waves::WaveSettings before_ = detail::waves::wave_settings();
};

struct HostEquation {
  pde::Box box;
  Shape grid;
  int components = 1;
  /// F - i V ψ, for all components at one point.
  std::function<Wave(const Wave& psi, const Position& x, double t)> drift;
  std::function<Complex(const Position& k, int component)> linear;
  std::function<bool(const Position& k)> keeps = [](const Position&) { return true; };

  Wave evolve(Wave psi, double start, double time, int steps) const {
    const double h = time / steps;
    const auto change = [&](const Wave& at, double t) { return filtered(rates(at, t, h), 0); };
    psi = filtered(psi, 0);
    for (int i = 0; i < steps; ++i) {
      const double t = start + i * h;
      const Wave a = filtered(psi, h / 2), k1 = filtered(change(psi, t), h / 2);
      const Wave k2 = change(plus(a, 0.5, k1), t + h / 2), k3 = change(plus(a, 0.5, k2), t + h / 2);
      const Wave k4 = change(filtered(plus(a, 1, k3), h / 2), t + h);
      psi = plus(filtered(plus(plus(a, 1.0 / 6, k1), 1.0 / 3, plus(k2, 1, k3)), h / 2), 1.0 / 6, k4);
    }
    return psi;
  }

  int64_t cells() const { return element_count(grid); }

  Position place_of(int64_t cell, bool is_mode) const {
    Position place(grid.size());
    for (auto axis = std::ssize(grid) - 1; axis >= 0; cell /= grid[axis--]) {
      const auto n = static_cast<double>(grid[axis]), j = static_cast<double>(cell % grid[axis]);
      const double length = box[axis].high - box[axis].low;
      place[axis] = is_mode ? 2 * pi * (2 * j < n ? j : j - n) / length : box[axis].low + j * length / n;
    }
    return place;
  }

 private:
  static Wave plus(Wave a, double weight, const Wave& b) {
    for (size_t k = 0; k < a.size(); ++k) a[k] += weight * b[k];
    return a;
  }

  Wave rates(Wave psi, double t, double h) const {
    for (int64_t first = 0; first < std::ssize(psi); first += components * cells()) {
      for (int64_t cell = 0; cell < cells(); ++cell) {
        Wave here(components);
        for (int c = 0; c < components; ++c) here[c] = psi[first + c * cells() + cell];
        here = drift(here, place_of(cell, false), t);
        for (int c = 0; c < components; ++c) psi[first + c * cells() + cell] = h * here[c];
      }
    }
    return psi;
  }

  Wave transformed(Wave wave, int sign) const {
    int64_t stride = cells();
    for (const int64_t n : grid) {
      stride /= n;
      Wave roots(n), next(wave.size());
      for (int64_t j = 0; j < n; ++j) roots[j] = std::polar(1 / std::sqrt(n), sign * 2 * pi * double(j) / double(n));
      for (int64_t at = 0; at < std::ssize(wave); ++at) {
        const int64_t k = at / stride % n;
        for (int64_t j = 0; j < n; ++j) next[at] += wave[at + (j - k) * stride] * roots[j * k % n];
      }
      wave = next;
    }
    return wave;
  }

  Wave filtered(const Wave& wave, double time) const {
    Wave modes = transformed(wave, -1);
    for (int64_t at = 0; at < std::ssize(modes); ++at) {
      const Position k = place_of(at % cells(), true);
      modes[at] *= keeps(k) ? std::exp(time * linear(k, static_cast<int>(at / cells() % components))) : 0;
    }
    return transformed(modes, 1);
  }
};

/// i dψ/dt = -ψ''/2 + (trap x²/2 - drive x sin 2t + g |ψ|²) ψ. All such equations share their kernels.
inline pde::Equation schroedinger(double length, double g, double trap = 0, double drive = 0) {
  return {.box = {length},
          .drift = [=](Value psi, Value, Value) { return -1i * g * abs2(psi[0]) * psi[0]; },
          .potential = [=](Value x, Value t) { return trap * x[0] * x[0] / 2 - drive * x[0] * sin(2 * t); }};
}

/// dz = i z ∘ dW, and a second component that adds up W.
inline pde::Equation kubo() {
  return {.diffusion = [](Value z, Value, Value, Value dw) { return tuple({1i * z[0] * dw[0], dw[0]}); }};
}
inline Array kubo_start(int64_t paths) {
  Wave start(2 * paths);
  for (int64_t k = 0; k < paths; ++k) start[2 * k] = 1;
  return to_device(start, {paths, 2}, best_type());
}
inline pde::Observable first_component() {
  return {[](Value psi, Value, Value) { return psi[0]; }};
}

}  // namespace treadle::test
