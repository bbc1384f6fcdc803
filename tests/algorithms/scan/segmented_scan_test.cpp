#include "support/inputs.hpp"

namespace treadle::test {
namespace {

template <class T>
struct Segmented {
  template <class Combine>
  Segmented(const std::vector<T>& values, const std::vector<uint8_t>& starts, Combine combine, const T& neutral)
      : items(values), previous(values.size(), neutral) {
    for (size_t i = 1; i < values.size(); ++i) {
      if (starts[i] != 0) continue;
      previous[i] = items[i - 1];
      items[i] = combine(items[i - 1], values[i]);
    }
  }

  std::vector<T> items, previous;
};

std::vector<uint8_t> flags_at(int64_t count, const std::vector<int64_t>& positions) {
  std::vector<uint8_t> flags(count);
  for (const int64_t position : positions) {
    if (position < count) flags[position] = 1;
  }
  return flags;
}

/// Checks each prefix of one input, or only the whole.
void check_sums(const std::vector<uint8_t>& flags, bool at_each_size) {
  const Scan sums({.dtype = int32,
                   .parameters = "const int *x, const char *starts, int *items, int *previous",
                   .input = "x[i]",
                   .combine = "across_seg_boundary ? b : a + b",
                   .output = "items[i] = item; previous[i] = prev_item",
                   .segment_start = "starts[i]"});
  const std::vector<int32_t> values = random_numbers<int32_t>(std::ssize(flags), 0, 10);
  const Segmented<int32_t> expected(values, flags, std::plus(), 0);
  const Array x = asarray(values), starts = asarray(flags);
  const auto check = [&](int64_t n) {
    const Array items = zeros(n, int32), previous = zeros(n, int32);
    sums(first(x, n), first(starts, n), items, previous);
    EXPECT_TRUE(begins(items, expected.items));
    EXPECT_TRUE(begins(previous, expected.previous));
  };
  if (at_each_size) return for_each_scan_size(x.size(), check);
  check(x.size());
}

TEST(SegmentedScan, SumsSegmentsAtEverySize) {
  for (const std::vector<int64_t>& starts : {std::vector<int64_t>{0, 9}, {0, 3}, {4, 6}}) {
    check_sums(flags_at(10, starts), false);
  }
  const int64_t limit = emulates_gpu() ? usual_limit() : full_limit();
  // The starts thin out, so that each size has both short and long segments.
  std::vector<int64_t> starts = {1028};
  for (const double power : random_numbers<double>(100, 0, std::log2(limit))) starts.push_back(std::exp2(power));
  check_sums(flags_at(limit, starts), true);
}

TEST(SegmentedScan, StartsAtTheEdgesOfTiles) {
  for (const int side : {-1, 0, 1}) {
    std::vector<int64_t> starts;
    for (int64_t edge = 2; edge < usual_limit(); edge *= 2) starts.push_back(edge + side);
    check_sums(flags_at(usual_limit(), starts), false);
  }
  check_sums(std::vector<uint8_t>(20011, 1), false);
  check_sums(std::vector<uint8_t>(20011, 0), false);
}

TEST(SegmentedScan, RestartsALambdaByItself) {
  REQUIRE_QUICK_TILES();
  const std::vector<Matrix> values = random_matrices(usual_limit());
  std::vector<uint8_t> flags = random_numbers<uint8_t>(usual_limit(), 0, 1.002);
  std::fill(flags.begin() + 5000, flags.begin() + 17000, 0);
  const Segmented<Matrix> expected(values, flags, std::multiplies(), identity);
  const Array x = asarray(values), starts = asarray(flags);
  for_each_scan_size(x.size(), [&](int64_t n) {
    const Array items = zeros(n, matrix_type()), previous = zeros(n, matrix_type());
    const auto store = [&](Value i, Value item, Value prev_item) { items[i] = item, previous[i] = prev_item; };
    scan(first(x, n), matrix_product(), store, {.segment_starts = first(starts, n)});
    EXPECT_TRUE(begins(items, expected.items));
    EXPECT_TRUE(begins(previous, expected.previous));
  });
}

TEST(SegmentedScan, PrevItemIsNeutralAtEachStart) {
  REQUIRE_QUICK_TILES();
  for (const bool sequential : {false, true}) {
    const Array x = asarray({1, 2, 3, 4});
    exclusive_scan(x, Operator::plus(), x, {.segment_starts = x == 3, .sequential = sequential});
    EXPECT_TRUE(holds<int32_t>(x, {0, 1, 0, 3}));
  }
}

TEST(SegmentedScan, TheStartSeesTheValueAndLooksBehind) {
  REQUIRE_QUICK_TILES();
  const Scan rising({.dtype = int32,
                     .parameters = "int *x",
                     .input = "10 * x[i]",
                     .output = "x[i] = item",
                     .segment_start = "i > 0 && a < 10 * before",
                     .look_behind = {{"before", "x", -1}}});
  const Array x = asarray({1, 2, 5, 3, 4, 0, 7});
  rising(x);
  EXPECT_TRUE(holds<int32_t>(x, {10, 30, 80, 30, 70, 0, 70}));
}

TEST(SegmentedScan, HonoursOffsetsInPlace) {
  REQUIRE_QUICK_TILES();
  REQUIRE_FLOAT64();
  const Scan sums({.dtype = float64,
                   .parameters = "double *x, long *starts",
                   .input = "x[i]",
                   .combine = "across_seg_boundary ? b : a + b",
                   .output = "x[i] = item",
                   .segment_start = "starts[i]"});
  const Array x = arange(21, float64);
  sums(x.slice({1}), zeros(23, int64).slice({3}));
  std::vector<double> expected;
  for (int k = 0; k <= 20; ++k) expected.push_back(k * (k + 1) / 2.0);
  EXPECT_TRUE(holds(x, expected));
}

TEST(SegmentedScan, NoBoundaryIsCrossedWithoutSegments) {
  REQUIRE_QUICK_TILES();
  const Array x = arange(5000, int32);
  Scan({.dtype = int32,
        .parameters = "int *x",
        .input = "1",
        .combine = "across_seg_boundary ? -1 : a + b",
        .output = "x[i] -= item"})(x);
  EXPECT_TRUE(holds(x, std::vector(5000, -1)));
}

}  // namespace
}  // namespace treadle::test
