#include <cfloat>
#include <numeric>

#include "support/process.hpp"
#include "world.hpp"

namespace treadle::test {
namespace {

pde::Equation noisy_equation(const pde::Box& box) {
  return {.box = box,
          .drift = [](Value psi, Value /*x*/, Value /*t*/) { return -abs2(psi[0]) * psi[0]; },
          .diffusion = [](Value psi, Value /*x*/, Value /*t*/, Value dw) { return psi[0] * dw[0] / 4; }};
}

pde::Options sampled_run() {
  const pde::Observable norm = {
      [](Value psi, Value /*x*/, Value /*t*/) { return abs2(psi[0]); }, pde::Domain::x, {}, true};
  return {.time = 0.02,
          .steps = 4,
          .noise = {.seed = 3, .first_trajectory = 2},
          .observables = {{"norm", norm}},
          .samples = 2};
}

Array states(const Shape& shape) {
  return asarray(random_numbers<float>(2 * element_count(shape), -1, 1).data(), shape, complex64);
}

/// Compares the pooled statistics with the host's, of the values of all ranks. Those are sums of float32 densities.
void check_samples(const pde::Samples& samples, const pde::Samples& alone) {
  using testing::Pointwise;
  const int64_t count = alone.trajectories;
  EXPECT_EQ(samples.trajectories, count);
  std::vector<double> values, means, errors;
  for (int64_t time = 0; time < alone.mean.size(); ++time) {
    const auto now = across::gather(samples.values.value_or(Array()).select(time), world()).to_vector<double>();
    const double mean = std::reduce(now.begin(), now.end()) / static_cast<double>(count);
    double squares = 0;
    for (const double value : now) squares += (value - mean) * (value - mean);
    values.insert(values.end(), now.begin(), now.end());
    means.push_back(mean), errors.push_back(std::sqrt(squares / static_cast<double>(count * (count - 1))));
  }
  EXPECT_THAT(samples.mean.to_vector<double>(), Pointwise(testing::DoubleNear(1e-12), means));
  EXPECT_THAT(samples.standard_error.to_vector<double>(), Pointwise(testing::NanSensitiveDoubleNear(1e-12), errors));
  EXPECT_THAT(values, Pointwise(testing::DoubleNear(FLT_EPSILON * means[0]),
                                alone.values.value_or(Array()).to_vector<double>()));
}

void check_ensemble(const Shape& shape, const pde::Box& box, const pde::Options& options) {
  const Array whole = states(shape);
  const pde::Run alone = pde::evolve(whole, noisy_equation(box), options);
  for (const Cut cut : cuts) {
    const pde::Run run = across::evolve(own_block(whole, cut), world(), noisy_equation(box), options);
    EXPECT_TRUE(holds(run.state, own_block(alone.state, cut).to_vector<std::complex<float>>()));
    EXPECT_EQ(run.times, alone.times);
    EXPECT_THAT(run.errors, testing::Pointwise(testing::DoubleNear(1e-15), alone.errors));
    EXPECT_EQ(std::pair(run.noise.position, run.noise.first_trajectory), std::pair(int64_t{4}, int64_t{2}));
    check_samples(run.samples.at("norm"), alone.samples.at("norm"));
  }
}

bool skips_ensembles() { return !device().has_float64 || (!is_thorough() && (is_sim() || compiles_slowly())); }

TEST(Ensembles, HaveTheTrajectoriesOfOneDevice) {
  if (skips_ensembles()) GTEST_SKIP();
  check_ensemble({7, 1, 16}, {8.0}, sampled_run());
  if (!is_thorough()) return;
  pde::Options estimated = sampled_run();
  estimated.estimate_errors = true;
  check_ensemble({1, 1, 16}, {8.0}, estimated);
  check_ensemble({37, 1, 6, 8}, {8.0, 9.0}, estimated);
}

TEST(Ensembles, ShareASeedAndResumeFromCheckpoints) {
  if (skips_ensembles()) GTEST_SKIP();
  const Array psi = own_block(states({7, 1, 16}));
  pde::Options options = sampled_run();
  options.noise.seed.reset();
  const pde::Run run = across::evolve(psi, world(), noisy_equation({8.0}), options);
  EXPECT_THAT(across::gather(asarray({run.noise.seed.value_or(0)}), world()).to_vector<uint64_t>(),
              testing::Each(run.noise.seed));

  const TemporaryDirectory folder;
  options.noise.seed = run.noise.seed;
  options.checkpoint = folder.path / "run";
  options.progress = [](const pde::Run& so_far) { return so_far.steps == 2; };
  EXPECT_FALSE(across::evolve(psi, world(), noisy_equation({8.0}), options).is_complete);
  EXPECT_THAT(folder.files(), testing::ElementsAre(folder.path / ("run." + std::to_string(world().rank()) + "-of-" +
                                                                  std::to_string(world().size()))));
  options.progress = {};
  EXPECT_TRUE(holds(across::evolve(psi, world(), noisy_equation({8.0}), options).state,
                    run.state.to_vector<std::complex<float>>()));

  const Array spoilt =
      is_last_rank() ? asarray(std::vector<float>(32, not_a_number).data(), {1, 1, 16}, complex64) : psi;
  EXPECT_ERROR(ValueError, across::evolve(spoilt, world(), noisy_equation({8.0}), sampled_run()), "NaN");
}

TEST(Ensembles, RefuseWhatWouldDependOnTheRanks) {
  const Array psi = states({1, 1, 16});
  const pde::Equation equation = noisy_equation({8.0});
  EXPECT_ERROR(ValueError, across::evolve(psi, world(), equation, {.time = 1, .tol = 1e-3}), "tolerance");
  EXPECT_ERROR(ValueError, across::evolve(is_last_rank() ? psi.select(0) : psi, world(), equation, sampled_run()),
               "(1, 16)");
  EXPECT_ERROR(ValueError, across::evolve(psi.slice({0, 0}), world(), equation, sampled_run()), "no rank");
}

}  // namespace
}  // namespace treadle::test
