#include "reference.hpp"

namespace treadle::test {
namespace {

/// Ties show whether the sort is stable.
constexpr auto by_high_bits = [](auto a, auto b) { return (a >> 24) < (b >> 24); };

void check_lines(const Shape& shape) {
  SCOPED_TRACE(to_string(shape));
  const std::vector<int32_t> values = random_numbers<int32_t>(element_count(shape), -2e9, 2e9, shape[1]);
  EXPECT_TRUE(holds(merge_sort(asarray(values).reshape(shape), by_high_bits, 1),
                    taken(values, order_in_lines(values, shape, by_high_bits))));
}

TEST(MergeSort, SizesAroundTiles) {
  const int64_t tile = tile_of(int32);
  for (const int64_t size :
       Indices{0, 1, 2, 3, 15, 16, 31, 1000, tile - 1, tile, tile + 1, 2 * tile, 2 * tile + 1, 5 * tile - 7})
    check_lines({1, size, 1});
}

TEST(MergeSort, GroupsTakeSeveralTiles) {
  const Override few_groups(detail::merge_settings().groups_per_unit, 1);
  const int64_t tiles = device().prefers_tiles ? 2 * device().compute_units + 1 : 5;
  check_lines({1, tiles * tile_of(int32) + 5, 1});
  check_lines({device().prefers_tiles ? 300 * tiles : 1000, 7, 1});
}

TEST(MergeSort, Rows) {
  for (const int64_t length : Indices{1, 2, 15, 16, 100, 700, tile_of(int32) + 9})
    check_lines({3000 / length + 2, length, 1});
  check_lines({0, 5, 1});
}

TEST(MergeSort, LinesAcrossMemory) {
  REQUIRE_QUICK_COMPILER();
  for (const int64_t length : Indices{4, 512, 2 * tile_of(int32) + 1}) check_lines({2, length, 3});
}

TEST(MergeSort, SortedReversedAndEqualValues) {
  const int64_t size = 3 * tile_of(int32) + 11;
  std::vector<int32_t> values = random_numbers<int32_t>(size, -2e9, 2e9);
  const auto check = [&] {
    EXPECT_TRUE(holds(merge_sort(asarray(values), by_high_bits),
                      taken(values, order_in_segments(values, {0, size}, by_high_bits))));
  };
  std::sort(values.begin(), values.end());
  check();
  std::reverse(values.begin(), values.end());
  check();
  for (int32_t& value : values) value &= 0xffff;
  check();
}

TEST(MergeSort, TakesOneCopyOfItsData) {
  REQUIRE_QUICK_COMPILER();
  const int64_t size = 4 * tile_of(int32) + 1;
  const std::vector<int32_t> values = random_numbers<int32_t>(size, -2e9, 2e9);
  const Array x = asarray(values);
  EXPECT_LT(peak_bytes_of([&] { merge_sort(x, by_high_bits, x); }), 5 * size);
  EXPECT_TRUE(holds(x, taken(values, order_in_segments(values, {0, size}, by_high_bits))));
}

TEST(MergeSort, IntoAnOverlappingView) {
  REQUIRE_QUICK_COMPILER();
  const int64_t size = 2 * tile_of(int32) + 1;
  const std::vector<int32_t> values = random_numbers<int32_t>(size, -2e9, 2e9);
  const Array x = asarray(values), backwards = x.slice({{}, {}, -1});
  merge_sort(x, by_high_bits, backwards);
  EXPECT_TRUE(holds(backwards, taken(values, order_in_segments(values, {0, size}, by_high_bits))));
}

TEST(MergeSort, TuplesIntoSeveralArrays) {
  REQUIRE_QUICK_TILES();
  const int64_t size = 5 * tile_of(int64) + 3;
  const std::vector<int16_t> cells = random_numbers<int16_t>(size, -5, 5);
  const std::vector<float> depths = random_numbers<float>(size, 0, 1);
  const Array c = asarray(cells), d = asarray(depths);
  merge_sort(
      zip({c, d}), [](Value a, Value b) { return (a[0] < b[0]) | ((a[0] == b[0]) & (a[1] > b[1])); }, unzip({c, d}));

  std::vector<std::pair<int16_t, float>> pairs;
  for (int64_t i = 0; i < size; ++i) pairs.emplace_back(cells[i], -depths[i]);
  const Indices order = order_in_segments(pairs, {0, size}, std::less());
  EXPECT_TRUE(holds(c, taken(cells, order)));
  EXPECT_TRUE(holds(d, taken(depths, order)));
}

TEST(MergeSort, LargeStructs) {
  REQUIRE_QUICK_COMPILER();
  using Large = Maps<40>;
  const std::vector<Large> values = Large::random(2 * tile_of(Large::dtype()) + 50);
  const auto less = [](const Large& a, const Large& b) { return a.slope % 16 < b.slope % 16; };
  const Array sorted =
      merge_sort(asarray(values), [](Value a, Value b) { return a.field("slope") % 16 < b.field("slope") % 16; });
  EXPECT_TRUE(begins(sorted, taken(values, order_in_segments(values, {0, std::ssize(values)}, less))));
}

TEST(MergeSort, ASnippetOrdersIndicesByAnArray) {
  REQUIRE_QUICK_TILES();
  const int64_t size = tile_of(int64) + 77;
  const std::vector<int32_t> x = random_numbers<int32_t>(size, 0, 100);
  const Snippet nearer(bool_, "const int *x, int to", "abs(x[a] - to) < abs(x[b] - to)");
  const auto less = [](int a, int b) { return std::abs(a - 40) < std::abs(b - 40); };
  EXPECT_TRUE(holds(merge_sort(arange(size), {nearer, {asarray(x), 40}}), order_in_segments(x, {0, size}, less)));
}

TEST(MergeSort, InconsistentOrdersStayWithinEachLine) {
  REQUIRE_QUICK_COMPILER();
  // Each value names its line. The table makes the order always true, always false, or random.
  const auto check = [](int64_t lines, int64_t length, const std::vector<uint8_t>& answers) {
    const Array table = asarray(answers);
    const std::vector<int32_t> sorted =
        merge_sort(arange(lines * length, int32).reshape({lines, length}).evaluate(), [&](Value a, Value b) {
          return table[(a * 7 + b * 13) & 255] != 0;
        }).to_vector<int32_t>();
    int64_t strays = 0;
    for (int64_t i = 0; i < lines * length; ++i) strays += sorted[i] < 0 || sorted[i] / length != i / length;
    EXPECT_EQ(strays, 0);
  };
  for (const auto& answers :
       {std::vector<uint8_t>(256, 0), std::vector<uint8_t>(256, 1), random_numbers<uint8_t>(256, 0, 2)}) {
    check(50, 37, answers);
    check(2, 2 * tile_of(int32) + 100, answers);
  }
}

TEST(MergeSort, Errors) {
  const Array x = asarray({3, 1, 2});
  EXPECT_ERROR(TypeError,
               merge_sort(
                   x, [](Value a, Value b) { return a - b; }, x),
               "merge_sort", "int32", "bool");
  EXPECT_ERROR(TypeError, merge_sort(x, [](Value a) { return a < 0; }), "two values");
  EXPECT_ERROR(IndexError, merge_sort(x, by_high_bits, 1), "merge_sort", "1");
  EXPECT_ERROR(ValueError, merge_sort(x, by_high_bits, empty(4, int32)), "merge_sort", "(3,)", "(4,)");
  const Array huge = empty(1, DType::record("", {{"bytes", DType::array(uint8, 1 << 20)}}));
  EXPECT_ERROR(ValueError, merge_sort(huge, {Snippet(bool_, "", "a.bytes[0] < b.bytes[0]"), {}}), "merge_sort",
               "1048576 bytes", "indices");
  EXPECT_TRUE(holds<int32_t>(x, {3, 1, 2}));
}

TEST(MergeSort, MoreThan32BitsOfItems) {
  if (!device().prefers_tiles || emulates_gpu() || device().memory_bytes < int64_t{16} << 30)
    GTEST_SKIP() << "it needs a large GPU";
  constexpr int64_t each = (1 << 24) + 1001;
  const Array sorted = merge_sort(Source(256 * each, [](Value i) { return cast(i * 37, uint8); }),
                                  [](Value a, Value b) { return a < b; });
  EXPECT_EQ(sum(Source(sorted.shape(), [&](Value i) { return sorted[i] == i / each; })).item<int64_t>(), sorted.size());
}

using Complex = std::complex<float>;

std::vector<Complex> complex_keys(int64_t count) {
  const float parts[] = {-1, -0.0F, 0, 2, 3, INFINITY, NAN};
  std::vector<Complex> keys;
  for (const int k : random_numbers<int>(count, 0, 49)) keys.emplace_back(parts[k / 7], parts[k % 7]);
  return keys;
}

auto lexicographically(bool descending) {
  return [descending](Complex a, Complex b) {
    const auto rank = [&](Complex z) {
      const auto part = [&](float x) { return std::isnan(x) ? 0 : descending ? -x : x; };
      return std::tuple(std::isnan(z.real()), std::isnan(z.imag()), part(z.real()), part(z.imag()));
    };
    return rank(a) < rank(b);
  };
}

TEST(ComplexKeys, FollowNumPy) {
  REQUIRE_QUICK_COMPILER();
  const std::vector<Complex> keys = {{NAN, NAN}, {NAN, 1}, {1, NAN}, {2, 0}, {1, 5}, {NAN, 0}, {0, NAN}, {1, -5}};
  EXPECT_TRUE(begins(sort(asarray(keys)), taken(keys, {7, 4, 3, 6, 2, 5, 1, 0})));
}

TEST(ComplexKeys, LongLinesDescendingWithPositions) {
  REQUIRE_QUICK_COMPILER();
  const Shape shape{1, 2 * tile_of(complex64) + 1, 2};
  const std::vector<Complex> keys = complex_keys(element_count(shape));
  EXPECT_TRUE(holds(argsort(asarray(keys).reshape(shape), {.axis = 1, .descending = true}),
                    positions_in_lines(order_in_lines(keys, shape, lexicographically(true)), shape)));
}

TEST(ComplexKeys, InSegments) {
  REQUIRE_QUICK_COMPILER();
  const Indices offsets = {2, 3, 3, 10, 200};
  const std::vector<Complex> keys = complex_keys(205);
  EXPECT_TRUE(begins(segmented_sort(asarray(keys), asarray(offsets)),
                     taken(keys, order_in_segments(keys, offsets, lexicographically(false)))));
}

}  // namespace
}  // namespace treadle::test
