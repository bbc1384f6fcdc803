#include "support/axes.hpp"

#include "array/settings.hpp"

namespace treadle::test {
namespace {

using testing::ElementsAre;

TEST(ScanAxes, SumsLinesOfEveryShape) {
  // Small whole floats add up exactly in any order.
  const std::vector<int> whole = random_numbers<int>(usual_limit(), -3, 5);
  const std::vector<float> values(whole.begin(), whole.end());
  const auto check = [&](const Shape& shape) {
    const Array sums = cumsum(shaped(values, shape), 1);
    EXPECT_EQ(sums.shape(), shape);
    EXPECT_TRUE(holds(sums, scanned_along(values, shape, {1})));
  };
  for_each_line_shape(usual_limit(), check);
  // Large tiles, and streaming stores.
  const Override large(detail::settings().least_large_scan_tiles, 1);
  const Override streamed(detail::settings().largest_cached_bytes, 0);
  for (const int64_t length : {3, 36, 37, 128, 9215, 9216, 9217}) check({20011 / length, length, 1});
}

TEST(ScanAxes, KeepsTheOrderInPlaceAlongLinesOfEveryShape) {
  REQUIRE_QUICK_COMPILER();
  const std::vector<Matrix> values = random_matrices(usual_limit());
  const Operator op = matrix_product();
  for_each_line_shape(usual_limit(), [&](const Shape& shape) {
    const Array x = shaped(values, shape);
    exclusive_scan(x, op, 1);
    EXPECT_TRUE(holds(x, scanned_along(values, shape, {1}, std::multiplies(), identity)));
  });
}

TEST(ScanAxes, TakesRowsLongerThanAMillion) {
  if (emulates_gpu() && Device::current().id() != "sim") GTEST_SKIP() << "one emulated GPU is enough";
  constexpr int64_t length = (1 << 20) + 7;
  const Array sums = cumsum(full({2, length}, 1, float32), 1).reshape(-1);
  EXPECT_TRUE(holds<float>(sums.slice({length - 1, length + 2}), {length, 1, 2}));
  EXPECT_TRUE(holds<float>(sums.slice({-1, {}}), {length}));
}

TEST(ScanAxes, RandomViewsAgreeWithTheHost) {
  REQUIRE_QUICK_COMPILER();
  const Array elements = asarray(random_numbers<int64_t>(6561, -1e12, 1e12));
  std::mt19937 random(11);
  for (int trial = 0; trial < 8; ++trial) {
    const Array view = random_view(elements, random);
    const std::vector<int> axes = random_axes(view, random);
    EXPECT_TRUE(holds(cumsum(view, axes), scanned_along(view.to_vector<int64_t>(), view.shape(), axes)))
        << "trial " << trial;
  }
}

TEST(ScanAxes, FlattensAxesInTheOrderGivenForLambdasToo) {
  REQUIRE_QUICK_COMPILER();
  const Shape shape = {4, 3, 5};
  const Source squares(shape, [](Value i) { return i * i; });
  const Array out = zeros(60, int64);
  scan(squares, Operator::plus(), [&](Value i, Value item) { out[i] += item; }, {.axes = {2, 0}});
  EXPECT_TRUE(holds(out, scanned_along(evaluate(squares).to_vector<int64_t>(), shape, {2, 0})));
}

TEST(ScanAxes, RestartsAtSegmentsAndNeverCombinesTheNeutralValue) {
  REQUIRE_QUICK_COMPILER();
  const Shape shape = {70, 90};
  const std::vector<int> values = random_numbers<int>(6300, -1, 40);
  const Array x = shaped(values, shape), out = empty(shape, int32);
  const Operator add([](Value a, Value b) { return a + b; }, -7);
  for (const int axis : {0, 1}) {
    std::vector<int> expected = values;
    for (const int64_t start : line_starts(shape, {axis})) {
      int total = -7;
      for (const int64_t step : indices_along(shape, {axis})) {
        const int value = values[start + step];
        expected[start + step] = value < 0 ? -7 : total;
        total = value < 0 || step == 0 ? value : total + value;
      }
    }
    for (const bool sequential : {false, true}) {
      exclusive_scan(x, add, out, {.axes = axis, .segment_starts = x < 0, .sequential = sequential});
      EXPECT_TRUE(holds(out, expected)) << axis << sequential;
    }
  }
}

TEST(ScanAxes, MayOverwriteItsInputAtOtherIndices) {
  REQUIRE_QUICK_COMPILER();
  const Array x = arange(2500).reshape({50, 50});
  const std::vector<int64_t> expected = scanned_along(x.to_vector<int64_t>(), x.shape(), {0});
  scan(x, Operator::plus(), x.slice({.step = -1}), {.axes = 0});
  EXPECT_TRUE(holds(x.slice({.step = -1}), expected));
}

TEST(ScanAxes, ProductsHaveNumPysTypesAndShapes) {
  REQUIRE_QUICK_COMPILER();
  const Array bytes = shaped<int8_t>({100, 2, 100, 3, -100, 4}, {3, 2});
  EXPECT_TRUE(holds<int64_t>(cumprod(bytes, -2), {100, 2, 10000, 6, -1000000, 24}));
  EXPECT_THAT(cumsum(zeros({3, 2}, float32)).shape(), ElementsAre(6));
  EXPECT_THAT(cumsum(zeros({3, 2}, float32), {0, 1}).shape(), ElementsAre(3, 2));
}

TEST(ScanAxes, RefusesBadAxesAndShapes) {
  const Array x = zeros({2, 3}, float32);
  EXPECT_ERROR(IndexError, cumsum(x, 2), "cumsum", "axis 2", "(2, 3)");
  EXPECT_ERROR(ValueError, cumprod(x, {0, -2}), "cumprod", "twice");
  EXPECT_ERROR(ValueError, scan(x, Operator::plus(), x.transpose(), {.axes = {1, 0}}), "(2, 3)", "(3, 2)");
  EXPECT_ERROR(TypeError,
               scan(x, Operator::plus(), [&](Value i, Value, Value, Value last) { x[i] = last; }, {.axes = 0}),
               "last_item");
}

TEST(ScanAxes, ScansMoreThan32BitsOfItems) {
  if (emulates_gpu() || !device().prefers_tiles) GTEST_SKIP() << "the device is too slow";
  constexpr int64_t length = (int64_t{1} << 31) + 5;
  for (const int axis : {0, 1}) {
    const Source ones(axis == 0 ? Shape{length, 2} : Shape{2, length}, [](Value) { return cast(1, int64); });
    const Array wrong = zeros(1, int32);
    const auto check = [&](Value i, Value item) {
      if_(item != (axis == 0 ? i >> 1 : where(i < length, i, i - length)) + 1, [&] { wrong[0] = 1; });
    };
    scan(ones, Operator::plus(), check, {.axes = axis});
    EXPECT_EQ(wrong.item<int>(), 0) << axis;
  }
}

}  // namespace
}  // namespace treadle::test
