// Reductions of segments, given by offsets or by runs of equal keys.

#include "algorithms/axes/lines.hpp"
#include "support/inputs.hpp"

namespace treadle::test {
namespace {

using Offsets = std::vector<int64_t>;

/// Segments that are empty, tiny, middling and huge, in clusters.
Offsets mixed_offsets(int64_t size, unsigned seed) {
  std::mt19937 random(seed);
  Offsets offsets = {0};
  while (offsets.back() < size) {
    const int64_t longest = std::array<int64_t, 5>{1, 4, 40, 700, size / 2 + 2}[random() % 5];
    for (auto count = 1 + random() % (5000 / longest + 1); count > 0 && offsets.back() < size; --count) {
      offsets.push_back(std::min<int64_t>(offsets.back() + static_cast<int64_t>(random() % longest), size));
    }
  }
  return offsets;
}

template <class T, class Combine = std::plus<T>>
std::vector<T> segment_totals(const std::vector<T>& values, const Offsets& offsets, T neutral = T(),
                              Combine combine = {}) {
  std::vector<T> totals;
  for (size_t k = 1; k < offsets.size(); ++k) {
    T& total = totals.emplace_back(neutral);
    for (int64_t i = offsets[k - 1]; i < offsets[k]; ++i) total = combine(total, values[i]);
  }
  return totals;
}

std::vector<float> whole_floats(int64_t count) {
  const std::vector<int> whole = random_numbers<int>(count, -3, 5);
  return {whole.begin(), whole.end()};
}

TEST(SegmentedReduce, SumsAnyMixOfSegments) {
  const int64_t size = usual_limit();
  const std::vector<float> values = whole_floats(size);
  const Array x = asarray(values);
  std::vector<Offsets> cases = {{0}, {0, size}, {7, 7, 9}, {size / 2, size - 1}, Offsets(9000, size), Offsets(9000, 5)};
  for (unsigned seed = 0; seed < 4; ++seed) cases.push_back(mixed_offsets(size, seed));
  // The second offset falls on both sides of the edge of a tile, for each schedule.
  const detail::LineSettings& tuning = detail::line_settings();
  for (const int64_t edge : {int64_t{tuning.group_size} * (tuning.segment_bytes / 4 - 1), detail::settings().chunk}) {
    for (int side = -3; side <= 1; ++side) cases.push_back({0, edge + side, edge + side, edge + 9});
  }
  for (const Offsets& offsets : cases) {
    EXPECT_TRUE(holds(segmented_reduce(x, asarray(offsets), Operator::plus()), segment_totals(values, offsets)));
  }
  EXPECT_TRUE(holds<float>(segmented_reduce(first(x, 0), zeros(3, int64), Operator::plus()), {0, 0}));
}

TEST(SegmentedReduce, KeepsTheOrder) {
  REQUIRE_QUICK_TILES();
  const std::vector<Matrix> values = random_matrices(usual_limit());
  for (unsigned seed = 0; seed < 2; ++seed) {
    const Offsets offsets = mixed_offsets(usual_limit(), seed);
    EXPECT_TRUE(holds(segmented_reduce(asarray(values), asarray(offsets), matrix_product()),
                      segment_totals(values, offsets, identity, std::multiplies())));
  }
}

TEST(SegmentedReduce, TakesSourcesAndSinks) {
  REQUIRE_QUICK_COMPILER();
  const Array out = full(7, -1, int64);
  segmented_reduce(digit_counts(300), Source(4, [](Value k) { return cast(k * k * k, uint8); }), Operator::plus(),
                   out.slice({1, {}, 2}));
  EXPECT_TRUE(holds<int64_t>(out, {-1, 0, -1, 1 + 2 * 2 + 4 * 3, -1, 8 * 4 + 11 * 5, -1}));
}

TEST(SegmentedReduce, MayOverwriteItsValues) {
  REQUIRE_QUICK_COMPILER();
  const std::vector<float> values = whole_floats(usual_limit());
  const Offsets offsets = mixed_offsets(usual_limit(), 1);
  const Array x = asarray(values), last = x.slice({1 - std::min<int64_t>(std::ssize(offsets), x.size()), {}});
  const Offsets used(offsets.begin(), offsets.begin() + last.size() + 1);
  segmented_reduce(x, asarray(used), Operator::plus(), last);
  EXPECT_TRUE(holds(last, segment_totals(values, used)));
}

TEST(SegmentedReduce, ReportsBadOffsets) {
  const Array x = zeros(20000, float32);
  const auto run = [&](const Offsets& offsets) {
    segmented_reduce(x, asarray(offsets), Operator::plus()), synchronize();
  };
  EXPECT_ERROR(IndexError, run({0, 20001}), "segmented_reduce", "offset 20001", "20000");
  EXPECT_ERROR(IndexError, run({-1, 5}), "offset -1");
  EXPECT_ERROR(IndexError, run({0, 19000, 3, 20000}), "offset 3 ");
  EXPECT_ERROR(IndexError, run({INT64_MAX, INT64_MIN}), "offset");
  EXPECT_ERROR(IndexError, run(random_numbers<int64_t>(9000, -5000, 25000)), "offset");
  EXPECT_NO_THROW(run({0, 20000}));
}

TEST(SegmentedReduce, RefusesBadArguments) {
  const Array x = zeros(4, float32);
  EXPECT_ERROR(TypeError, segmented_reduce(x, x, Operator::plus()), "offsets", "float32");
  EXPECT_ERROR(ValueError, segmented_reduce(x, zeros(0, int64), Operator::plus()), "(0,)");
  EXPECT_ERROR(ValueError, segmented_reduce(x, zeros({2, 2}, int64), Operator::plus()), "(2, 2)");
  EXPECT_ERROR(ValueError, segmented_reduce(x, zeros(3, int64), Operator::plus(), x), "(4,)", "(2,)");
}

TEST(SegmentedReduce, TakesMoreThan32BitsOfItems) {
  if (emulates_gpu() || !device().prefers_tiles) GTEST_SKIP() << "the device is too slow";
  constexpr int64_t big = int64_t{1} << 32;
  const Source indices(big + 9, [](Value i) { return i; });
  EXPECT_TRUE(holds<int64_t>(segmented_reduce(indices, asarray<int64_t>({0, 3, big + 2, big + 9}), Operator::maximum()),
                             {2, big + 1, big + 8}));
  const Array last = zeros(1, int64);
  const Array count = reduce_by_key(
      indices, indices, Operator::plus(), [](Value, Value) {},
      [&](Value k, Value total) { if_(k == big + 8, [&] { last[0] = total; }); });
  EXPECT_EQ(count.item<int64_t>(), big + 9);
  EXPECT_EQ(last.item<int64_t>(), big + 8);
}

TEST(ReduceByKey, KeepsTheOrderAtEverySize) {
  REQUIRE_QUICK_TILES();
  const std::vector<Matrix> values = random_matrices(usual_limit());
  const Offsets offsets = mixed_offsets(usual_limit(), 3);
  std::vector<int> keys;
  for (size_t k = 1; k < offsets.size(); ++k) keys.resize(offsets[k], static_cast<int>(k % 3));
  const Array x = asarray(values), device_keys = asarray(keys);
  const Operator op = matrix_product();
  for_each_size(usual_limit(), [&](int64_t n) {
    std::vector<int> run_keys;
    std::vector<Matrix> totals;
    for (int64_t i = 0; i < n; ++i) {
      if (i == 0 || keys[i] != keys[i - 1]) run_keys.push_back(keys[i]), totals.push_back(identity);
      totals.back() = totals.back() * values[i];
    }
    const ReducedRuns runs = reduce_by_key(first(device_keys, n), first(x, n), op);
    EXPECT_EQ(runs.totals.size(), n);
    const auto [found_keys, found_totals] = runs.trimmed();
    EXPECT_TRUE(holds(found_keys, run_keys));
    EXPECT_TRUE(holds(found_totals, totals));
  });
}

TEST(ReduceByKey, CarriesOneRunThroughEveryTile) {
  REQUIRE_QUICK_COMPILER();
  const int64_t size = usual_limit();
  const ReducedRuns runs = reduce_by_key(zeros(size, int32), full(size, 1, float32));
  EXPECT_TRUE(holds<float>(runs.trimmed().second, {static_cast<float>(size)}));
}

TEST(ReduceByKey, ComparesEveryPartOfAKeyAndBroadcastsTheValues) {
  REQUIRE_QUICK_COMPILER();
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const ReducedRuns runs =
      reduce_by_key(zip({asarray({1, 1, 1, 2, 2, 2}), asarray({0.0F, -0.0F, 5.0F, 5.0F, nan, nan})}), 1);
  EXPECT_TRUE(holds<int>(runs.trimmed().second, {2, 1, 1, 1, 1}));
}

TEST(ReduceByKey, WorksInPlaceAndLeavesTheRest) {
  REQUIRE_QUICK_COMPILER();
  const Array keys = asarray({7, 7, 2, 7, 7}), values = asarray({1, 2, 3, 4, 5});
  EXPECT_TRUE(holds<int64_t>(reduce_by_key(keys, values, Operator::plus(), keys, values), {3}));
  EXPECT_TRUE(holds<int>(keys, {7, 2, 7, 7, 7}));
  EXPECT_TRUE(holds<int>(values, {3, 3, 9, 4, 5}));
  EXPECT_ERROR(ValueError, reduce_by_key(keys, arange(4)), "(5,)", "(4,)");
  EXPECT_ERROR(ValueError, reduce_by_key(keys, values, Operator::plus(), keys, first(values, 3)), "(5,)", "(3,)");
}

}  // namespace
}  // namespace treadle::test
