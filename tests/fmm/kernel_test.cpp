#include "reference.hpp"

namespace treadle::test {
namespace {

fmm::Kernel yukawa(double decay) {
  return fmm::Kernel([=](Value r) { return exp(-decay * r) / r; },
                     [=](Value r) { return -exp(-decay * r) * (1 + decay * r) / (r * r); });
}

Array shifted_points(int count, int dimensions, double shift) {
  std::vector<double> points = spread_points(Spread::uniform, count, dimensions, 2);
  for (size_t k = 0; k < points.size(); k += dimensions) points[k] += shift;
  return on_device(points, {count, dimensions});
}

TEST(PlanarKernels, LaplaceMeetsEachToleranceOnEachSpread) {
  REQUIRE_EVERY_KERNEL();
  for (const double tol : {1e-3, 1e-6, 1e-10}) {
    for (const Spread spread : {Spread::uniform, Spread::clustered, Spread::surface, Spread::lattice})
      EXPECT_LE(plan_error(fmm::Laplace(), points_of(spread, 4225, 2), {weights_of({4225})}, {.tol = tol}), tol);
  }
}

TEST(PlanarKernels, HelmholtzMeetsEachToleranceOnEachSpread) {
  REQUIRE_EVERY_KERNEL();
  const fmm::Weights weights{weights_of({1500}, 1, complex128)};
  for (const auto& [k, tol] : {std::pair{1e-4, 1e-6}, {60.0, 1e-3}, {-5.0, 1e-10}}) {
    for (const Spread spread : {Spread::uniform, Spread::clustered, Spread::surface})
      EXPECT_LE(plan_error(fmm::Helmholtz(k), points_of(spread, 1500, 2), weights, {.tol = tol}), tol) << k;
  }
}

TEST(PlanarKernels, HelmholtzHasFiveDigitsAtOrderTen) {
  REQUIRE_EVERY_KERNEL();
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  std::vector<double> sources(6000), targets(2000);
  for (double& coordinate : sources) coordinate = normal(random);
  for (size_t k = 0; k < targets.size(); ++k) targets[k] = normal(random) + (k % 2 == 0 ? 2 : 0);
  const fmm::Weights weights{on_device(random_numbers<double>(3000, 0, 1), {3000})};
  const fmm::Options options{.targets = on_device(targets, {1000, 2}), .order = 10, .leaf_limit = 30};
  EXPECT_LT(plan_error(fmm::Helmholtz(2), on_device(sources, {3000, 2}), weights, options), 1e-5);
}

TEST(PlanarKernels, HelmholtzTakesPointsOnTheCentreOfALeaf) {
  REQUIRE_EVERY_KERNEL();
  std::vector<double> numbers = spread_points(Spread::uniform, 1000, 2);
  const fmm::Helmholtz kernel(2);
  const Complexes centres = on_host(fmm::Plan(kernel, on_device(numbers, {1000, 2})).tree().centers);
  for (const double coordinate : {centres.end()[-2].real(), centres.back().real()}) numbers.push_back(coordinate);
  EXPECT_LE(plan_error(kernel, on_device(numbers, {1001, 2}), {weights_of({1001})}, {}), 1e-6);
}

TEST(PlanarKernels, HelmholtzStepsAsideFromAResonance) {
  REQUIRE_EVERY_KERNEL();
  // The circle of the boxes of level 2 has the radius 1.45 / 8 of the root's side. This is a zero of J₁.
  const Array points = points_of(Spread::lattice, 900, 2);
  const double k = 3.8317059702075123 * 8 / 1.45 / tree::build(points).root_extent;
  const fmm::Options options{.tol = 1e-8, .leaf_limit = 100};
  EXPECT_GT(fmm::Plan(fmm::Helmholtz(k), points, options).tree().root_extent, 1.01);
  EXPECT_LE(plan_error(fmm::Helmholtz(k), points, {weights_of({900})}, options), 1e-8);
}

TEST(PlanarKernels, MovedPlansKeepTheSizesOfTheirBoxes) {
  REQUIRE_EVERY_KERNEL();
  const fmm::Helmholtz kernel(2);
  const fmm::Weights weights{weights_of({1000})};
  const fmm::Plan plan(kernel, points_of(Spread::uniform, 1000, 2));
  for (const auto& [scale, growth] : {std::pair{0.8, 1}, {1.3, 2}}) {
    std::vector<double> numbers = spread_points(Spread::uniform, 1000, 2, 2);
    for (double& number : numbers) number *= scale;
    const Array points = on_device(numbers, {1000, 2});
    const fmm::Plan moved = plan.moved(points);
    EXPECT_EQ(moved.tree().root_extent, growth * plan.tree().root_extent);
    EXPECT_LE(relative_error(moved(weights), fmm::direct(kernel, points, weights)), 1e-6);
  }
}

TEST(SpatialKernels, HelmholtzRaisesTheOrderOfLargeBoxes) {
  REQUIRE_EVERY_KERNEL();
  const Array points = points_of(Spread::clustered, 2000, 3);
  const fmm::Options options{.tol = 1e-3, .leaf_limit = 100};
  const std::vector<int> orders = fmm::Plan(fmm::Helmholtz(20), points, options).orders();
  EXPECT_GT(orders[2], orders.back());
  EXPECT_LE(plan_error(fmm::Helmholtz(20), points, {weights_of({2000}, 1, complex128)}, options), 1e-3);
}

TEST(SpatialKernels, AFormulaIsEnough) {
  REQUIRE_EVERY_KERNEL();
  const Array points = points_of(Spread::clustered, 2000, 3);
  const fmm::Weights weights{weights_of({2000})};
  // The two must not share operators, though they share their code.
  for (const double decay : {1, 6}) {
    const fmm::Fields fields = fmm::evaluate(yukawa(decay), points, weights, {.tol = 1e-4, .leaf_limit = 100});
    const Radial radial = [&](double r) { return std::array<Complex, 3>{std::exp(-decay * r) / r}; };
    EXPECT_LE(error_by_definition({fields.potential.slice({0, 100})}, radial, points, weights, points.slice({0, 100})),
              1e-4);
  }
}

TEST(SpatialKernels, AHopelessFieldIsRefusedAfterOneTry) {
  if (!std::getenv("TREADLE_TEST_ALL") || is_sim() || !device().has_float64) GTEST_SKIP() << "its orders are high";
  // The targets are 35 decay lengths away. A second try, at the highest order, would gain two digits.
  std::vector<double> targets = spread_points(Spread::uniform, 2000, 3);
  for (size_t k = 0; k < targets.size(); k += 3) targets[k] += 4.5;
  const fmm::Options options{.targets = on_device(targets, {2000, 3}), .tol = 1e-6, .leaf_limit = 600};
  EXPECT_ERROR(ValueError,
               fmm::evaluate(yukawa(10), points_of(Spread::uniform, 2000, 3), {weights_of({2000})}, options), "e-01",
               "no order", "fmm.direct");
}

TEST(SpatialKernels, ANearFieldTakesExactlyThePairsWithinItsRadius) {
  REQUIRE_EVERY_KERNEL();
  constexpr double radius = 0.05;
  const Array points = points_of(Spread::clustered, 2000, 3);
  const fmm::Weights weights{weights_of({2000})};
  const fmm::Options options{.near = fmm::NearField{fmm::Kernel([](Value r) { return 3 - r; }), radius},
                             .leaf_limit = 10};
  const Radial radial = [](double r) { return std::array<Complex, 3>{r < radius ? 3 - r : 1 / (4 * M_PI * r)}; };
  const Array potential = fmm::evaluate(fmm::Laplace(), points, weights, options).potential;
  EXPECT_LE(error_by_definition({potential.slice({0, 100})}, radial, points, weights, points.slice({0, 100})), 1e-6);
}

TEST(EveryKernel, MeetsItsToleranceWithDipolesAndGradients) {
  REQUIRE_THOROUGH();
  const int n = is_sim() ? 200 : 2000;
  for (const int d : {2, 3}) {
    for (const fmm::Kernel& kernel : std::vector<fmm::Kernel>{fmm::Laplace(), fmm::Helmholtz({4, 1})}) {
      const double tol = d == 2 ? 1e-7 : 1e-3;
      const fmm::Weights weights{weights_of({n}, 1, complex128), weights_of({n, d}, 2)};
      const fmm::Options options{
          .targets = shifted_points(n / 2, d, 0.5), .tol = tol, .gradient = true, .leaf_limit = n / 20};
      EXPECT_LE(plan_error(kernel, points_of(Spread::clustered, n, d), weights, options), tol) << d;
    }
  }
}

TEST(EveryKernel, WorksInSinglePrecision) {
  REQUIRE_THOROUGH();
  const int n = is_sim() ? 200 : 2000;
  for (const int d : {2, 3}) {
    for (const fmm::Kernel& kernel : std::vector<fmm::Kernel>{fmm::Laplace(), fmm::Helmholtz(4)}) {
      const Array points = points_of(Spread::clustered, n, d, 1, float32);
      EXPECT_LE(plan_error(kernel, points, {weights_of({n}, 1, float32)}, {.tol = 1e-4, .leaf_limit = n / 20}), 1e-4)
          << d;
    }
  }
}

TEST(EveryKernel, IsAccurateAtItsHighestOrder) {
  REQUIRE_EVERY_KERNEL();
  const fmm::Weights weights{weights_of({600})};
  const fmm::Helmholtz kernel(1);
  EXPECT_LE(plan_error(kernel, points_of(Spread::surface, 600, 2), weights, {.order = 40, .leaf_limit = 30}), 1e-11);
  // In three dimensions, the operators take most of a minute.
  if (!is_thorough() || is_sim()) return;
  EXPECT_LE(plan_error(kernel, points_of(Spread::surface, 600, 3), weights, {.order = 15, .leaf_limit = 60}), 1e-11);
}

}  // namespace
}  // namespace treadle::test
