#include "fmm/settings.hpp"
#include "reference.hpp"

namespace treadle::test {
namespace {

TEST(Plans, RunEveryStage) {
  REQUIRE_PLANS(true);
  const Array points = points_of(Spread::clustered, 300, 3);
  const fmm::Weights weights{weights_of({300})};
  const fmm::Plan plan(fmm::Laplace(), points, {.order = 3, .leaf_limit = 40});
  const Profile profile;
  EXPECT_LE(error_by_definition(plan(weights), laplace_radial(3), points, weights, points), 1e-3);
  for (const std::string stage : {"p2m", "m2m", "p2p", "m2l", "m2p", "p2l", "l2l", "l2p"})
    EXPECT_THAT(profile.table(), testing::HasSubstr("fmm." + stage + ": "));
}

/// Laplace's kernel in three dimensions.
class LaplacePlan : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_PLANS(false); }

  const fmm::Laplace kernel;
  const int n = is_sim() ? 300 : 4000;
  const fmm::Weights weights{weights_of({n})};
  const fmm::Options options{.tol = 1e-3, .leaf_limit = is_sim() ? 16 : 30};
  const Array points = points_of(Spread::uniform, n, 3);
};

TEST_F(LaplacePlan, MeetsEachToleranceOnEachSpread) {
  std::vector<double> tolerances = {1e-3};
  if (!is_sim()) tolerances.push_back(device().has_float64 ? 1e-6 : 1e-5);
  if (takes_every_kernel()) tolerances.push_back(1e-10);
  for (const double tol : tolerances) {
    for (const Spread spread : {Spread::uniform, Spread::clustered, Spread::surface}) {
      const fmm::Options chosen{.tol = tol, .leaf_limit = tol < 1e-9 ? 200 : options.leaf_limit};
      EXPECT_LE(plan_error(kernel, points_of(spread, n, 3), weights, chosen), tol) << static_cast<int>(spread);
    }
  }
}

TEST_F(LaplacePlan, TakesTargetsAmongAndBesideTheSources) {
  const Array sources = points_of(Spread::clustered, n, 3);
  for (const double shift : {0, 2}) {
    std::vector<double> targets = spread_points(Spread::surface, n / 2, 3, 2);
    for (double& coordinate : targets) coordinate += shift;
    fmm::Options separate = options;
    separate.targets = on_device(targets, {n / 2, 3});
    EXPECT_LE(plan_error(kernel, sources, weights, separate), 1e-3) << shift;
  }
}

TEST_F(LaplacePlan, DropsSelfPairsOfACopyOfTheSources) {
  fmm::Options copied = options;
  copied.targets = points_of(Spread::uniform, n, 3);
  const fmm::Fields fields = fmm::evaluate(kernel, points, weights, copied);
  EXPECT_LE(relative_error(fields, fmm::direct(kernel, points, weights)), 1e-3);
}

TEST_F(LaplacePlan, TakesEmptySetsAndCoincidentPoints) {
  const Array none = points_of(Spread::uniform, 0, 3);
  fmm::Options separate = options;
  separate.targets = points;
  EXPECT_EQ(on_host(fmm::Plan(kernel, none, separate)({weights_of({0})}).potential), Complexes(n));
  separate.targets = none;
  EXPECT_EQ(fmm::Plan(kernel, points, separate)(weights).potential.shape(), Shape{0});
  EXPECT_EQ(fmm::Plan(kernel, none)({weights_of({0})}).potential.shape(), Shape{0});
  EXPECT_EQ(on_host(fmm::Plan(kernel, on_device({1, 2, 3}, {1, 3}))({weights_of({1})}).potential), Complexes(1));

  std::vector<double> crowded = spread_points(Spread::uniform, n, 3);
  std::fill_n(crowded.begin(), 3 * 100, 0.3);
  EXPECT_LE(plan_error(kernel, on_device(crowded, {n, 3}), weights, options), 1e-3);
}

TEST_F(LaplacePlan, RepeatsItsBitsAndIsReusedWithoutCompiling) {
  const fmm::Plan plan(kernel, points, options);
  const Complexes first = on_host(plan(weights).potential);
  const fmm::Weights others{weights_of({n}, 7)};
  std::optional<fmm::Fields> fields;
  EXPECT_EQ(new_kernels_of([&] { fields = plan(others); }), 0);
  EXPECT_LE(relative_error(*fields, fmm::direct(kernel, points, others)), 1e-3);
  EXPECT_EQ(on_host(plan(weights).potential), first);
}

