#include <numbers>

#include "race.hpp"

namespace treadle::test {
namespace {

/// These take many kernels, which OpenCL on a CPU compiles only in a thorough run.
class ThreadsWithPoints : public testing::Test {
 protected:
  void SetUp() override {
    if (compiles_slowly() && !is_thorough()) GTEST_SKIP() << "needs TREADLE_TEST_ALL=1";
  }

  double distance(int i, int j) const {
    const float *a = &coordinates[3 * i], *b = &coordinates[3 * j];
    return std::hypot<double>(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  }

  static constexpr int count = 150;
  const std::vector<float> coordinates = random_numbers<float>(3 * count, 0, 1);
  const Array points = asarray(coordinates).reshape({count, 3});
};

TEST_F(ThreadsWithPoints, ShareANeighborSearch) {
  constexpr double radius = 0.25;
  Integers expected;
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < count; ++j) {
      if (distance(i, j) < radius) expected.push_back(j);
    }
  }
  const particles::NeighborSearch shared(points, radius);
  race([&](int thread) {
    const particles::NeighborSearch search = thread < 6 ? shared : particles::NeighborSearch(points, radius);
    EXPECT_TRUE(holds(search.list({.sorted = true}).indices, expected));
  });
}

TEST_F(ThreadsWithPoints, ShareAMultipolePlanAndItsOperators) {
  const fmm::Options options{.order = 3, .leaf_limit = 10};
  const fmm::Plan shared(fmm::Laplace(), points, options);
  race([&](int thread) {
    const std::vector<float> charges = random_numbers<float>(count, 0, 1, thread);
    const fmm::Plan plan = thread < 6 ? shared : fmm::Plan(fmm::Laplace(), points, options);
    const std::vector<float> potentials = plan({.charges = asarray(charges)}).potential.to_vector<float>();
    for (int i = 0; i < count; ++i) {
      double exact = 0;
      for (int j = 0; j < count; ++j) exact += i == j ? 0 : charges[j] / (4 * std::numbers::pi * distance(i, j));
      ASSERT_NEAR(potentials[i], exact, 1e-2 * exact) << i;
    }
  });
}

TEST(Threads, EvolveOneEquation) {
  const pde::Equation decay{.drift = [](Value z, Value /*x*/, Value /*t*/) { return -z[0]; }};
  const Array start = asarray(std::vector<std::complex<float>>(4, 1)).reshape({4, 1});
  race([&](int thread) {
    const double time = 0.1 * (thread + 1);
    const pde::Run run = pde::evolve(start, decay, {.time = time, .steps = 20});
    for (const auto z : run.state.to_vector<std::complex<float>>()) EXPECT_NEAR(z.real(), std::exp(-time), 1e-5);
  });
}

}  // namespace
}  // namespace treadle::test
