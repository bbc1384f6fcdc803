#pragma once

#include "support/data.hpp"
#include "treadle/fmm.hpp"

// Points and weights, and their sums on the host.
namespace treadle::test {

using Complex = std::complex<double>;
using Complexes = std::vector<Complex>;

enum class Spread : uint8_t {
  uniform,
  /// Clumps of very different sizes, which make a deep tree.
  clustered,
  /// A circle or a sphere.
  surface,
  /// A regular grid, on which many points lie on the faces of boxes.
  lattice,
};

/// What a direct sum may differ by from one on the host.
inline double rounding() { return device().has_float64 ? 1e-13 : 1e-5; }
/// Each kernel, precision and choice of fields compiles code of its own, so only quick devices get them all.
bool takes_every_kernel();
bool takes_plans(bool on_sim);
/// Whether the run is thorough, or on a real GPU.
bool can_afford_all();

/// Coordinates, point by point, within about a unit cube.
std::vector<double> spread_points(Spread spread, int count, int dimensions, unsigned seed = 1);
/// These convert on the host, so that they compile nothing.
Array on_device(const std::vector<double>& numbers, const Shape& shape, DType real = widest_real());
Complexes on_host(const Array& array);

Array points_of(Spread spread, int count, int dimensions, unsigned seed = 1, DType real = widest_real());
/// Of either sign, so that their fields cancel. They are complex if `dtype` is.
Array weights_of(const Shape& shape, unsigned seed = 1, DType dtype = widest_real());

double relative_error(const Complexes& actual, const Complexes& expected);
/// The larger of the errors of the potential and of the gradient.
double relative_error(const fmm::Fields& actual, const fmm::Fields& expected);

/// G and its first two derivatives at a distance.
using Radial = std::function<std::array<Complex, 3>(double r)>;
Radial laplace_radial(int dimensions);
/// In two dimensions, k must be positive or imaginary.
Radial helmholtz_radial(int dimensions, Complex k);

/// The same, beside a sum over all pairs on the host. It takes one vector of weights.
double error_by_definition(const fmm::Fields& actual, const Radial& radial, const Array& sources,
                           const fmm::Weights& weights, const Array& targets);

/// The error of a plan beside the direct sum.
double plan_error(const fmm::Kernel& kernel, const Array& sources, const fmm::Weights& weights, fmm::Options options);

}  // namespace treadle::test

/// Trees and plans take dozens of kernels, which are slow to compile and to simulate.
#define REQUIRE_PLANS(on_sim) \
  if (!treadle::test::takes_plans(on_sim)) GTEST_SKIP() << "the device gets only the direct sum"

#define REQUIRE_EVERY_KERNEL() \
  if (!treadle::test::takes_every_kernel()) GTEST_SKIP() << "the device gets a subset of the kernels"

#define REQUIRE_THOROUGH()                                                      \
  if (!treadle::test::can_afford_all() || !treadle::test::device().has_float64) \
  GTEST_SKIP() << "it takes float64, and a GPU or TREADLE_TEST_ALL=1"
