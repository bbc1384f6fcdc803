#include "algorithms/sort/network.hpp"
#include "reference.hpp"

namespace treadle::test {
namespace {

int longest_line(DType key) {
  return detail::Network::longest_line(device(), key, detail::network_settings().most_group_size);
}

/// Sorts along the middle axis, in one launch, and checks the keys' bits and their positions.
template <class T>
void check_pairs(const Shape& shape, const std::vector<T>& keys, bool descending = false) {
  SCOPED_TRACE(to_string(shape));
  const Array x = asarray(keys).reshape(shape);
  std::vector<Array> sorted;
  EXPECT_EQ(launches_of([&] { sorted = sort_by_key(x, {x, positions(shape, 1)}, {1, descending}); }), 1);
  const Indices order = order_in_lines(keys, shape, Numerically<T>{descending});
  EXPECT_TRUE(begins(sorted[0], taken(keys, order)));
  EXPECT_TRUE(holds(sorted[1], positions_in_lines(order, shape)));
}

template <class T>
void check_pairs(const Shape& shape, bool descending = false) {
  check_pairs(shape, awkward_keys<T>(element_count(shape), shape[1]), descending);
}

template <class T>
void check_keys(const Shape& shape, bool descending = false, bool tame = false) {
  SCOPED_TRACE(to_string(shape));
  const std::vector<T> keys = awkward_keys<T>(element_count(shape), shape[1], tame);
  EXPECT_TRUE(begins(sort(asarray(keys).reshape(shape), {1, descending}),
                     taken(keys, order_in_lines(keys, shape, Numerically<T>{descending}))));
}

TEST(ShortLines, RowsOfEveryLengthClass) {
  for (const int length : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 40, 64, 100, 255, 256, 257, 512})
    check_pairs<float>({4500 / length + 9, length, 1});
}

TEST(ShortLines, RowsUpToTheLongest) {
  REQUIRE_QUICK_TILES();
  const int longest = longest_line(float32);
  for (const int length : {513, 1024, longest / 2 + 1, longest})
    check_pairs<float>({is_sim() && length >= 1024 ? 2 : 17, length, 1});
}

TEST(ShortLines, OneShortArray) {
  for (const int length : {2, 77, 500}) check_pairs<float>({1, length, 1});
}

TEST(ShortLines, LinesAcrossMemory) {
  REQUIRE_QUICK_COMPILER();
  const Shape shapes[] = {{2, 4, 3},    {2, 16, 3},  {2, 512, 3},  {700, 3, 2}, {1, 2, 2500},
                          {3, 2, 1100}, {9, 60, 33}, {3, 100, 16}, {50, 33, 5}, {2, 200, 17}};
  for (const Shape& shape : shapes) check_pairs<int32_t>(shape);
  for (const int length : {4, 16, 512}) check_pairs<float>({2, length, 3});
}

TEST(ShortLines, KeysAloneKeepTheirBits) {
  REQUIRE_QUICK_COMPILER();
  for (const bool descending : {false, true}) {
    for (const bool tame : {false, true}) {
      for (const int length : {3, 40, 512}) check_keys<float>({2500 / length, length, 1}, descending, tame);
    }
  }
}

TEST(ShortLines, NarrowKeys) {
  REQUIRE_QUICK_COMPILER();
  check_keys<int8_t>({30, 100, 1}, true);
  const Array flags = asarray({true, false, true, false, false, true}).reshape({2, 3});
  EXPECT_TRUE(holds<bool>(sort(flags), {false, true, true, false, false, true}));
}

TEST(ShortLines, Doubles) {
  REQUIRE_FLOAT64();
  REQUIRE_QUICK_COMPILER();
  for (const int length : {4, 16, 512}) check_pairs<double>({2, length, 3}, true);
}

TEST(ShortLines, IntegersNeedOnlyTheDigitsThatVary) {
  REQUIRE_QUICK_COMPILER();
  const Shape shape{40, 50, 1};
  // With lines of up to 64 items, a digit has 26 bits.
  for (const int bits : {0, 1, 26, 27, 52, 53, 63}) {
    std::vector<int64_t> keys = awkward_keys<int64_t>(element_count(shape), bits);
    for (int64_t& key : keys) key |= -1 * (uint64_t{1} << bits);
    check_pairs(shape, keys);
  }
  check_pairs<int64_t>(shape);
}

TEST(ShortLines, ViewsInPlaceOnSomeBitsWithStructs) {
  REQUIRE_QUICK_COMPILER();
  const Shape shape{30, 70, 1};
  const std::vector<int32_t> keys = awkward_keys<int32_t>(element_count(shape));
  const std::vector<Matrix> matrices = random_matrices(element_count(shape));
  const Array wide = zeros({30, 140}, int32), x = wide.slice({1, {}, 2}, 1), m = asarray(matrices).reshape({30, 70});
  x.assign(asarray(keys).reshape({30, 70}));

  sort_by_key(x, {x, m}, {x, m}, {.key_bits = 3});
  const Indices order = order_in_lines(keys, shape, [](int32_t a, int32_t b) { return (a & 7) < (b & 7); });
  EXPECT_TRUE(holds(x, taken(keys, order)));
  EXPECT_TRUE(begins(m, taken(matrices, order)));
  EXPECT_TRUE(holds(wide.slice({0, {}, 2}, 1), std::vector<int32_t>(keys.size())));
}

TEST(ShortLines, NewShapesCompileNothing) {
  check_pairs<float>({3, 20, 1});
  EXPECT_EQ(new_kernels_of([] { check_pairs<float>({11, 300, 1}); }), 0);
}

TEST(ShortLines, MoreThan32BitsOfItems) {
  if (!device().prefers_tiles || emulates_gpu() || device().memory_bytes < int64_t{16} << 30)
    GTEST_SKIP() << "it needs a large GPU";
  // Each row is a permutation of 0 to 99.
  const Shape shape{(int64_t{1} << 32) / 100 + 1000, 100};
  const Array sorted = sort(Source(shape, [](Value i) { return cast((i * 37 + i / 100) % 100, uint8); }));
  EXPECT_EQ(sum(sorted == arange(100, uint8)).item<int64_t>(), sorted.size());
}

}  // namespace
}  // namespace treadle::test
