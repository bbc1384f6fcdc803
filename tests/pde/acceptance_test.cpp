// Problems with known solutions.

#include "reference.hpp"

namespace treadle::test {
namespace {

double sech(double x) { return 1 / std::cosh(x); }

struct Solved {
  pde::Equation equation;
  Shape shape;
  double time;
  int steps;
  Wave start, exact;

  double error(DType dtype, int factor = 1) const {
    return distance(pde::evolve(to_device(start, shape, dtype), equation, {time, int64_t{steps} * factor / 2}).state,
                    exact);
  }

  void check(double limit) const {
    if (runs_everything() || !has_doubles()) {
      EXPECT_LT(error(complex64, 2), 5e-4);
    }
    if (!has_doubles()) return;
    const double fine = error(complex128, 2);
    EXPECT_LT(fine, limit);
    EXPECT_NEAR(std::log2(error(complex128) / fine), 4, 0.1);
  }
};

TEST(Acceptance, Soliton) {
  ONLY_IF_THOROUGH_OR_FAST();
  const auto at = [](double t) { return on_line(512, 64, [=](double x) { return std::exp(1i * x) * sech(x - t); }); };
  Solved{schroedinger(64, -1), 512, 2, 200, at(0), at(2)}.check(1e-8);
}

TEST(Acceptance, SecondOrderSoliton) {
  ONLY_IF_THOROUGH_OR_FAST();
  const auto at = [](double t) {
    return on_line(1024, 48, [=](double x) {
      return 4.0 * std::exp(0.5i * t) * (std::cosh(3 * x) + 3.0 * std::exp(4i * t) * std::cosh(x)) /
             (std::cosh(4 * x) + 4 * std::cosh(2 * x) + 3 * std::cos(4 * t));
    });
  };
  Solved{schroedinger(48, -1), 1024, pi / 4, 400, at(0), at(pi / 4)}.check(1e-6);
}

TEST(Acceptance, Trap) {
  ONLY_IF_THOROUGH_OR_FAST();
  Solved{schroedinger(20, 0, 1), 128, 2 * pi, 1000, gaussian(2), gaussian(2, -1)}.check(2e-7);
}

TEST(Acceptance, DrivenTrap) {
  const pde::Observable centre{[](Value psi, Value x, Value) { return x[0] * abs2(psi[0]); }};
  for (const DType dtype : {complex64, best_type()}) {
    if (dtype != best_type() && !runs_everything()) continue;
    const pde::Run run = pde::evolve(to_device(gaussian(0), 128, dtype), schroedinger(20, 1, 1, 1),
                                     {.time = 2, .steps = 400, .observables = {{"x", centre}}, .samples = 4});
    const Wave found = to_host(run.samples.at("x").mean);
    ASSERT_EQ(run.times, (std::vector<double>{0, 0.5, 1, 1.5, 2}));
    for (int k = 0; k <= 4; ++k) {
      const double t = run.times[k];
      EXPECT_NEAR(found[k].real(), (2 * std::sin(t) - std::sin(2 * t)) / 3, dtype == complex64 ? 5e-4 : 1e-9);
    }
  }
}

TEST(Acceptance, TwoComponents) {
  ONLY_IF_THOROUGH_OR_FAST();
  const auto at = [](double t) {
    Wave both = on_line(512, 64, [=](double x) { return std::cos(t) * std::exp(0.5i * t) * sech(x); });
    for (const Complex value : on_line(512, 64, sech)) both.push_back(-1i * std::sin(t) * std::exp(0.5i * t) * value);
    return both;
  };
  const auto drift = [](Value psi, Value, Value) {
    const Value density = abs2(psi[0]) + abs2(psi[1]);
    return tuple({1i * (density * psi[0] - psi[1]), 1i * (density * psi[1] - psi[0])});
  };
  Solved{{{64}, drift}, {2, 512}, 2, 200, at(0), at(2)}.check(3e-8);
}

TEST(Acceptance, KuboOscillator) {
  const int64_t paths = is_simulated() ? 1000 : 10000;
  const auto run_with = [&](int64_t steps) {
    return pde::evolve(kubo_start(paths), kubo(), {1, steps, 0, {.seed = 1, .sources = 1}, {{"z", first_component()}}});
  };
  const auto error_of = [&](const pde::Run& run) {
    const Wave state = to_host(run.state);
    double total = 0;
    for (int64_t k = 0; k < paths; ++k) total += std::norm(state[2 * k] - std::exp(1i * state[2 * k + 1]));
    return std::sqrt(total / static_cast<double>(paths));
  };
  const pde::Run run = run_with(64);
  EXPECT_LT(error_of(run), 1e-4);
  EXPECT_NEAR(std::log2(error_of(run_with(16)) / error_of(run)) / 2, 2, 0.15);

  const pde::Samples& z = run.samples.at("z");
  const double error = std::sqrt((1 - std::exp(-1)) / static_cast<double>(paths));
  EXPECT_NEAR(to_host(z.standard_error)[1].real(), error, 0.05 * error);
  // The real part alone has the standard error 0.0045 at 10^4 paths.
  EXPECT_NEAR(to_host(z.mean)[1].real(), std::exp(-0.5), 4 * 0.447 / std::sqrt(paths));
}

TEST(Acceptance, DampedNoise) {
  ONLY_IF_THOROUGH_OR_FAST();
  const pde::Equation equation{.box = {8},
                               .drift = [](Value psi, Value, Value) { return -psi[0]; },
                               .diffusion = [](Value, Value, Value, Value dw) { return dw[0]; }};
  const pde::Observable density{[](Value psi, Value, Value) { return abs2(psi[0]) / 8; }};
  const pde::Run run =
      pde::evolve(zeros({is_simulated() ? 16 : 2000, 1, 32}, runs_everything() ? best_type() : complex64), equation,
                  {1, 400, 0, {.seed = 1, .is_complex = true}, {{"n", density}}});
  const pde::Samples& n = run.samples.at("n");
  const double exact = (1 - std::exp(-2)) / (2 * 0.25), error = to_host(n.standard_error)[1].real();
  EXPECT_NEAR(to_host(n.mean)[1].real(), exact, 4 * error);
  EXPECT_NEAR(error * std::sqrt(32.0 * double(n.trajectories)) / exact, 1, 0.4);
  EXPECT_TRUE(run.warnings.empty());
}

TEST(Acceptance, GroundState) {
  ONLY_IF_THOROUGH_OR_FAST();
  const Array guess = to_device(on_line(256, 48, [](double x) { return std::exp(-x * x / 2); }), 256, best_type());
  const pde::GroundState found = pde::ground_state(guess, schroedinger(48, -1), {40, 2000, {2}, 0});
  const double limit = has_doubles() ? 1e-7 : 5e-4;
  EXPECT_LT(distance(found.state, on_line(256, 48, sech)), limit);
  EXPECT_NEAR(found.chemical_potential.item<double>(), -0.5, limit);
  EXPECT_NEAR(found.energy.item<double>(), -1.0 / 3, limit);
  EXPECT_EQ(found.steps, 2000);
  EXPECT_FALSE(found.has_converged);

  const pde::GroundState early = pde::ground_state(guess, schroedinger(48, -1), {40, 1000, {2}, 1e-4});
  EXPECT_TRUE(early.has_converged);
  EXPECT_LT(early.steps, 500);
  EXPECT_NEAR(early.energy.item<double>(), -1.0 / 3, 1e-4);
}

TEST(Acceptance, GroundStatesOfTwoTrapsOnAPlane) {
  ONLY_IF_THOROUGH();
  const auto traps = [](Value x, Value) {
    const Value square = x[0] * x[0] + x[1] * x[1];
    return tuple({square / 2, square});
  };
  const pde::Equation equation{.box = {10, 12}, .potential = traps};
  const pde::GroundState found = pde::ground_state(ones({2, 2, 20, 24}, best_type()), equation, {12, 1200, {3, 5}});
  EXPECT_TRUE(found.has_converged);
  const double root = std::numbers::sqrt2;
  EXPECT_LT(distance(found.chemical_potential, Wave{1, root, 1, root}), 1e-4);
  EXPECT_LT(distance(found.energy, Wave(2, 3 + 5 * root)), 1e-4);

  const pde::Observable profile{[](Value psi, Value, Value) { return abs2(psi[0]); }, pde::Domain::x, {1}};
  const pde::Run run = pde::evolve(found.state, equation, {0.1, 10, 0, {}, {{"n", profile}}});
  const Wave exact = on_line(24, 12, [](double y) { return 3 / std::sqrt(pi) * std::exp(-y * y); });
  EXPECT_LT(distance(run.samples.at("n").mean.select(1), exact), 1e-3);
}

}  // namespace
}  // namespace treadle::test
