#include <cmath>

#include "support/inputs.hpp"

namespace treadle::test {
namespace {

constexpr float infinity = INFINITY;

template <class T>
std::vector<int64_t> counts_between(const std::vector<T>& values, const std::vector<T>& edges) {
  std::vector<int64_t> counts(edges.size() - 1);
  for (const T x : values) {
    if (x >= edges[0] && x <= edges.back())
      ++counts[std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1];
  }
  return counts;
}

/// Each edge with its two neighbours, and values that no bin holds.
template <class T>
std::vector<T> around(const std::vector<T>& edges) {
  std::vector<T> values = {not_a_number, infinity, -infinity};
  for (const T edge : edges) {
    for (const T x : {std::nextafter(edge, T(-infinity)), edge, std::nextafter(edge, T(infinity))}) values.push_back(x);
  }
  return values;
}

TEST(SearchSorted, MatchesTheStandardLibraryAtEverySize) {
  for_each_size(usual_limit() / 8, [](int64_t size) {
    auto sorted = random_numbers<int>(size, 0, 300);
    std::ranges::sort(sorted);
    const auto values = random_numbers<int>(size / 2 + 3, -2, 303, 2);
    std::vector<int64_t> left, right;
    for (const int value : values) {
      left.push_back(std::ranges::lower_bound(sorted, value) - sorted.begin());
      right.push_back(std::ranges::upper_bound(sorted, value) - sorted.begin());
    }
    EXPECT_TRUE(holds(searchsorted(asarray(sorted), asarray(values)), left));
    EXPECT_TRUE(holds(searchsorted(asarray(sorted), asarray(values), Side::right), right));
  });
  EXPECT_EQ(searchsorted(asarray({1}), zeros({2, 0}, int32)).shape(), Shape({2, 0}));
}

TEST(SearchSorted, PutsNanLast) {
  REQUIRE_QUICK_TILES();
  const Array sorted = asarray({-infinity, -0.F, 0.F, infinity, not_a_number, not_a_number});
  const Array values = asarray({not_a_number, infinity, 0.F, -infinity});
  EXPECT_TRUE(holds<int64_t>(searchsorted(sorted, values), {4, 3, 1, 0}));
  EXPECT_TRUE(holds<int64_t>(searchsorted(sorted, values, Side::right), {6, 4, 3, 1}));
}

TEST(SearchSorted, OrdersComplexNumbersAsSortsDo) {
  REQUIRE_QUICK_COMPILER();
  const Array sorted = asarray<std::complex<float>>(
      {{-1, 5}, {2, -1}, {2, 3}, {0, not_a_number}, {1, not_a_number}, {not_a_number, 0}, {not_a_number, 1}});
  EXPECT_TRUE(holds<int64_t>(searchsorted(sorted, sorted), {0, 1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(holds<int64_t>(searchsorted(sorted, sorted, Side::right), {1, 2, 3, 4, 5, 6, 7}));
}

TEST(SearchSorted, TakesAnySourcesAndSinks) {
  REQUIRE_QUICK_COMPILER();
  constexpr int64_t far = int64_t{1} << 40;
  const Source evens(far, [](Value i) { return 2 * i; });
  const Array values = asarray<int64_t>({-1, far + 1, 4 * far});
  searchsorted(evens, values, values);
  EXPECT_TRUE(holds<int64_t>(values, {0, far / 2 + 1, far}));
  EXPECT_EQ(searchsorted(gather(asarray({30, 10, 20}), asarray({1, 2, 0})), 20.5F).item<int>(), 2);

  EXPECT_ERROR(ValueError, searchsorted(zeros({2, 2}, int32), 1), "searchsorted", "(2, 2)");
  EXPECT_ERROR(TypeError, searchsorted(zeros(2, DType::vector(float32, 2)), 1), "searchsorted", "float2");
  EXPECT_ERROR(ValueError, searchsorted(evens, values, zeros(2, int64)), "(2,)", "(3,)");
}

TEST(Bincount, CountsAtEverySize) {
  for_each_size(usual_limit(), [](int64_t size) {
    for (const double bound : {1, 300, 20000}) {
      const auto values = random_numbers<int>(size, 0, bound);
      std::vector<int64_t> counts(size > 0 ? std::ranges::max(values) + 1 : 0);
      for (const int value : values) ++counts[value];
      EXPECT_TRUE(holds(bincount(asarray(values)), counts));
    }
  });
}

TEST(Bincount, TakesWeightsAndLengths) {
  REQUIRE_QUICK_TILES();
  const Array values = asarray({2, 0, 2});
  EXPECT_TRUE(holds<int64_t>(bincount(values, {.minlength = 5}), {1, 0, 2, 0, 0}));
  EXPECT_TRUE(holds<int64_t>(bincount(values, {.minlength = 1}), {1, 0, 2}));
  EXPECT_EQ(launches_of([&] { EXPECT_TRUE(holds<int64_t>(bincount(values, {.length = 4}), {1, 0, 2, 0})); }), 1);
  const Array sums = bincount(values, {.weights = asarray({0.5F, 3.F, 0.25F})});
  EXPECT_TRUE(device().has_float64 ? holds<double>(sums, {3, 0, 0.75}) : holds<float>(sums, {3, 0, 0.75}));
}

TEST(Bincount, CountsBooleansAndNarrowIntegers) {
  REQUIRE_QUICK_COMPILER();
  EXPECT_TRUE(holds<int64_t>(bincount(asarray({2, 0, 2}) > 0), {1, 2}));
  EXPECT_EQ(bincount(asarray<uint8_t>({255})).size(), 256);
  EXPECT_ERROR(ValueError, bincount(asarray<int8_t>({-1})), "value -1");
}

TEST(Bincount, RefusesValuesWithoutABin) {
  const Array values = asarray({2, -7, 5});
  EXPECT_ERROR(ValueError, bincount(values), "bincount", "-7");
  bincount(values, {.length = 6});
  EXPECT_ERROR(IndexError, synchronize(), "bincount", "value -7", "6");
  bincount(asarray({0}), {.length = 0});
  EXPECT_ERROR(IndexError, synchronize(), "value 0");
  EXPECT_ERROR(TypeError, bincount(asarray({1.F})), "float32");
  EXPECT_ERROR(ValueError, bincount(values, {.minlength = -1}), "minlength", "-1");
  EXPECT_ERROR(ValueError, bincount(values, {.length = -1}), "length", "-1");
  EXPECT_ERROR(ValueError, bincount(values, {.weights = zeros(2, float32)}), "(3,)", "(2,)");
}

TEST(Bincount, CountsMoreThan32BitsInOneBin) {
  if (emulates_gpu() || !device().prefers_tiles) GTEST_SKIP() << "it needs a GPU";
  constexpr int64_t size = (int64_t{1} << 32) + 1000;
  const Source values(size, [](Value i) { return cast(i >= 7, int32); });
  EXPECT_TRUE(holds<int64_t>(bincount(values), {7, size - 7}));
}

TEST(Histogram, CountsAtEverySize) {
  for_each_size(usual_limit(), [](int64_t size) {
    const auto values = random_numbers<float>(size, -1, 2);
    const auto [counts, edges] = histogram(asarray(values), 100, {.range = {{-0.3, 1.7}}});
    EXPECT_TRUE(holds(counts, counts_between(values, edges.to_vector<float>())));
  });
}

template <class T>
void check_edges(double first, double last, int bins) {
  const HistogramOptions options{.range = {{first, last}}};
  const Array edges = histogram(zeros(0, dtype_of<T>()), bins, options).edges;
  const std::vector<T> values = around(edges.to_vector<T>());
  const std::vector<int64_t> expected = counts_between(values, edges.to_vector<T>());
  EXPECT_TRUE(holds(histogram(asarray(values), bins, options).counts, expected)) << first << " to " << last;
  EXPECT_TRUE(holds(histogram(asarray(values), edges).counts, expected)) << first << " to " << last;
}

TEST(Histogram, IsExactAtEveryEdge) {
  REQUIRE_QUICK_TILES();
  const auto firsts = random_numbers<double>(20, -100, 100), widths = random_numbers<double>(20, -3, 6, 2);
  for (int k = 0; k < 20; ++k) check_edges<float>(firsts[k], firsts[k] + std::exp(widths[k]), 1 + 7 * k * k);
  // These are too narrow, or too wide, to be found by scaling.
  check_edges<float>(1, 1 + 0x1p-23 * 150, 100);
  check_edges<float>(-3e38, 3e38, 7);
  if (device().has_float64 && !compiles_slowly()) check_edges<double>(0.1, 0.7, 999);
}

// The expected values are NumPy's.
TEST(Histogram, HasTheEdgesOfNumPy) {
  REQUIRE_QUICK_COMPILER();
  const Array x = asarray({0.1F, 0.7F, 0.3F, 0.5F});
  const Histogram found = histogram(x, 6), given = histogram(x, 6, {.range = {{0.1, 0.7}}});
  EXPECT_TRUE(holds<float>(found.edges, {0.1F, 0.19999999F, 0.29999998F, 0.39999998F, 0.49999997F, 0.59999996F, 0.7F}));
  EXPECT_TRUE(holds<int64_t>(found.counts, {1, 0, 1, 0, 1, 1}));
  EXPECT_TRUE(holds<float>(given.edges, {0.1F, 0.2F, 0.3F, 0.4F, 0.5F, 0.6F, 0.7F}));
  EXPECT_TRUE(holds<int64_t>(given.counts, {1, 0, 1, 0, 1, 1}));
  EXPECT_TRUE(holds<float>(histogram(asarray({3.F, 3.F}), 2).edges, {2.5, 3, 3.5}));
  EXPECT_TRUE(holds<float>(histogram(zeros(0, float32), 2).edges, {0, 0.5, 1}));
  REQUIRE_FLOAT64();
  const Histogram integers = histogram(asarray({1, 2, 2, 4}), 2, {.range = {{1, 4}}});
  EXPECT_TRUE(holds<double>(integers.edges, {1, 2.5, 4}));
  EXPECT_TRUE(holds<int64_t>(integers.counts, {3, 1}));
}

TEST(Histogram, TakesUnevenEdgesWeightsAndDensity) {
  REQUIRE_QUICK_COMPILER();
  const Array x = asarray({0.F, 1.F, 3.F, 3.F, 9.F}), edges = asarray({0.F, 1.F, 3.F});
  EXPECT_TRUE(holds<int64_t>(histogram(x, asarray({-infinity, 1.F, 1.F, 3.F, 3.F})).counts, {1, 0, 1, 2}));
  EXPECT_EQ(histogram(x, asarray({1.F})).counts.shape(), Shape(0));
  EXPECT_TRUE(holds<float>(histogram(x, edges, {.weights = x + 0.5F}).counts, {0.5, 8.5}));
  const Array density = histogram(x, edges, {.density = true}).counts;
  EXPECT_TRUE(device().has_float64 ? holds<double>(density, {0.25, 0.375}) : holds<float>(density, {0.25, 0.375}));
}

TEST(Histogram, CountsALambdaOnTheDeviceOfTheEdgesOrWeights) {
  REQUIRE_QUICK_COMPILER();
  const Device other(Device::current().id() == "cpu" ? "sim" : "cpu");
  const Source values(3, [](Value i) { return i; });
  const Array numbers = asarray({0, 2, 5}, other);
  EXPECT_TRUE(holds<int64_t>(histogram(values, numbers).counts, {2, 1}));
  EXPECT_TRUE(holds<double>(bincount(values, {.weights = -numbers, .length = 3}), {0, -2, -5}));
}

TEST(Histogram, RefusesBadBins) {
  const Array x = asarray({0.F, not_a_number});
  EXPECT_ERROR(ValueError, histogram(x, 0, {.range = {{0, 1}}}), "histogram", "0 bins");
  EXPECT_ERROR(ValueError, histogram(x, INT64_MAX, {.range = {{0, 1}}}), "2^30");
  EXPECT_ERROR(ValueError, histogram(x, 2, {.range = {{1, 0}}}), "1 to 0");
  EXPECT_ERROR(ValueError, histogram(x, 100, {.range = {{1, 1 + 1e-6}}}), "fewer bins");
  EXPECT_ERROR(ValueError, histogram(x, asarray({1, 3, 2})), "edge 2 is 2, after 3");
  EXPECT_ERROR(ValueError, histogram(x, x), "ascend");
  EXPECT_ERROR(ValueError, histogram(x, zeros({2, 2}, int32)), "(2, 2)");
  EXPECT_ERROR(TypeError, histogram(zeros(1, complex64)), "complex64");
  REQUIRE_QUICK_COMPILER();
  EXPECT_ERROR(ValueError, histogram(x), "nan", "finite");
}

}  // namespace
}  // namespace treadle::test
