// What surrounds the steps: noise, samples, error estimates, adaptive steps, filters and stopping.

#include "reference.hpp"

namespace treadle::test {
namespace {

pde::Options noisy(int64_t steps) { return {1, steps, 0, {.seed = 7, .sources = 1}}; }

Array packet() { return to_device(gaussian(2), 128, best_type()); }

double rounding() { return has_doubles() ? 1e-13 : 1e-5; }

TEST(Noise, ChainedRunsContinueThePath) {
  const pde::Run whole = pde::evolve(kubo_start(20), kubo(), noisy(16));
  const pde::Run half = pde::evolve(kubo_start(20), kubo(), {0.5, 8, 0, noisy(8).noise});
  const pde::Run rest = pde::evolve(half.state, kubo(), {0.5, 8, half.end, half.noise});
  EXPECT_EQ(to_host(rest.state), to_host(whole.state));
  EXPECT_EQ(rest.end, 1);
  EXPECT_EQ(rest.noise.position, 16);

  const pde::Run unseeded = pde::evolve(kubo_start(20), kubo(), {1, 16, 0, {.sources = 1}});
  EXPECT_GT(distance(unseeded.state, whole.state), 0.1);
  const pde::Run again = pde::evolve(kubo_start(20), kubo(), {1, 16, 0, {unseeded.noise.seed, 1}});
  EXPECT_EQ(to_host(again.state), to_host(unseeded.state));
}

TEST(Noise, BatchesOfTrajectoriesMerge) {
  pde::Options options = noisy(8);
  options.observables["z"] = first_component();
  options.observables["z"].per_trajectory = true;
  const auto batch = [&](int64_t first, int64_t count) {
    options.noise.first_trajectory = first;
    return pde::evolve(kubo_start(count), kubo(), options).samples.at("z");
  };
  const pde::Samples whole = batch(0, 300), merged = pde::merge(batch(0, 43), batch(43, 257));
  EXPECT_EQ(merged.trajectories, 300);
  EXPECT_LT(distance(merged.values.value(), whole.values.value()), rounding());
  EXPECT_LT(distance(merged.mean, whole.mean), rounding());
  EXPECT_LT(distance(merged.standard_error, whole.standard_error), rounding());

  const Wave values = to_host(whole.values.value().select(1));
  const Complex mean = std::accumulate(values.begin(), values.end(), Complex()) / 300.0;
  double squares = 0;
  for (const Complex value : values) squares += std::norm(value - mean);
  EXPECT_LT(std::abs(to_host(whole.mean)[1] - mean), rounding());
  EXPECT_NEAR(to_host(whole.standard_error)[1].real(), std::sqrt(squares / 299 / 300), rounding());
}

TEST(Noise, MergingKeepsAnErrorThatIsNaN) {
  const Array one = ones(1, has_doubles() ? float64 : float32);
  const auto with_error = [&](double error) {
    return pde::Samples{.mean = one, .standard_error = one, .trajectories = 2, .weak_errors = {error}};
  };
  EXPECT_EQ(pde::merge(with_error(1), with_error(2)).weak_errors[0], 2);
  EXPECT_TRUE(std::isnan(pde::merge(with_error(1), with_error(NAN)).weak_errors[0]));
  EXPECT_TRUE(std::isnan(pde::merge(with_error(NAN), with_error(1)).weak_errors[0]));
}

TEST(Noise, EstimatesAndRetriesKeepThePath) {
  const auto error_of = [](const pde::Run& run) {
    const Wave state = to_host(run.state);
    double largest = 0;
    for (size_t k = 0; k < state.size(); k += 2)
      largest = std::max(largest, std::abs(state[k] - std::exp(1i * state[k + 1])));
    return largest;
  };
  const auto paths_of = [](const pde::Run& run) { return to_host(run.state.select(1, 1)); };
  pde::Options options = noisy(16);
  options.observables["z"] = first_component();
  options.estimate_errors = true;
  const pde::Run fixed = pde::evolve(kubo_start(50), kubo(), options);
  const pde::Samples& z = fixed.samples.at("z");
  EXPECT_GT(z.strong_errors[1], error_of(fixed));
  EXPECT_LT(z.strong_errors[1], 40 * error_of(fixed));
  EXPECT_LT(z.weak_errors[1], z.strong_errors[1]);

  options.tol = 1e-4;
  const pde::Run adaptive = pde::evolve(kubo_start(50), kubo(), options);
  EXPECT_GE(adaptive.steps, 64);
  EXPECT_LT(adaptive.errors[1], 1e-4);
  EXPECT_LT(distance(paths_of(adaptive), paths_of(fixed)), 10 * rounding());
  EXPECT_LT(error_of(adaptive), error_of(fixed) / 10);
}

TEST(Noise, SplitIncrementsAreBrownian) {
  ONLY_IF_THOROUGH();
  // The variance of ∫ cos(30 t) dW comes from within the two given steps.
  const pde::Equation equation{.diffusion = [](Value, Value, Value t, Value dw) { return cos(30 * t) * dw[0]; }};
  const pde::Run run = pde::evolve(to_device(Wave(2000, 100), {2000, 1}, best_type()), equation,
                                   {.time = pi / 6, .noise = {3}, .tol = 2e-3});
  EXPECT_GE(run.steps, 64);
  double variance = 0;
  for (const Complex z : to_host(run.state)) variance += std::norm(z - 100.0) / 2000;
  EXPECT_NEAR(variance, pi / 12, 4 * pi / 12 * std::sqrt(2.0 / 2000));
}

TEST(Runs, TheEstimateIsFifteenTimesTheError) {
  ONLY_IF_THOROUGH_OR_FAST();
  if (!has_doubles()) GTEST_SKIP() << "rounding would hide the error";
  const pde::Run run =
      pde::evolve(packet(), schroedinger(20, 0, 1), {.time = 2 * pi, .steps = 400, .estimate_errors = true});
  EXPECT_EQ(run.errors[0], 0);
  EXPECT_NEAR(run.errors[1] / distance(run.state, gaussian(2, -1)), 15, 1);
}

TEST(Runs, AdaptiveStepsMeetTheirTolerance) {
  ONLY_IF_THOROUGH_OR_FAST();
  pde::Options options{.time = 2 * pi, .samples = 4, .tol = 1e-3};
  const pde::Run run = pde::evolve(packet(), schroedinger(20, 0, 1), options);
  EXPECT_LT(std::ranges::max(run.errors), 1e-3);
  EXPECT_LT(distance(run.state, gaussian(2, -1)), 4e-3 / 15);
  EXPECT_LE(run.steps, 256);

  options.max_steps = 8;
  EXPECT_ERROR(pde::Diverged, pde::evolve(packet(), schroedinger(20, 0, 1), options), "t = 0 to 1.57", "8 steps");
}

TEST(Runs, ObservablesOfModes) {
  ONLY_IF_THOROUGH_OR_FAST();
  // A plane wave's factor moves the transform of a Gaussian, and the centre of the Gaussian turns its phase.
  const Wave start = on_line(128, 20, [](double x) { return std::exp(-(x - 1) * (x - 1) / 2 + 2i * x); });
  const pde::Observable modes{[](Value psi, Value k, Value) { return tuple({psi[0], k[0]}); }, pde::Domain::k, {0}};
  const pde::Run run =
      pde::evolve(to_device(start, 128, best_type()), schroedinger(20, 0), {1, 1, 0, {}, {{"m", modes}}});
  ASSERT_EQ(run.samples.at("m").mean.shape(), Shape({2, 2, 128}));
  const Wave found = to_host(run.samples.at("m").mean.select(1));
  Wave expected(256);
  for (int bin = 0; bin < 128; ++bin) {
    const double k = 2 * pi / 20 * (bin < 64 ? bin : bin - 128);
    expected[bin] = std::exp(-(k - 2) * (k - 2) / 2 - 1i * (k - 2) - 0.5i * k * k), expected[128 + bin] = k;
  }
  for (int k = 0; k < 256; ++k) EXPECT_LT(std::abs(found[k] - expected[k]), 10 * rounding()) << k;
  EXPECT_TRUE(std::isnan(to_host(run.samples.at("m").standard_error)[0].real()));
}

TEST(Runs, FiltersRunAtTheSameTimesInBothRuns) {
  std::vector<double> times;
  const auto halve = [&](const Array& state, double t) { state.assign(state * 0.5), times.push_back(t); };
  const pde::Options options{
      .time = 0.125, .steps = 8, .start = 1, .estimate_errors = true, .filter = halve, .filter_every = 4};
  const pde::Run run = pde::evolve(packet(), schroedinger(20, 0, 1), options);
  EXPECT_EQ(times, (std::vector{1.0625, 1.125, 1.0625, 1.125}));
  EXPECT_LT(run.errors[1], 1e-5);
  Wave expected = to_host(pde::evolve(packet(), schroedinger(20, 0, 1), {0.125, 8}).state);
  for (Complex& value : expected) value /= 4;
  EXPECT_LT(distance(run.state, expected), rounding());
}

TEST(Runs, StopEarly) {
  pde::Options options = noisy(40);
  options.samples = 10;
  options.until = [](const pde::Run& run) { return run.times.size() == 3; };
  const pde::Run run = pde::evolve(kubo_start(20), kubo(), options);
  EXPECT_FALSE(run.is_complete);
  EXPECT_EQ(run.steps, 8);
  EXPECT_EQ(run.noise.position, 8);
  EXPECT_EQ(to_host(run.state), to_host(pde::evolve(kubo_start(20), kubo(), {0.2, 8, 0, options.noise}).state));
}

TEST(Runs, NaNNamesItsTime) {
  const pde::Equation equation{.drift = [](Value, Value, Value t) { return sqrt(0.33 - t); }};
  try {
    pde::evolve(to_device({0}, {}, best_type()), equation, {1, 20});
    FAIL() << "no error";
  } catch (const pde::Diverged& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("at t = 0.35, in step 7 of 20"));
    EXPECT_EQ(error.run->steps, 6);
    EXPECT_NEAR(to_host(error.run->state)[0].real(), (std::pow(0.33, 1.5) - std::pow(0.03, 1.5)) / 1.5, 1e-5);
  }
}

TEST(Runs, ParametersCompileNothing) {
  pde::evolve(packet(), schroedinger(20, 1, 1), {0.02, 2});
  const Statistics before = statistics();
  pde::evolve(packet(), schroedinger(25, -2, 3, 4), {0.01, 5, 7});
  EXPECT_EQ(statistics().compiles, before.compiles);
  EXPECT_EQ(statistics().disk_hits, before.disk_hits);
}

TEST(Runs, SnippetsAsTerms) {
  const Snippet first(complex64, "cfloat_t psi1, float rate", "cfloat_rmul(rate, psi1)");
  const Snippet second(float32, "float t", "2 * t");
  const pde::Equation equation{.drift = pde::Term({first, second}, {{"rate", 3}})};
  const pde::Run run = pde::evolve(to_device({1i, 0}, 2, complex64), equation, {2, 4});
  EXPECT_LT(distance(run.state, Wave{8.0 + 1i, 4}), 1e-6);
  EXPECT_ERROR(TypeError, pde::evolve(run.state, {.drift = first}, {2, 4}), "'rate'", "psi, psi0, psi1, t");
}

TEST(Runs, BadInput) {
  const Array psi = packet();
  const pde::Equation good = schroedinger(20, 1, 1);
  EXPECT_ERROR(ValueError, pde::evolve(psi, {{-1}}, {1, 1}), "axis 0 of the box", "positive");
  EXPECT_ERROR(ValueError, pde::evolve(psi, {{NAN}}, {1, 1}), "axis 0 of the box");
  EXPECT_ERROR(ValueError, pde::evolve(psi, {{1, 2}}, {1, 1}), "2 axes", "(128,)");
  EXPECT_ERROR(ValueError, pde::evolve(psi, {}, {1, 1}), "128 components");
  EXPECT_ERROR(ValueError, pde::evolve(psi.slice({0, 0}), good, {1, 1}), "no points");
  EXPECT_ERROR(ValueError, pde::evolve(psi, good, {1, 0}), "steps is 0");
  EXPECT_ERROR(ValueError, pde::evolve(psi, good, {INFINITY, 1}), "finite");
  EXPECT_ERROR(ValueError, pde::evolve(psi, good, {.time = 1, .steps = 10, .samples = 3}), "10 steps", "3 samples");
  EXPECT_ERROR(ValueError, pde::evolve(psi, good, {.time = 1, .steps = 3, .estimate_errors = true}), "even, not 3");
  EXPECT_ERROR(ValueError, pde::evolve(psi, good, {.time = 1, .tol = 0}), "tolerance is 0");
  EXPECT_ERROR(ValueError, pde::evolve(psi, good, {1, 1, 0, {.first_trajectory = -1}}), "number -1");
  EXPECT_ERROR(ValueError, pde::evolve(psi, {.box = {20}, .potential = psi.slice({0, 5})}, {1, 1}), "(5,)", "(128,)");
  EXPECT_ERROR(ValueError, pde::evolve(to_device(Wave(128, NAN), 128, best_type()), good, {1, 1}), "initial state");
  EXPECT_ERROR(TypeError, pde::evolve(psi, {{20}, [](Value z) { return z[0]; }}, {1, 1}),
               "drift must take (psi, x, t)");
  EXPECT_ERROR(TypeError, pde::evolve(psi.reshape({2, 64}), good, {1, 1}), "2 components", "the drift gives 1");
  EXPECT_ERROR(TypeError, pde::evolve(psi, {.box = {20}, .projector = [](Value k) { return k[0]; }}, {1, 1}), "keep");
  EXPECT_ERROR(ValueError, pde::ground_state(kubo_start(1), kubo(), {1, 1}), "diffusion");
  EXPECT_ERROR(ValueError, pde::ground_state(psi, good, {1, 1, {1, 2}}), "2 populations for 1");
}

}  // namespace
}  // namespace treadle::test
