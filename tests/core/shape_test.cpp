#include <array>
#include <random>

#include "core/layout.hpp"
#include "support/errors.hpp"

namespace treadle::detail {
namespace {

std::vector<int64_t> listed(const Range& range) {
  std::vector<int64_t> items(range.size());
  for (int64_t k = 0; k < range.size(); ++k) items[k] = range.start + k * range.step;
  return items;
}

/// The offset of each element, in row-major order.
std::vector<int64_t> offsets(const Shape& shape, const Strides& strides) {
  std::vector<int64_t> result(element_count(shape));
  for (size_t flat = 0; flat < result.size(); ++flat) {
    auto rest = static_cast<int64_t>(flat);
    for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
      result[flat] += rest % shape[axis] * strides[axis];
  }
  return result;
}

TEST(Shapes, CountAndPrint) {
  EXPECT_EQ(element_count({}), 1);
  EXPECT_EQ(element_count({2, 0, 3}), 0);
  EXPECT_EQ(element_count({1 << 20, 1 << 20, 1, 1, 3}), int64_t{3} << 40);
  EXPECT_ERROR(ValueError, element_count({2, -1}), "(2, -1)", "negative");
  EXPECT_ERROR(ValueError, element_count({int64_t{1} << 32, 0, int64_t{1} << 31}), "2^63");
  EXPECT_EQ(to_string(Shape()) + to_string(Shape(5)) + to_string(Shape{2, 3}), "()(5,)(2, 3)");
  EXPECT_EQ(checked_axis(-2, {4, 5}, "sum"), 0);
  EXPECT_ERROR(IndexError, checked_axis(2, {4, 5}, "sum"), "sum", "axis 2", "(4, 5)");
}

TEST(Ranges, CountAsALoopDoes) {
  for (int start = -5; start <= 5; ++start) {
    for (int stop = -5; stop <= 5; ++stop) {
      for (const int step : {-11, -3, -1, 1, 2, 11}) {
        std::vector<int64_t> expected;
        for (int k = start; step > 0 ? k < stop : k > stop; k += step) expected.push_back(k);
        EXPECT_EQ(listed({start, stop, step}), expected);
      }
    }
  }
  EXPECT_EQ(Range(INT64_MIN, INT64_MAX, INT64_MAX).size(), 3);
  EXPECT_EQ(Range(INT64_MAX, INT64_MIN, INT64_MIN).size(), 2);
  EXPECT_ERROR(ValueError, Range(INT64_MIN, INT64_MAX).size(), "2^63");
  EXPECT_ERROR(ValueError, Range(0, 5, 0), "step");
}

TEST(Slices, SelectWhatPythonDoesFromSevenItems) {
  const std::pair<Slice, std::vector<int64_t>> cases[] = {{{{}, {}, 1}, {0, 1, 2, 3, 4, 5, 6}},
                                                          {{{}, {}, -1}, {6, 5, 4, 3, 2, 1, 0}},
                                                          {{2, {}, 3}, {2, 5}},
                                                          {{-3, {}, 1}, {4, 5, 6}},
                                                          {{{}, -3, 2}, {0, 2}},
                                                          {{-99, 99, 4}, {0, 4}},
                                                          {{99, -99, -4}, {6, 2}},
                                                          {{5, 2, 1}, {}},
                                                          {{5, 2, -1}, {5, 4, 3}},
                                                          {{2, 5, -1}, {}},
                                                          {{{}, 0, -3}, {6, 3}},
                                                          {{-1, -8, -2}, {6, 4, 2, 0}},
                                                          {{7, {}, 1}, {}},
                                                          {{7, {}, -5}, {6, 1}},
                                                          {{-8, {}, -1}, {}},
                                                          {{0, -7, 1}, {}},
                                                          {{INT64_MIN, INT64_MAX, INT64_MAX}, {0}},
                                                          {{{}, {}, INT64_MIN}, {6}}};
  for (const auto& [slice, expected] : cases) {
    EXPECT_EQ(listed(slice.resolve(7)), expected);
    EXPECT_EQ(slice.resolve(0).size(), 0);
  }
  EXPECT_ERROR(ValueError, (Slice{{}, {}, 0}.resolve(7)), "step");
}

TEST(Layouts, BroadcastAndReach) {
  EXPECT_EQ(broadcast_shapes({3, 1}, {2, 1, 0}), (Shape{2, 3, 0}));
  EXPECT_EQ(broadcast_shapes({3, 2}, 3), std::nullopt);
  EXPECT_EQ(broadcast_strides({3, 1}, {5, 1}, {2, 3, 4}), (Strides{0, 5, 0}));
  EXPECT_EQ(row_major_strides({2, 3, 4}), (Strides{12, 4, 1}));
  EXPECT_TRUE(is_row_major({2, 1, 4}, {4, 99, 1}));
  EXPECT_TRUE(is_row_major({2, 0}, {7, 7}));
  EXPECT_FALSE(is_row_major({2, 4}, {1, 2}));
  EXPECT_EQ(reach_of({3, 4}, {-10, 2}).lowest, -20);
  EXPECT_EQ(reach_of({3, 4}, {-10, 2}).highest, 6);
}

TEST(Layouts, MergeOnlyAxesThatAllArraysStepThroughEvenly) {
  Shape shape{2, 1, 3, 4};
  Strides arrays[] = {{12, 7, 4, 1}, {0, 0, 0, -1}};
  merge_axes(shape, arrays);
  EXPECT_EQ(shape, (Shape{6, 4}));
  EXPECT_EQ(arrays[0], (Strides{4, 1}));
  EXPECT_EQ(arrays[1], (Strides{0, -1}));
}

TEST(Layouts, MergingKeepsEveryOffset) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    Shape shape;
    for (int axis = 0; axis < trial % 6; ++axis) shape.push_back(1 + random() % 3);
    Strides arrays[] = {row_major_strides(shape), row_major_strides(shape)};
    for (int64_t& stride : arrays[1]) stride *= std::array{1, 1, 1, 0, -1, 2}[random() % 6];
    const auto first = offsets(shape, arrays[0]), second = offsets(shape, arrays[1]);
    merge_axes(shape, arrays);
    ASSERT_FALSE(shape.empty());
    ASSERT_EQ(offsets(shape, arrays[0]), first);
    ASSERT_EQ(offsets(shape, arrays[1]), second);
  }
}

}  // namespace
}  // namespace treadle::detail
