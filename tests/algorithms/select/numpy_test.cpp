#include <set>

#include "support/inputs.hpp"

namespace treadle::test {
namespace {

using Longs = std::vector<int64_t>;

TEST(Extract, GivesTheExactSizeFromAFusedCondition) {
  REQUIRE_QUICK_TILES();
  const auto a = random_numbers<float>(usual_limit(), 0, 1), b = random_numbers<float>(usual_limit(), 0, 1, 2);
  std::vector<float> expected;
  for (size_t k = 0; k < a.size(); ++k) {
    if (a[k] > b[k]) expected.push_back(a[k]);
  }
  const Array x = asarray(a), y = asarray(b);
  EXPECT_TRUE(holds(extract(x > y, x), expected));
  EXPECT_EQ(extract(x > x.copy(), x).shape(), Shape(0));
  EXPECT_EQ(extract(first(x, 0) > first(y, 0), first(x, 0)).shape(), Shape(0));
}

TEST(Extract, HoldsAndNeedsLittleMemoryForFewValues) {
  REQUIRE_QUICK_TILES();
  const Device current = Device::current();
  const Array values = arange(1 << 18, int32);
  const int64_t before = current.memory_usage().in_use;
  const Array few = extract(values > values.size() - 3, values);
  EXPECT_LT(current.memory_usage().in_use - before, values.size());

  current.release_memory();
  current.limit_memory(current.memory_usage().in_use + values.size());
  Array same;
  EXPECT_NO_THROW(same = extract(values > values.size() - 3, values));
  current.limit_memory(-1);
  for (const Array& result : {few, same}) EXPECT_TRUE(holds(result, std::vector{(1 << 18) - 2, (1 << 18) - 1}));
}

TEST(Extract, KeepsBooleansAndSingleValues) {
  REQUIRE_QUICK_COMPILER();
  const auto numbers = random_numbers<int>(1500, 0, 6);
  std::vector<bool> expected;
  for (const int number : numbers) {
    if (number > 1) expected.push_back(number > 3);
  }
  const Array values = asarray(numbers), one = asarray({4}).reshape({});
  EXPECT_TRUE(holds(extract(values > 1, values > 3), expected));
  EXPECT_EQ(extract(one > 1, one > 3).shape(), Shape(1));
}

TEST(Extract, NamesBothShapes) {
  EXPECT_ERROR(ValueError, extract(zeros(3, bool_), zeros({3, 3}, int32)), "extract", "(3,)", "(3, 3)");
}

TEST(Nonzero, FindsWhatIsNotZero) {
  REQUIRE_QUICK_TILES();
  const Array values = asarray({0.0F, NAN, -0.0F, -2.0F, 0.0F, 1e-30F});
  EXPECT_TRUE(holds(flatnonzero(values), Longs{1, 3, 5}));
  EXPECT_TRUE(holds(flatnonzero(first(values, 1)), Longs{}));
  EXPECT_TRUE(holds(flatnonzero(first(values, 0)), Longs{}));
  const Array two = empty(2, int64);
  EXPECT_EQ(flatnonzero(values, two).item<int64_t>(), 3);
  EXPECT_TRUE(holds(two, Longs{1, 3}));
}

TEST(Nonzero, GivesIndicesAlongEachAxis) {
  REQUIRE_QUICK_TILES();
  const auto values = random_numbers<int>(int64_t{7} * 30 * 50, -1, 2);
  std::vector<Longs> expected(3);
  for (int k = 0; k < values.size(); ++k) {
    if (values[k] == 0) continue;
    expected[0].push_back(k / 1500), expected[1].push_back(k / 50 % 30), expected[2].push_back(k % 50);
  }
  const std::vector<Array> indices = nonzero(asarray(values).astype(float32).evaluate().reshape({7, 30, 50}));
  ASSERT_EQ(indices.size(), 3);
  for (int axis = 0; axis < 3; ++axis) EXPECT_TRUE(holds(indices[axis], expected[axis]));
  EXPECT_EQ(nonzero(zeros({4, 0}, float32))[1].shape(), Shape(0));
  EXPECT_ERROR(ValueError, nonzero(zeros({}, float32)), "nonzero", "no axes");
}

TEST(Nonzero, SeesImaginaryParts) {
  REQUIRE_QUICK_COMPILER();
  EXPECT_TRUE(holds(flatnonzero(asarray<std::complex<float>>({{0, 0}, {0, 1}, {2, 0}})), Longs{1, 2}));
}

TEST(Unique, SortsAndFlattens) {
  REQUIRE_QUICK_COMPILER();
  const auto values = random_numbers<int>(6000, -2000, 2000);
  const std::set<int> distinct(values.begin(), values.end());
  EXPECT_TRUE(holds(unique(asarray(values).reshape({60, 100})), std::vector(distinct.begin(), distinct.end())));
  EXPECT_EQ(unique(zeros({3, 0}, int32)).shape(), Shape(0));
  EXPECT_TRUE(holds(unique(zeros({}, int32)), std::vector{0}));
}

TEST(Unique, CollapsesNaNsAndZeros) {
  REQUIRE_QUICK_COMPILER();
  const auto found = unique(asarray({NAN, 0.0F, INFINITY, -NAN, -0.0F, -1.0F, NAN, INFINITY})).to_vector<float>();
  EXPECT_THAT(found, testing::ElementsAre(-1.0F, 0.0F, INFINITY, testing::IsNan()));
}

TEST(Unique, FindsFirstIndicesTheInverseAndCounts) {
  REQUIRE_QUICK_TILES();
  const auto values = random_numbers<int>(6000, -2000, 2000);
  const std::set<int> ordered(values.begin(), values.end());
  const std::vector distinct(ordered.begin(), ordered.end());
  Longs indices(distinct.size()), inverse, counts(distinct.size());
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    inverse.push_back(std::ranges::lower_bound(distinct, values[i]) - distinct.begin());
    if (counts[inverse.back()]++ == 0) indices[inverse.back()] = i;
  }
  const UniqueOptions everything{.return_index = true, .return_inverse = true, .return_counts = true};
  const Distinct found = unique(asarray(values).reshape({60, 100}), everything);
  EXPECT_TRUE(holds(found.values, distinct));
  EXPECT_TRUE(holds(found.indices.value(), indices));
  EXPECT_TRUE(holds(found.inverse_indices.value(), inverse));
  EXPECT_TRUE(holds(found.counts.value(), counts));
  EXPECT_EQ(found.inverse_indices.value().shape(), Shape({60, 100}));

  const Distinct none = unique(zeros({3, 0}, int32), everything);
  EXPECT_EQ(none.counts.value().shape(), Shape(0));
  EXPECT_EQ(none.inverse_indices.value().shape(), Shape({3, 0}));
}

TEST(Unique, CountsNaNsTogetherOrApart) {
  REQUIRE_QUICK_COMPILER();
  const Array values = asarray({NAN, 0.0F, -NAN, -0.0F});
  EXPECT_TRUE(holds(unique(values, {.return_counts = true}).counts.value(), Longs{2, 2}));
  EXPECT_TRUE(holds(unique(values, {.return_counts = true, .equal_nan = false}).counts.value(), Longs{2, 1, 1}));
}

}  // namespace
}  // namespace treadle::test
