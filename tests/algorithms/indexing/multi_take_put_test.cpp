#include "numbered.hpp"

namespace treadle::test {
namespace {

TEST(MultiTakePut, MovesAnyNumberOfArrays) {
  const std::vector<int> from_indices = {7, 6, 5, 4, 3, 2, 1, 0}, to_indices = {0, 1, 2, 3, 32, 33, 34, 35};
  for (const int count : {5, 17, 333}) {
    if (count < 333 && compiles_slowly()) continue;
    std::vector<Array> from, to;
    std::vector<int64_t> offsets;
    for (int k = 0; k < count; ++k) {
      from.push_back(asarray(counting(8 * count, 10000 * k)));
      to.push_back(asarray(std::vector(96, -1)));
      offsets.push_back(int64_t{8} * k);
    }
    const int64_t launches =
        launches_of([&] { multi_take_put(to, asarray(to_indices), from, asarray(from_indices), offsets); });
    EXPECT_EQ(launches, (count + 7) / 8);
    for (int k = 0; k < count; ++k) {
      std::vector expected(96, -1);
      for (int j = 0; j < 8; ++j) expected[to_indices[j]] = 10000 * k + from_indices[j] + 8 * k;
      ASSERT_TRUE(holds(to[k], expected)) << k << " of " << count;
    }
  }
}

TEST(MultiTakePut, ReadsEveryArrayBeforeItWritesAny) {
  REQUIRE_QUICK_TILES();
  std::vector<Array> arrays;
  for (int k = 0; k < 16; ++k) arrays.push_back(asarray({k, 100 + k}));
  multi_take_put(arrays, asarray({0, 1}), {arrays.rbegin(), arrays.rend()}, asarray({-1, -2}));
  for (int k = 0; k < 16; ++k) EXPECT_TRUE(holds<int>(arrays[k], {115 - k, 15 - k}));
}

TEST(MultiTakePut, RefusesBadIndicesAndArguments) {
  REQUIRE_QUICK_TILES();
  const Array a = numbered(4), out = zeros(2, int32), zero = asarray({0});
  multi_take_put({out}, zero, {a}, asarray({2}), {2});
  EXPECT_ERROR(IndexError, synchronize(), "multi_take_put: the index 4 ", "length of 4");
  multi_take_put({out}, asarray({-3}), {a}, asarray({1}));
  EXPECT_ERROR(IndexError, synchronize(), "index -3 ", "length of 2");
  multi_take_put({out}, zero, {a}, asarray({UINT64_MAX}), {2});
  EXPECT_ERROR(IndexError, synchronize(), "index 18446744073709551615 ");

  EXPECT_ERROR(ValueError, multi_take_put({out}, zero, {a, a}, zero), "1 outputs, 2 inputs");
  EXPECT_ERROR(ValueError, multi_take_put({out}, zero, {a}, a), "(1,)", "(4,)");
  EXPECT_ERROR(ValueError, multi_take_put({out}, zero, {a}, zero, {INT64_MAX}), "offset");
  EXPECT_ERROR(TypeError, multi_take_put({out, out}, zero, {a, asarray({1.F})}, zero, {1, 0}), "output 1", "float32");
  EXPECT_TRUE(holds<int>(out, {0, 0}));
}

}  // namespace
}  // namespace treadle::test
