// What reductions and scans promise besides their values.

#include <numeric>
#include <thread>

#include "array/settings.hpp"
#include "support/inputs.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

/// Stands for all the bits of some float sums and scans.
std::string fingerprint(const Array& x) {
  std::vector<float> results = cumsum(x).to_vector<float>();
  results.push_back(sum(x).item<float>());
  const Array tall = first(x, x.size() / 3 * 3).reshape({-1, 3}), wide = first(x, 150000).reshape({-1, 1500});
  for (const Array& result :
       {sum(tall, 0), sum(wide, 0), sum(wide, 1), cumsum(tall, 0), cumsum(wide, 0), cumsum(wide, 1),
        segmented_reduce(x, asarray<int64_t>({0, 9, x.size()}), Operator::plus())}) {
    const std::vector<float> more = result.to_vector<float>();
    results.insert(results.end(), more.begin(), more.end());
  }
  const std::string_view bytes(reinterpret_cast<const char*>(results.data()), results.size() * sizeof(float));
  return "bits " + std::to_string(std::hash<std::string_view>()(bytes)) + ".";
}

TEST(Guarantees, FloatResultsRepeat) {
  const Array x = asarray(random_numbers<float>(emulates_gpu() ? 150001 : 3000017, -1, 1));
  const std::string expected = fingerprint(x);
  for (int run = 0; run < (emulates_gpu() ? 2 : 5); ++run) EXPECT_EQ(fingerprint(x), expected);
}

TEST(Guarantees, FloatResultsDoNotDependOnTheNumberOfThreads) {
  if (Device::current().id() != "cpu") GTEST_SKIP() << "the device has no threads of ours";
  const std::string expected = fingerprint(asarray(random_numbers<float>(500009, -1, 1)));
  if (is_child()) {
    std::puts(expected.c_str());
    return;
  }
  for (const char* threads : {"1", "7"}) {
    EXPECT_THAT(Child({{"TREADLE_THREADS", threads}}).output(), testing::HasSubstr(expected));
  }
}

TEST(Guarantees, ScratchStaysUnderOnePercent) {
  const Array x = zeros(emulates_gpu() ? 1 << 20 : 1 << 23, int32);
  const int64_t allowed = x.size() * x.dtype().size() / 100;
  EXPECT_LT(peak_bytes_of([&] { sum(x); }), allowed);
  EXPECT_LT(peak_bytes_of([&] { inclusive_scan(x); }), allowed);
}

constexpr int64_t past_32_bits = (int64_t{1} << 32) + 5;

TEST(Guarantees, SumsMoreThan32BitsOfItems) {
  if (emulates_gpu()) GTEST_SKIP() << "the device is too slow";
  // This is n (n - 1) / 2, which passes 2^63.
  constexpr uint64_t expected = uint64_t{past_32_bits} * (past_32_bits / 2);
  const Source indices(past_32_bits, [](Value i) { return cast(i, uint64); });
  EXPECT_LT(peak_bytes_of([&] { EXPECT_EQ(sum(indices).item<uint64_t>(), expected); }), 1 << 24);
}

TEST(Guarantees, ScansMoreThan32BitsOfItems) {
  if (emulates_gpu()) GTEST_SKIP() << "the device is too slow";
  const Array wrong = zeros(1, int32), last = zeros(1, int64);
  // The values are 1, and 2 from index 2^32 on.
  const Source values(past_32_bits, [](Value i) { return (i >> 32) + 1; });
  const auto check = [&](Value i, Value item) {
    if_(item != i + 1, [&] {
      if_((i >> 32 == 0) | (item != 2 * (i + 1) - (int64_t{1} << 32)), [&] { atomic_or(wrong[0], 1); });
      if_(i == past_32_bits - 1, [&] { last[0] = item; });
    });
  };
  EXPECT_LT(peak_bytes_of([&] { scan(values, Operator::plus(), check); }), 1 << 27);
  EXPECT_EQ(wrong.item<int>(), 0);
  EXPECT_EQ(last.item<int64_t>(), past_32_bits + 5);
}

TEST(Guarantees, EightThreadsShareADevice) {
  const std::vector<int32_t> values = random_numbers<int32_t>(emulates_gpu() ? 9001 : 300007, 0, 10);
  const std::vector<int32_t> items = running(values);
  const Array shared = asarray(values);
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < 6; ++round) {
        const int64_t n = shared.size() - 997 * thread - round;
        const Array own = first(shared, n).copy(), total = sum(own);
        inclusive_scan(own);
        EXPECT_TRUE(begins(own, items));
        EXPECT_EQ(total.item<int>(), items[n - 1]);
      }
    });
  }
}

TEST(Guarantees, RandomViewsAgreeWithTheHost) {
  REQUIRE_QUICK_TILES();
  const std::vector<Matrix> values = random_matrices(usual_limit());
  const Array all = asarray(values);
  std::mt19937 generator(7);
  for (int trial = 0; trial < 24; ++trial) {
    const auto draw = [&](int64_t bound) { return static_cast<int64_t>(generator() % bound); };
    const int64_t step = std::array{1, -1, 2, -7}[draw(4)], ends[] = {draw(all.size()), draw(all.size() >> draw(12))};
    const int64_t start = step > 0 ? std::min(ends[0], ends[1]) : std::max(ends[0], ends[1]);
    const int64_t stop = ends[0] + ends[1] - start;
    SCOPED_TRACE(testing::Message() << start << ":" << stop << ":" << step);
    std::vector<Matrix> seen;
    for (int64_t i = start; step > 0 ? i < stop : i > stop; i += step) seen.push_back(values[i]);
    const std::vector<Matrix> items = running(seen, std::multiplies());

    const Override large(detail::settings().least_large_scan_tiles, 1 + static_cast<int>(draw(4)));
    const Array view = all.slice({start, stop, step}), out = empty(view.size(), matrix_type());
    scan(view, matrix_product(), out);
    EXPECT_TRUE(holds(out, items));
    EXPECT_EQ(reduce(view, matrix_product()).item<Matrix>(), items.empty() ? identity : items.back());
  }
}

}  // namespace
}  // namespace treadle::test