TEST_F(LaplacePlan, FollowsPointsThatMoveOrMultiply) {
  const Array moved = points_of(Spread::surface, n + 9, 3, 3);
  const fmm::Weights more{weights_of({n + 9})};
  const fmm::Plan plan = fmm::Plan(kernel, points, options).moved(moved);
  EXPECT_EQ(plan.tree().sources.size(), n + 9);
  EXPECT_LE(relative_error(plan(more), fmm::direct(kernel, moved, more)), 1e-3);
}

TEST_F(LaplacePlan, RaisesItsOrderForTargetsThatMoveFarFromNeutralSources) {
  REQUIRE_EVERY_KERNEL();
  std::vector<double> places = spread_points(Spread::uniform, 500, 3, 2), charges(n, 1);
  std::fill_n(charges.begin(), n / 2, -1);
  const fmm::Weights neutral{on_device(charges, {n})};
  fmm::Options separate = options;
  separate.targets = on_device(places, {500, 3});
  const fmm::Plan plan(kernel, points, separate);
  for (double& place : places) place += 100;
  separate.targets = on_device(places, {500, 3});
  const fmm::Plan moved = plan.moved(points, separate.targets);
  EXPECT_LE(relative_error(moved(neutral), fmm::direct(kernel, points, neutral, separate)), 1e-3);
  EXPECT_GT(moved.orders().back(), plan.orders().back());
  EXPECT_EQ(plan.moved(points, separate.targets, false).orders().back(), plan.orders().back());
}

TEST_F(LaplacePlan, ChecksStrayTargetsThatHoldMostOfTheField) {
  REQUIRE_EVERY_KERNEL();
  constexpr int count = 20000;
  std::vector<double> places = spread_points(Spread::uniform, count, 3, 2), charges(n, 1);
  for (double& place : places) place += 1e5;
  std::fill_n(places.begin(), 3, 30);
  std::fill_n(charges.begin(), n / 2, -1);
  const fmm::Weights neutral{on_device(charges, {n})};
  fmm::Options separate = options;
  separate.targets = on_device(places, {count, 3});
  EXPECT_LE(
      relative_error(fmm::evaluate(kernel, points, neutral, separate), fmm::direct(kernel, points, neutral, separate)),
      1e-3);
}

TEST_F(LaplacePlan, GainsWithEachOrder) {
  double last = 1;
  for (const int order : {2, 3, 4}) {
    const fmm::Options chosen{.order = order, .leaf_limit = options.leaf_limit};
    EXPECT_EQ(fmm::Plan(kernel, points, chosen).orders().back(), order);
    const double error = plan_error(kernel, points, weights, chosen);
    EXPECT_LT(error, last / 4) << order;
    last = error;
  }
}

TEST_F(LaplacePlan, TranslatesInStretchesWhereMemoryIsShort) {
  detail::multipole::MultipoleSettings& tuning = detail::multipole::multipole_settings();
  const Override none(tuning.least_scratch, 0), little(tuning.scratch_per_point, 1);
  EXPECT_LE(plan_error(kernel, points, weights, options), 1e-3);
}

TEST_F(LaplacePlan, SumsFewPointsDirectly) {
  const Array few = points_of(Spread::uniform, 100, 3);
  const fmm::Weights charges{weights_of({100})};
  EXPECT_EQ(relative_error(fmm::evaluate(kernel, few, charges), fmm::direct(kernel, few, charges)), 0);
}

TEST_F(LaplacePlan, RaisesItsOrderForPointsOnTheCornersOfBoxes) {
  REQUIRE_EVERY_KERNEL();
  constexpr int count = 17 * 17 * 17;
  const Array lattice = points_of(Spread::lattice, count, 3);
  const fmm::Options fine{.tol = 1e-6, .leaf_limit = 10};
  EXPECT_GT(fmm::Plan(kernel, lattice, fine).orders().back(), fmm::Plan(kernel, points, fine).orders().back());
  EXPECT_LE(plan_error(kernel, lattice, {weights_of({count})}, fine), 1e-6);
}

