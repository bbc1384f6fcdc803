#include "reference.hpp"

namespace treadle::test {
namespace {

class Refusals : public testing::Test {
 protected:
  const fmm::Laplace laplace;
  const Array space = points_of(Spread::uniform, 500, 3), plane = points_of(Spread::uniform, 500, 2);
  const fmm::Weights charges{weights_of({500})};
};

TEST_F(Refusals, PointsAndWeightsMustFit) {
  EXPECT_ERROR(ValueError, fmm::Plan(laplace, weights_of({5, 4})), "fmm.Plan", "(5, 4)", "(n, 2) or (n, 3)");
  EXPECT_ERROR(ValueError, fmm::direct(laplace, space, charges, {.targets = plane}), "3 coordinates", "targets 2");
  EXPECT_ERROR(TypeError, fmm::Plan(laplace, weights_of({5, 3}, 1, complex64)), "complex64", "real numbers");
  EXPECT_ERROR(ValueError, fmm::evaluate(laplace, space, {}), "fmm.evaluate", "no weights");
  EXPECT_ERROR(ValueError, fmm::evaluate(laplace, space, {weights_of({499})}), "(499,)", "(500,)");
  EXPECT_ERROR(ValueError, fmm::direct(laplace, space, {.dipoles = plane}), "dipoles", "(500, 3)");
  EXPECT_ERROR(ValueError, fmm::direct(laplace, space, {weights_of({2, 500}), space}), "leading axes");
}

TEST_F(Refusals, AccuracyOutOfReachNamesTheLimit) {
  const char* least = device().has_float64 ? "1e-11" : "1e-05";
  EXPECT_ERROR(ValueError, fmm::evaluate(laplace, space, charges, {.tol = 1e-14}), "1e-14", least);
  EXPECT_ERROR(ValueError, fmm::Plan(laplace, weights_of({5, 3}, 1, float32), {.tol = 1e-6}), "1e-05", "float64");
  for (const double tol : {0.0, -1.0, 1.0, std::nan("")})
    EXPECT_ERROR(ValueError, fmm::Plan(laplace, space, {.tol = tol}), "between 0 and 1");
  EXPECT_ERROR(ValueError, fmm::Plan(laplace, space, {.order = 19}), "2 to 18");
  EXPECT_ERROR(ValueError, fmm::Plan(fmm::Helmholtz(1), space, {.order = 16}), "2 to 15");
  EXPECT_ERROR(ValueError, fmm::Plan(fmm::Helmholtz(1), plane, {.order = 41}), "2 to 40");
  EXPECT_ERROR(ValueError, fmm::Plan(laplace, space, {.tol = 1e-3, .order = 4}), "both tol and order");
  EXPECT_ERROR(ValueError, fmm::Plan(laplace, space, {.leaf_limit = 0}), "leaf_limit is 0");
}

TEST_F(Refusals, PowersOfDistancesMustFitTheType) {
  REQUIRE_EVERY_KERNEL();
  const fmm::Weights pair{weights_of({2})};
  const auto apart = [](double distance) { return on_device({0, 0, 0, 0, -distance, 0}, {2, 3}); };
  EXPECT_ERROR(ValueError, fmm::evaluate(laplace, apart(1e110), pair, {.gradient = true}), "1e+110", "1e+100", "unit");
  EXPECT_ERROR(ValueError, fmm::evaluate(laplace, apart(1e-160), pair), "1e-160", "1e-150");
  EXPECT_ERROR(ValueError, fmm::evaluate(laplace, apart(NAN), pair), "not finite");
  EXPECT_ERROR(ValueError, fmm::Plan(laplace, space, {.targets = apart(1e160)}), "1e+160", "1e+150");
}

TEST_F(Refusals, KernelsMustSuitTheProblem) {
  const auto cone = [](Value r) { return 1 - r; };
  EXPECT_ERROR(ValueError, fmm::Helmholtz({1, -1}), "imaginary part");
  EXPECT_ERROR(ValueError, fmm::Helmholtz({INFINITY, 0}), "finite");
  EXPECT_ERROR(ValueError, fmm::direct(fmm::Helmholtz(0), plane, charges), "k = 0", "Laplace");
  EXPECT_ERROR(ValueError, fmm::direct(fmm::Kernel(cone), space, charges, {.gradient = true}), "derivative");
  EXPECT_ERROR(ValueError, fmm::Kernel(cone, {}, cone), "without derivative");
  EXPECT_ERROR(ValueError, fmm::Plan(laplace, space, {.near = fmm::NearField{laplace, -1}}), "radius is -1");
  EXPECT_ERROR(TypeError, fmm::Plan(laplace, space, {.near = fmm::NearField{fmm::Helmholtz(1), 1}}), "complex");
}

TEST_F(Refusals, APlanKeepsToWhatItWasMadeFor) {
  REQUIRE_EVERY_KERNEL();
  const fmm::Plan plan(laplace, space, {.tol = 1e-3, .leaf_limit = 30});
  EXPECT_ERROR(ValueError, plan({.dipoles = space}), "not made for dipoles");
  EXPECT_ERROR(ValueError, plan.moved(space, space), "without targets");
  EXPECT_ERROR(ValueError, plan.moved(plane), "3 coordinates");
  EXPECT_ERROR(ValueError, plan.moved(on_device({0, 0, NAN}, {1, 3})), "finite");
  EXPECT_LE(relative_error(plan(charges), fmm::direct(laplace, space, charges)), 1e-3);
}

TEST_F(Refusals, WhatExpansionsCannotCarryIsNotAnswered) {
  REQUIRE_EVERY_KERNEL();
  const fmm::Options options{.leaf_limit = 30};
  EXPECT_ERROR(ValueError, fmm::Plan(fmm::Helmholtz(1000), space, options), "wavelengths", "are the most");
  EXPECT_ERROR(ValueError, fmm::Plan(fmm::Helmholtz(1e5), plane, options), "wavelengths", "are the most");
  const fmm::Kernel step([](Value r) { return where(r < 0.6, 1 / r, 0); });
  EXPECT_ERROR(ValueError, fmm::Plan(step, plane, options), "reaches only", "fmm.direct");
  EXPECT_ERROR(ValueError, fmm::Plan(fmm::Kernel([](Value r) { return sqrt(0.5 - r); }), plane, options),
               "must be finite");
}

}  // namespace
}  // namespace treadle::test
