// The error bound over many lengths, under TREADLE_TEST_ALL=1. Each length is a test of its own, so GTEST_TOTAL_SHARDS
// and GTEST_SHARD_INDEX share them out.

#include "fft/checks.hpp"

namespace treadle::test {
namespace {

/// Compares some bins of a line that is too long for all, and then the way back.
void check_long_line(int64_t n, DType dtype) {
  const Array x = noise(n, dtype);
  const bool is_real = dtype.kind() == Kind::real;
  const Array spectrum = is_real ? fft::rfft(x) : fft::fft(x);
  const Exact samples = exact(x), bins = exact(spectrum), roots = unit_roots(n, -1);
  Exact actual, expected;
  for (const int64_t k : random_numbers<int64_t>(24, 0, static_cast<double>(bins.size()))) {
    actual.push_back(bins[k]);
    expected.push_back(bin_of(samples.data(), 1, roots, k));
  }
  EXPECT_TRUE(is_accurate(actual, expected, dtype, n));
  EXPECT_TRUE(is_accurate(is_real ? fft::irfft(spectrum, {.n = n}) : fft::ifft(spectrum), samples, n));
}

/// Short lines fill a CPU's tile, and start another.
Shape rows_of(int64_t n) { return {n <= fourier_settings().longest_row ? 17 : 2, n}; }

std::vector<int> sampled_lengths() {
  if (!is_thorough()) return {};
  std::vector<int> lengths = random_numbers<int>(12, 65, 5000);
  for (int n = 1; n <= 64; ++n) lengths.push_back(n);
  lengths.insert(lengths.end(), {128, 256, 512, 1000, 1009, 1024, 1088, 2048, 2187, 2197, 3003, 4096});
  return lengths;
}

class FftLength : public testing::TestWithParam<int> {};

TEST_P(FftLength, IsAccurate) {
  const Shape dense = rows_of(GetParam());
  for (const DType dtype : precisions()) check_both_ways(dense, {1}, dtype), check_reals(dense, 1, dtype);
  check_both_ways({GetParam(), 9}, {0});
  const Array backward = flip(noise(dense));
  EXPECT_TRUE(is_accurate(fft::fft(backward), dft(exact(backward), dense, {1}), GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Sweep, FftLength, testing::ValuesIn(sampled_lengths()), testing::PrintToStringParamName());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(FftLength);

class FftEveryLength : public testing::TestWithParam<int> {};

TEST_P(FftEveryLength, Complex) {
  for (const DType dtype : precisions()) check_both_ways(rows_of(GetParam()), {1}, dtype);
}

TEST_P(FftEveryLength, Real) {
  for (const DType dtype : precisions()) check_reals(rows_of(GetParam()), 1, dtype);
}

// This takes hours of one core, so it needs --gtest_also_run_disabled_tests as well.
INSTANTIATE_TEST_SUITE_P(DISABLED_Sweep, FftEveryLength, testing::Range(1, is_thorough() ? 2049 : 1),
                         testing::PrintToStringParamName());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(FftEveryLength);

TEST(FftSweep, LongLines) {
  REQUIRE_THOROUGH();
  for (const DType dtype : precisions()) {
    for (const int64_t n : {8192, 16384, 15379, 10007, 34 * 1009, 100000}) check_long_line(n, dtype);
  }
  for (const int64_t n : {2 * 10007, 200000, 177147, 35 * 1009}) check_long_line(n, float32);
  if (!is_sim()) check_long_line(1 << 20, complex64), check_long_line(1000003, complex64);
}

}  // namespace
}  // namespace treadle::test