TEST_F(LaplacePlan, ChecksWeightsThatCancel) {
  REQUIRE_EVERY_KERNEL();
  // Charges of opposite signs at mirror images leave no potential on the mirror.
  std::vector<double> places = spread_points(Spread::uniform, n, 3), charges(n, 1), mirror = places;
  for (size_t k = 0; k < n; ++k) {
    mirror[3 * k] = 0;
    if (k % 2 == 0) continue;
    std::copy_n(&places[3 * k - 3], 3, &places[3 * k]);
    places[3 * k] *= -1, charges[k] = -1;
  }
  fmm::Options separate = options;
  separate.targets = on_device(mirror, {n, 3});
  const Array sources = on_device(places, {n, 3});
  EXPECT_ERROR(ValueError, fmm::evaluate(kernel, sources, {on_device(charges, {n})}, separate), "cancel", "fmm.Plan");

  // What one charge more leaves over is far weaker than the field of either half.
  charges[0] = 2;
  const fmm::Weights lopsided{on_device(charges, {n})};
  EXPECT_LE(relative_error(fmm::evaluate(kernel, sources, lopsided, separate),
                           fmm::direct(kernel, sources, lopsided, separate)),
            1e-3);

  charges[5] = NAN;
  EXPECT_TRUE(
      std::isnan(on_host(fmm::evaluate(kernel, points, {on_device(charges, {n})}, options).potential)[0].real()));
}

TEST_F(LaplacePlan, TakesSeveralWeightVectors) {
  REQUIRE_EVERY_KERNEL();
  const Array clustered = points_of(Spread::clustered, n, 3), charges = weights_of({5, 1, n});
  const Array potentials = fmm::Plan(kernel, clustered, options)({charges}).potential;
  ASSERT_EQ(potentials.shape(), (Shape{5, 1, n}));
  for (int k = 0; k < 5; ++k) {
    const fmm::Fields exact = fmm::direct(kernel, clustered, {charges.slice({k, k + 1}).reshape(n)});
    EXPECT_LE(relative_error({potentials.slice({k, k + 1})}, exact), 1e-3) << k;
  }
}

TEST_F(LaplacePlan, HasDipolesAndGradients) {
  REQUIRE_EVERY_KERNEL();
  const fmm::Weights both{weights.charges, weights_of({n, 3}, 2)};
  fmm::Options chosen{.tol = 1e-5, .gradient = true, .leaf_limit = 60};
  EXPECT_LE(plan_error(kernel, points_of(Spread::clustered, n, 3), both, chosen), 1e-5);
  chosen.targets = points_of(Spread::lattice, 1000, 3);
  EXPECT_LE(plan_error(kernel, points_of(Spread::surface, n, 3), both, chosen), 1e-5);
}

TEST_F(LaplacePlan, GivesTheRecordedPotentialOfAProtein) {
  REQUIRE_EVERY_KERNEL();
  const char* data = std::getenv("TREADLE_TEST_DATA");
  if (!data || !*data) GTEST_SKIP() << "TREADLE_TEST_DATA does not name the folder of the particle files";
  const io::Points atoms = io::read_points(std::filesystem::path(data) / "achbp.pqr");
  const Complexes u =
      on_host(fmm::evaluate(kernel, atoms.positions, {atoms.charges}, {.tol = 1e-10, .leaf_limit = 300}).potential);
  const Complexes q = on_host(atoms.charges.value());
  EXPECT_NEAR(u.front().real(), -6.349873095842e-2, 1e-10);
  EXPECT_NEAR(u.back().real(), -7.476479184876e-2, 1e-10);
  EXPECT_NEAR(std::sqrt(std::inner_product(u.begin(), u.end(), u.begin(), Complex()).real()), 15.12312294279, 1.5e-9);
  EXPECT_NEAR(std::inner_product(q.begin(), q.end(), u.begin(), Complex()).real() / 2, -75.50599346866, 7.5e-9);
}

TEST_F(LaplacePlan, TakesUnderAKilobyteForEachPoint) {
  REQUIRE_THOROUGH();
  constexpr int count = 400000;
  const Array many = points_of(Spread::clustered, count, 3), charges = weights_of({count});
  EXPECT_LT(peak_bytes_of([&] { fmm::evaluate(kernel, many, {charges}); }), 1000 * count);
}

}  // namespace
}  // namespace treadle::test
