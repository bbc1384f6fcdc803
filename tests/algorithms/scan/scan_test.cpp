#include <bit>
#include <numeric>

#include "support/inputs.hpp"

namespace treadle::test {
namespace {

/// Checks `item` and `prev_item`, and that nothing is stored past the end.
template <class T, class Combine>
void check_scan(const std::vector<T>& values, const Operator& op, Combine combine, const T& neutral,
                const ScanOptions& options = {}) {
  const std::vector<T> items = running(values, combine), previous = shifted(items, neutral);
  const Array x = asarray(values);
  for_each_scan_size(x.size(), [&](int64_t n) {
    const Array inclusive = zeros(n + 1, x.dtype()), exclusive = zeros(n + 1, x.dtype());
    const auto store = [&](Value i, Value item, Value prev_item) { inclusive[i] = item, exclusive[i] = prev_item; };
    scan(first(x, n), op, store, options);
    if constexpr (std::is_same_v<T, Summary>) {
      EXPECT_TRUE(holds(first(inclusive, n), std::vector(items.begin(), items.begin() + n)));
      EXPECT_TRUE(holds(first(exclusive, n), std::vector(previous.begin(), previous.begin() + n)));
    } else {
      EXPECT_TRUE(begins(first(inclusive, n), items));
      EXPECT_TRUE(begins(first(exclusive, n), previous));
    }
    EXPECT_EQ(inclusive.select(n).item<T>(), T{});
  });
}

template <class T>
void check_in_place(int64_t inclusive_limit, int64_t exclusive_limit) {
  const std::vector<T> values = random_numbers<T>(inclusive_limit, 0, 10), items = running(values);
  const std::vector<T> previous = shifted<T>(items, 0);
  const Array x = asarray(values);
  for_each_scan_size(inclusive_limit, [&](int64_t n) {
    const Array inclusive = first(x, n).copy();
    inclusive_scan(inclusive);
    EXPECT_TRUE(begins(inclusive, items));
    if (n > exclusive_limit) return;
    const Array exclusive = first(x, n).copy();
    exclusive_scan(exclusive);
    EXPECT_TRUE(begins(exclusive, previous));
  });
}

int64_t long_limit() { return emulates_gpu() ? usual_limit() : full_limit(); }

TEST(Scan, SumsInt32InPlaceAtEverySize) { check_in_place<int32_t>(full_limit(), long_limit()); }

TEST(Scan, SumsInt64InPlaceAtEverySize) {
  REQUIRE_QUICK_TILES();
  check_in_place<int64_t>(long_limit(), long_limit());
}

TEST(Scan, NeedsNoIdentity) {
  REQUIRE_QUICK_TILES();
  const Scan later({.dtype = int32, .parameters = "int *out", .input = "i", .combine = "b", .output = "out[i] = item"});
  std::vector<int32_t> indices(long_limit());
  std::iota(indices.begin(), indices.end(), 0);
  for_each_scan_size(long_limit(), [&](int64_t n) {
    const Array out = zeros(n, int32);
    later(out);
    EXPECT_TRUE(begins(out, indices));
  });
}

TEST(Scan, NeverGivesTheNeutralValueToTheOperator) {
  const Operator plus([](Value a, Value b) { return a + b; }, 100);
  check_scan(random_numbers<int32_t>(usual_limit(), 0, 10), plus, std::plus(), 100);
}

TEST(Scan, KeepsTheOrderOfMatrices) {
  // This is well over 64 tiles, so that looking back takes several windows.
  check_scan(random_matrices(emulates_gpu() ? 70001 : 2100001), matrix_product(), std::multiplies(), identity);
}

TEST(Scan, RunsSequentially) {
  check_scan(random_matrices(4101), matrix_product(), std::multiplies(), identity, {.sequential = true});
  // Only a sum taken strictly in order has these bits.
  check_scan(random_numbers<float>(4101, 0, 1), Operator::plus(), std::plus(), 0.0F, {.sequential = true});
}

TEST(Scan, CarriesTheLastNonNegativeForward) {
  REQUIRE_QUICK_TILES();
  const Operator later([](Value a, Value b) { return where(b >= 0, b, a); }, -1);
  std::vector<float> values = random_numbers<float>(usual_limit(), -3000, 1);
  std::replace_if(
      values.begin(), values.end(), [](float x) { return x < 0; }, -1);
  check_scan(
      values, later, [](float a, float b) { return b >= 0 ? b : a; }, -1.0F);
}

TEST(Scan, TakesOneAndTwoByteTypes) {
  check_scan<uint8_t>(random_numbers<uint8_t>(usual_limit() + 50000, 0, 256), Operator::plus(), std::plus(), 0);
  REQUIRE_QUICK_COMPILER();
  const auto smaller = [](int16_t a, int16_t b) { return std::min(a, b); };
  check_scan<int16_t>(random_numbers<int16_t>(usual_limit(), -32000, 32000), Operator::minimum(), smaller, 32767);
}

TEST(Scan, TakesComplexNumbersAndVectors) {
  REQUIRE_QUICK_COMPILER();
  using Lanes = Vector<int32_t, 4>;
  std::vector<std::complex<float>> numbers;
  std::vector<Lanes> vectors;
  for (const int k : random_numbers<int>(usual_limit(), 0, 8)) {
    numbers.emplace_back(k, 3 - k);
    vectors.push_back({{k, -k, 1, k * k}});
  }
  check_scan(numbers, Operator::plus(), std::plus(), {});
  const auto add = [](Lanes a, Lanes b) { return Lanes{{a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]}}; };
  check_scan(vectors, Operator::plus(), add, {});
}

TEST(Scan, TakesNestedStructs) { check_scan(random_summaries(20011), summary_sum(), std::plus(), no_summary); }

TEST(Scan, TakesLargeStructs) {
  REQUIRE_QUICK_COMPILER();
  using Large = Maps<18>;
  check_scan(Large::random(emulates_gpu() ? 600 : 40009), Large::composition(), std::multiplies(), {1, {}});
}

TEST(Scan, TakesSourcesWithLoops) {
  std::vector<int64_t> digits(usual_limit());
  for (uint64_t i = 0; i < digits.size(); ++i) digits[i] = std::bit_width(i);
  const std::vector<int64_t> items = running(digits);
  for_each_size(usual_limit(), [&](int64_t n) { EXPECT_TRUE(begins(cumsum(digit_counts(n)), items)); });
}

TEST(Scan, CumsumWidensAndFlattensAnExpression) {
  REQUIRE_QUICK_TILES();
  const Array column = asarray<int8_t>({100, 50}).reshape({2, 1}), row = asarray<int8_t>({1, 2, 3});
  const Array totals = cumsum(column + row);
  EXPECT_EQ(totals.shape(), Shape{6});
  EXPECT_TRUE(holds<int64_t>(totals, {101, 203, 306, 357, 409, 462}));
}

TEST(Scan, WorksInPlaceOnViews) {
  REQUIRE_QUICK_TILES();
  const Array x = arange(6, int32);
  inclusive_scan(x.slice({2}));
  EXPECT_TRUE(holds<int32_t>(x, {0, 1, 2, 5, 9, 14}));

  for (const int step : {-1, 3}) {
    std::vector<int32_t> values = random_numbers<int32_t>(50000, 0, 10);
    const Array y = asarray(values);
    inclusive_scan(y.slice({.step = step}));
    for (int i = step > 0 ? step : 49998; i >= 0 && i < 50000; i += step) values[i] += values[i - step];
    EXPECT_TRUE(holds(y, values));
  }
}

TEST(Scan, ALiteralNeutralValueDoesNotNarrow) {
  REQUIRE_QUICK_TILES();
  constexpr int64_t big = int64_t{1} << 40;
  const Array x = asarray<int64_t>({big, 1, 0});
  Scan({.dtype = int64, .parameters = "long *x", .input = "x[i]", .output = "x[i] = prev_item"})(x);
  EXPECT_TRUE(holds<int64_t>(x, {0, big, big + 1}));
}

TEST(Scan, ReadsAllInputsBeforeAnyOutput) {
  REQUIRE_QUICK_TILES();
  const Scan ahead({.dtype = int32, .parameters = "int *x", .input = "x[i]", .output = "x[i + 1] = item"});
  const std::vector<int32_t> values = random_numbers<int32_t>(usual_limit() + 1, 0, 10);
  const std::vector<int32_t> expected = shifted(running(values), values[0]);
  const Array original = asarray(values);
  for_each_scan_size(usual_limit(), [&](int64_t n) {
    const Array x = first(original, n + 1).copy(), y = x.copy();
    ahead.over(n)(x);
    EXPECT_TRUE(begins(x, expected));
    scan(first(y, n), Operator::plus(), y.slice({1}));
    EXPECT_TRUE(begins(y, expected));
  });
}

TEST(Scan, LooksBehindAnArrayThatItOverwrites) {
  REQUIRE_QUICK_TILES();
  const Scan runs({.dtype = int32,
                   .parameters = "int *x",
                   .input = "i == 0 || here != before",
                   .output = "x[i] = item",
                   .look_behind = {{"here", "x", 0}, {"before", "x", -1}}});
  const std::vector<int32_t> values = random_numbers<int32_t>(usual_limit(), 0, 2);
  std::vector<int32_t> changes(values.size(), 1);
  for (size_t i = 1; i < values.size(); ++i) changes[i] = values[i] != values[i - 1];
  const std::vector<int32_t> expected = running(changes);
  const Array original = asarray(values);
  for_each_scan_size(usual_limit(), [&](int64_t n) {
    const Array x = first(original, n).copy();
    runs(x);
    EXPECT_TRUE(begins(x, expected));
  });
}

TEST(Scan, CompactsWithItemAndLastItem) {
  REQUIRE_QUICK_TILES();
  const Scan unflagged({.dtype = int32,
                        .parameters = "const char *flags, int *out, int *count",
                        .input = "flags[i]",
                        .output = "if (!flags[i]) out[i - item] = i; if (i == N - 1) *count = last_item"});
  const Array out = zeros(3, int32), count = zeros({}, int32);
  unflagged(asarray<int8_t>({0, 1, 0, 1, 0}), out, count);
  EXPECT_TRUE(holds<int32_t>(out, {0, 2, 4}));
  EXPECT_EQ(count.item<int>(), 2);
}

TEST(Scan, PartitionsWithPrevItemAndLastItem) {
  REQUIRE_QUICK_TILES();
  const Scan partition({.dtype = int32,
                        .parameters = "const int *tag, int *out, int *total",
                        .input = "tag[i] == 0",
                        .output = "out[tag[i] == 0 ? prev_item : last_item + i - prev_item] = i;"
                                  "if (i == 0) total[0] = last_item"});
  const Array out = zeros(5, int32), total = zeros(1, int32);
  partition(asarray({0, 1, 0, 2, 0}), out, total);
  EXPECT_TRUE(holds<int32_t>(out, {0, 2, 4, 1, 3}));
  EXPECT_EQ(total.item<int>(), 3);

  const std::vector<int32_t> tags = random_numbers<int32_t>(usual_limit(), 0, 3);
  std::vector<int32_t> order(tags.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(), [&](int i) { return tags[i] == 0; });
  const Array all = zeros(tags.size(), int32);
  partition(asarray(tags), all, total);
  EXPECT_TRUE(holds(all, order));
}

TEST(Scan, ExpandsCountsWithALoopInTheOutput) {
  REQUIRE_QUICK_TILES();
  const Array counts = asarray({3, 0, 1}), out = full(4, -1, int32);
  exclusive_scan(counts, Operator::plus(),
                 [&](Value i, Value start) { for_(counts[i], [&](Value k) { out[start + k] = i; }); });
  EXPECT_TRUE(holds<int32_t>(out, {0, 0, 0, 2}));
}

TEST(Scan, LastItemHasTheBitsOfTheLastItem) {
  const Array values = asarray(random_numbers<float>(usual_limit(), -1, 2));
  for (const int64_t n : {int64_t{1}, int64_t{4101}, usual_limit()}) {
    const Array x = first(values, n).copy(), totals = empty(n, float32);
    scan(x, Operator::plus(), [&](Value i, Value item, Value, Value last_item) { x[i] = item, totals[i] = last_item; });
    EXPECT_TRUE(holds(totals, std::vector(n, x.select(-1).item<float>())));
    const std::vector<float> inputs = first(values, n).to_vector<float>();
    const double exact = std::accumulate(inputs.begin(), inputs.end(), 0.0);
    EXPECT_NEAR(x.select(-1).item<double>(), exact, 1e-4 * std::abs(exact));
  }
}

TEST(Scan, RefusesWhatMakesNoSense) {
  const Array x = arange(4, int32);
  EXPECT_ERROR(ValueError, scan(x, Operator::plus(), empty(5, int32)), "(4,)", "(5,)");
  EXPECT_ERROR(TypeError, scan(x * 0.5F, Operator::plus(), x), "int32", "astype");
  EXPECT_ERROR(TypeError, scan(x, Operator::plus(), [](Value, Value, Value, Value) {}, {.segment_starts = x}),
               "last_item");
  EXPECT_ERROR(ValueError, Scan({.dtype = int32, .parameters = "int *x", .input = "x[i]"}), "output");
  Scan::Definition definition{.dtype = int32, .parameters = "int *x", .input = "x[i]", .output = "x[i] = item"};
  EXPECT_ERROR(IndexError, Scan(definition).over(5)(x), "'x'", "4 elements");
  definition.combine = "a +* b";
  EXPECT_ERROR(CompileError, Scan{definition}(x), "a +* b");
  definition.look_behind = {{"next", "x", 1}};
  EXPECT_ERROR(ValueError, Scan{definition}, "'next'", "0 or -1");
  inclusive_scan(x);
  EXPECT_TRUE(holds<int32_t>(x, {0, 1, 3, 6}));
}

TEST(Scan, ABuiltInOperatorWorksInTheTypeOfAWiderOutput) {
  const Array mask = asarray({true, true, false, true}), places = empty(4, int64);
  exclusive_scan(mask, Operator::plus(), places);
  EXPECT_TRUE(holds<int64_t>(places, {0, 1, 2, 2}));
  EXPECT_ERROR(TypeError, inclusive_scan(mask), "booleans", "astype");
}

}  // namespace
}  // namespace treadle::test
