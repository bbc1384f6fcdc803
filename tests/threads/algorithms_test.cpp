#include <numbers>
#include <numeric>

#include "race.hpp"

namespace treadle::test {
namespace {

/// Keys for several tiles or chunks, so that groups signal to each other while other threads' launches come between.
class ThreadsWithKeys : public testing::Test {
 protected:
  Integers shifted(int shift) const {
    return tabulated(count, [&](int i) { return numbers[i] + shift; });
  }
  std::vector<int64_t> running_totals(int shift) const {
    std::vector<int64_t> totals(count);
    std::partial_sum(numbers.begin(), numbers.end(), totals.begin());
    for (int i = 0; i < count; ++i) totals[i] += int64_t{shift} * (i + 1);
    return totals;
  }

  const int count = is_sim() ? 17000 : 70000;
  const Integers numbers = random_numbers<int32_t>(count, -1000, 1000);
  const Array keys = asarray(numbers);
};

TEST_F(ThreadsWithKeys, ReduceScanAndSelect) {
  race([&](int thread) {
    Integers chosen = shifted(thread);
    const int32_t largest = std::ranges::max(chosen);
    std::erase_if(chosen, [](int32_t value) { return value <= 0; });

    const Array own = keys + thread;
    const Array maximum = max(own), sums = cumsum(own);
    const Selection positive = copy_if(own, [](Value value) { return value > 0; });
    EXPECT_EQ(maximum.item<int32_t>(), largest);
    EXPECT_TRUE(holds(sums, running_totals(thread)));
    EXPECT_TRUE(holds(positive.trimmed(), chosen));
  });
}

TEST_F(ThreadsWithKeys, Sort) {
  Integers sorted = numbers;
  std::ranges::sort(sorted);
  race([&](int thread) {
    EXPECT_TRUE(holds(sort(asarray(shifted(thread))), tabulated(count, [&](int i) { return sorted[i] + thread; })));
  });
}

TEST_F(ThreadsWithKeys, RecordPlansAndReplayOneThatTheyShare) {
  // The temporaries of all plans on one queue lie in the same memory.
  const auto body = [](const Array& x, const Scalar& shift) { return cumsum((x + shift).evaluate()) + 0; };
  const Plan shared(body, keys, 0);
  race([&](int thread) {
    const Plan own(body, keys, 0);
    const Array first = shared(keys, thread)[0], second = own(keys, -thread)[0];
    EXPECT_TRUE(holds(first, running_totals(thread)));
    EXPECT_TRUE(holds(second, running_totals(-thread)));
  });
}

/// Checks the transform of an impulse at `position`.
void expect_phases(const Array& bins, int position) {
  const std::vector<std::complex<float>> actual = bins.to_vector<std::complex<float>>();
  for (int k = 0; k < actual.size(); ++k) {
    const std::complex<double> exact = std::polar(1.0, -2 * std::numbers::pi * position * k / actual.size());
    ASSERT_LE(std::abs(std::complex<double>(actual[k]) - exact), 2e-6) << "bin " << k << " of " << actual.size();
  }
}

Array impulse(int size, int position) {
  std::vector<std::complex<float>> values(size);
  values[position] = 1;
  return asarray(values);
}

TEST(Threads, ShareTheTablesOfTransforms) {
  race([](int thread) {
    for (const int size : {64, 67}) expect_phases(fft::fft(impulse(size, thread)), thread);
  });
}

TEST(Threads, ShareAComputation) {
  const computations::Compiled transform = computations::fft({64, complex64}).compile();
  race([&](int thread) {
    const Array bins = empty(64, complex64);
    for (int round = 0; round < 10; ++round) {
      transform(bins, impulse(64, thread + round));
      expect_phases(bins, thread + round);
    }
  });
}

}  // namespace
}  // namespace treadle::test
