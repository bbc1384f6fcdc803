#include "reference.hpp"

namespace treadle::test {
namespace {

double direct_error(const fmm::Kernel& kernel, const Radial& radial, int d, DType dtype = widest_real()) {
  const Array sources = points_of(Spread::clustered, 40, d), targets = points_of(Spread::uniform, 35, d, 2);
  const fmm::Weights weights{weights_of({40}, 1, dtype), weights_of({40, d}, 2, dtype)};
  const fmm::Fields fields = fmm::direct(kernel, sources, weights, {.targets = targets, .gradient = true});
  return error_by_definition(fields, radial, sources, weights, targets);
}

TEST(DirectSum, FollowsItsDefinitionAroundEachTileEdge) {
  const std::pair<int, int> sizes[] = {{0, 0},   {0, 5},   {5, 0},   {1, 1},   {3, 31},  {31, 32},  {32, 33}, {33, 64},
                                       {65, 65}, {4, 255}, {5, 256}, {7, 257}, {513, 9}, {2047, 2}, {3100, 3}};
  for (const auto& [n, m] : sizes) {
    const Array sources = points_of(Spread::uniform, n, 3), targets = points_of(Spread::uniform, m, 3, 2);
    const fmm::Weights weights{weights_of({n})};
    const fmm::Fields fields = fmm::direct(fmm::Laplace(), sources, weights, {.targets = targets});
    EXPECT_EQ(fields.potential.shape(), Shape{m});
    EXPECT_FALSE(fields.gradient);
    EXPECT_LE(error_by_definition(fields, laplace_radial(3), sources, weights, targets), rounding()) << n << ", " << m;
  }
}

TEST(DirectSum, DropsCoincidentPairsWhateverTheirIndices) {
  const Array points = on_device({1, 2, 3, 1, 2, 5, 1, 2, 3}, {3, 3});
  const Array potential = fmm::direct(fmm::Laplace(), points, {on_device({1, 8, 3}, {3})}).potential;
  EXPECT_LE(relative_error(on_host(potential), {1 / M_PI, 0.5 / M_PI, 1 / M_PI}), rounding());
}

TEST(DirectSum, TakesAnyUnitOfLength) {
  const double huge = device().has_float64 ? 1e100 : 1e15;
  for (const double unit : {huge, 1 / huge}) {
    std::vector<double> numbers = spread_points(Spread::uniform, 50, 3);
    for (double& number : numbers) number *= unit;
    const Array points = on_device(numbers, {50, 3});
    const fmm::Weights weights{weights_of({50})};
    const fmm::Fields fields = fmm::direct(fmm::Laplace(), points, weights);
    EXPECT_LE(error_by_definition(fields, laplace_radial(3), points, weights, points), rounding());
  }
}

TEST(DirectSum, HasTheDipolesAndGradientsOfLaplace) {
  EXPECT_LE(direct_error(fmm::Laplace(), laplace_radial(3), 3), rounding());
  if (takes_every_kernel()) {
    EXPECT_LE(direct_error(fmm::Laplace(), laplace_radial(2), 2), rounding());
  }
}

TEST(DirectSum, HasThoseOfHelmholtzInThePlane) {
  for (const double k : {1e-3, 2.0, 40.0})
    EXPECT_LE(direct_error(fmm::Helmholtz(k), helmholtz_radial(2, k), 2), 10 * rounding()) << k;
  if (takes_every_kernel()) {
    EXPECT_LE(direct_error(fmm::Helmholtz({0, 7}), helmholtz_radial(2, {0, 7}), 2, complex128), 10 * rounding());
  }
}

TEST(DirectSum, HasThoseOfHelmholtzInSpace) {
  for (const Complex k : {Complex(30, 1), Complex(-2, 5)})
    EXPECT_LE(direct_error(fmm::Helmholtz(k), helmholtz_radial(3, k), 3), 10 * rounding()) << k;
}

TEST(DirectSum, GivesTheConstantsOfHelmholtz) {
  REQUIRE_EVERY_KERNEL();
  const auto at_unit_distance = [](double k, const Array& pair) {
    return on_host(fmm::direct(fmm::Helmholtz(k), pair, {on_device({1, 1}, {2})}).potential)[0];
  };
  const Array plane = on_device({0, 0, 0.6, 0.8}, {2, 2}), space = on_device({0, 0, 0, 0, 0.6, 0.8}, {2, 3});
  EXPECT_LT(std::abs(at_unit_distance(2, plane) - Complex(-0.1275939182, 0.0559726948)), 1e-10);
  EXPECT_LT(std::abs(at_unit_distance(-2, plane) - Complex(-0.1275939182, -0.0559726948)), 1e-10);
  EXPECT_LT(std::abs(at_unit_distance(2, space) - Complex(-0.0331159130, 0.0723595901)), 1e-10);
}

TEST(DirectSum, TakesViews) {
  REQUIRE_EVERY_KERNEL();
  const Array points = weights_of({3, 80}).transpose().slice({.step = -2});
  const fmm::Weights weights{weights_of({80}, 2).slice({.step = 2})};
  const fmm::Fields fields = fmm::direct(fmm::Laplace(), points, weights);
  EXPECT_LE(error_by_definition(fields, laplace_radial(3), points, weights, points), rounding());
}

}  // namespace
}  // namespace treadle::test
