#include <numbers>
#include <set>

#include "random/sampling.hpp"
#include "reference.hpp"

namespace treadle::test {
namespace {

using random::Gamma, random::Integers, random::Normal, random::Uniform, random::VonMises;
using std::numbers::pi;

int64_t sample_count() { return is_sim() ? 2003 : 20011; }

/// The test of Kolmogorov and Smirnov, which a true sample fails once in a thousand times.
testing::AssertionResult fits(std::vector<double> sample, const std::function<double(double)>& cumulative) {
  std::ranges::sort(sample);
  const auto n = static_cast<double>(sample.size());
  for (int k = 0; k < sample.size(); ++k) {
    const double distance = std::abs(cumulative(sample[k]) - (k + 0.5) / n) * std::sqrt(n);
    if (!(distance < 1.95)) return testing::AssertionFailure() << "the distance is " << distance << " at " << sample[k];
  }
  return testing::AssertionSuccess();
}

double normal_below(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

double gamma_below(double shape, double x) {
  double sum = 0, term = std::exp(shape * std::log(x) - x - std::lgamma(shape + 1));
  for (int k = 1; term > 1e-12 * sum; ++k) sum += term, term *= x / (shape + k);
  return sum;
}

/// For a mean of 0, by the midpoint rule.
std::function<double(double)> vonmises_below(double kappa) {
  const int cells = 20000;
  const double reach = std::min(pi, 10 / std::sqrt(kappa)), width = 2 * reach / cells;
  std::vector<double> sums = {0};
  for (int k = 0; k < cells; ++k) {
    sums.push_back(sums.back() + std::exp(-2 * kappa * std::pow(std::sin(((k + 0.5) * width - reach) / 2), 2)));
  }
  return [=](double x) { return sums.at(std::lround((x + reach) / width)) / sums.back(); };
}

TEST(Uniform, IsTheTopBitsAndAHalf) {
  const Array ends = asarray({0U, 0xFFFFFFFFU});
  EXPECT_TRUE(
      holds<float>(evaluate(map([](Value word) { return detail::unit_real(word); }, {ends})), {0x1p-24, 1 - 0x1p-24}));
  for (const int64_t size : {0, 1, 300, 301, 302, 303, 10007}) {
    std::vector<float> expected;
    for (const uint32_t word : bits_of<uint32_t>({.seed = 1}, size)) {
      expected.push_back(std::fma((static_cast<float>(word >> 9) + 0.5F) * 0x1p-23F, 3.0F, -1.0F));
    }
    EXPECT_TRUE(holds(Generator(1).draw(Uniform{-1, 2}, size, float32), expected));
  }
  if (!device().has_float64) return;
  std::vector<double> expected;
  for (const uint64_t word : bits_of<uint64_t>({.seed = 1}, 301))
    expected.push_back((static_cast<double>(word >> 12) + 0.5) * 0x1p-52);
  EXPECT_TRUE(holds(Generator(1).draw(Uniform{}, 301, float64), expected));
}

TEST(Uniform, StaysStrictlyInside) {
  EXPECT_THAT(doubles_of(Generator(1).draw(Uniform{4, 4 + 0x1p-20}, 100, float32)), testing::Each(4 + 0x1p-21));
  EXPECT_THAT(doubles_of(Generator(1).draw(Uniform{1 - 1e-9, 1 + 1e-9}, 100, float32)), testing::Each(1));
  EXPECT_ERROR(ValueError, (void)Generator(1).draw(Uniform{4, 4 + 0x1p-21}, 1, float32), "low = 4", "no float32");
}

template <class T>
void expect_even_counts() {
  const int size = is_sim() ? 10000 : 10000000;
  std::vector<int> counts(100);
  const Array values = Generator(2).draw(Integers{200, 300}, size, dtype_of<T>());
  for (const T value : values.to_vector<T>()) ++counts.at(value - 200);
  for (const int count : counts) EXPECT_NEAR(count, size / 100.0, 4.5 * std::sqrt(size / 100));
}

TEST(Integers, CoverTheirRangeEvenly) {
  expect_even_counts<int32_t>();
  expect_even_counts<int64_t>();
  const auto wide = Generator(2).draw(Integers{INT32_MIN, INT32_MAX}, 4000, int32).to_vector<int32_t>();
  EXPECT_NEAR(std::ranges::count_if(wide, [](int32_t x) { return x < 0; }), 2000, 140);
  const auto small = Generator(2).draw(Integers{-128, 128}, 4000, int8).to_vector<int8_t>();
  EXPECT_EQ(std::set(small.begin(), small.end()).size(), 256);
}

TEST(Normal, FollowsTheFormulaOfBoxAndMuller) {
  for (const DType dtype : real_types()) {
    const std::vector<double> values = doubles_of(Generator(3).draw(Normal{1, 2}, 1001, dtype));
    const std::vector<double> units = doubles_of(Generator(3).draw(Uniform{}, 1002, dtype));
    const std::vector<uint32_t> words = bits_of<uint32_t>({.seed = 3}, 1002);
    for (int k = 0; k < values.size(); ++k) {
      const long double unit = dtype == float32 ? (static_cast<float>(words[k & ~1]) + 0.5F) * 0x1p-32 : units[k & ~1];
      const long double angle = 2 * std::numbers::pi_v<long double> * units[k | 1];
      const auto z =
          static_cast<double>(std::sqrt(-2 * std::log(unit)) * (k % 2 == 0 ? std::cos(angle) : std::sin(angle)));
      ASSERT_NEAR(values[k], 1 + 2 * z, dtype == float32 ? 3e-6 : 6e-15) << k;
    }
    EXPECT_TRUE(fits(doubles_of(Generator(3).draw(Normal{}, sample_count(), dtype)), normal_below));
  }
}

TEST(Normal, SplitsItsVarianceBetweenComplexParts) {
  std::vector<double> reals, imaginaries;
  for (const auto z : Generator(4)
                          .draw(Normal{std::complex(1.0, -2.0), 3}, sample_count(), complex64)
                          .to_vector<std::complex<float>>()) {
    reals.push_back((z.real() - 1) * std::numbers::sqrt2 / 3);
    imaginaries.push_back((z.imag() + 2) * std::numbers::sqrt2 / 3);
  }
  EXPECT_TRUE(fits(reals, normal_below));
  EXPECT_TRUE(fits(imaginaries, normal_below));
}

TEST(Gamma, FitsForSmallAndLargeShapes) {
  for (const DType dtype : real_types()) {
    Generator generator(5);
    const auto draw = [&](double shape) { return doubles_of(generator.draw(Gamma{shape, 2}, sample_count(), dtype)); };
    for (const double shape : {0.3, 1.0, 7.5}) {
      EXPECT_TRUE(fits(draw(shape), [&](double x) { return gamma_below(shape, x / 2); })) << shape;
    }
    EXPECT_TRUE(fits(draw(1e7), [](double x) { return normal_below((x / 2 - 1e7) / std::sqrt(1e7)); }));
    EXPECT_THAT(draw(0), testing::Each(0));
    EXPECT_NEAR(draw(1e38)[0], 2e38, 1e32);
  }
}

TEST(VonMises, FitsForAnyConcentration) {
  for (const DType dtype : real_types()) {
    Generator generator(6);
    for (const double kappa : {0.0, 1e-6, 0.7, 20.0, 1e12}) {
      const double mu = kappa < 100 ? 9 : 0;
      std::vector<double> angles = doubles_of(generator.draw(VonMises{mu, kappa}, sample_count(), dtype));
      EXPECT_LE(std::max(std::ranges::max(angles), -std::ranges::min(angles)), static_cast<float>(pi));
      for (double& angle : angles) angle = std::remainder(angle - mu, 2 * pi);
      EXPECT_TRUE(fits(angles, vonmises_below(kappa))) << kappa;
    }
  }
}

TEST(Gamma, FitsWithTheOtherEngines) {
  REQUIRE_QUICK_COMPILER();
  for (const Engine engine : {Engine::threefry4x64, Engine::ranlux2}) {
    const Array values = Generator(State{engine, 7}).draw(Gamma{1.5}, is_sim() ? 200 : 5000, float32);
    EXPECT_TRUE(fits(doubles_of(values), [](double x) { return gamma_below(1.5, x); }));
  }
}

TEST(Distributions, RefuseBadParametersAndLoseNothing) {
  Generator generator(1);
  const auto draw = [&](const random::Distribution& distribution, DType dtype) {
    (void)generator.draw(distribution, 8, dtype);
  };
  EXPECT_ERROR(ValueError, draw(Uniform{1, 1}, float32), "low = 1", "high = 1");
  EXPECT_ERROR(ValueError, draw(Uniform{2, 1}, float32), "low = 2");
  EXPECT_ERROR(ValueError, draw(Uniform{-3e38, 3e38}, float32), "high - low");
  EXPECT_ERROR(TypeError, draw(Uniform{}, int32), "uniform", "int32");
  EXPECT_ERROR(TypeError, draw(Uniform{}, DType()), "dtype");
  EXPECT_ERROR(ValueError, draw(Integers{3, 3}, int32), "low = 3");
  EXPECT_ERROR(ValueError, draw(Integers{-1, 3}, uint64), "uint64");
  EXPECT_ERROR(ValueError, draw(Integers{0, 128, Endpoint::included}, int8), "int8");
  EXPECT_ERROR(TypeError, draw(Integers{0, 2.5}, int32), "high");
  EXPECT_ERROR(ValueError, draw(Normal{0, -1}, float32), "scale");
  EXPECT_ERROR(TypeError, draw(Normal{std::complex(0.0, 1.0)}, float32), "loc");
  EXPECT_ERROR(ValueError, draw(Gamma{not_a_number}, float32), "shape");
  EXPECT_ERROR(ValueError, draw(VonMises{0, 1e39}, float32), "kappa");
  EXPECT_EQ(generator.state().position, 0);
}

}  // namespace
}  // namespace treadle::test
