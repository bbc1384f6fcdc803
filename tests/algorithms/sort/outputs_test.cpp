// Which outputs a sort takes, and what it leaves in them when it fails.

#include "algorithms/sort/reference.hpp"

namespace treadle::test {
namespace {

TEST(SortOutputs, MustHaveRoomForThePositions) {
  const Array keys = zeros(129, int32), narrow = zeros(129, int8);
  EXPECT_ERROR(TypeError, argsort(keys, narrow), "argsort: an array of int8 cannot hold positions up to 128");
  EXPECT_ERROR(TypeError, sort_by_key(keys, {keys, positions(129)}, {keys, narrow}), "int8 cannot hold positions");
  EXPECT_ERROR(TypeError, segmented_argsort(keys, asarray({0, 60, 129}), narrow), "int8 cannot hold positions");
  EXPECT_TRUE(holds(narrow, std::vector<int8_t>(129)));

  REQUIRE_QUICK_TILES();
  argsort(first(keys, 128), first(narrow, 128));
  EXPECT_EQ(narrow.select(127).item<int>(), 127);
}

TEST(SortOutputs, MayBeBlocksOfOneArray) {
  const Array rows = asarray({3, 1, 30, 10, 5, 7, 50, 70}).reshape({2, 4});
  const Array left = rows.slice({0, 2}, 1), right = rows.slice({2, 4}, 1);
  EXPECT_ERROR(ValueError, sort_by_key(left, {left, right}, {left, rows.slice({1, 3}, 1)}), "outputs 0 and 1 overlap");

  REQUIRE_QUICK_TILES();
  sort_by_key(left, {left, right}, {left, right});
  EXPECT_TRUE(holds<int>(rows, {1, 3, 10, 30, 5, 7, 50, 70}));
}

TEST(SortOutputs, StayTogetherIfTheWidestHasNoRoomForItsCopy) {
  if (emulates_gpu()) GTEST_SKIP() << "the limit needs more items than an emulated GPU can afford";
  constexpr int64_t size = 1 << 17;
  const std::vector<int> keys = awkward_keys<int>(size);
  const Array k = asarray(keys), wide = empty(size, Maps<31>::dtype());
  const Device current = Device::current();
  current.release_memory();
  current.limit_memory(current.memory_usage().in_use + size * wide.dtype().size() * 3 / 4);
  EXPECT_THROW(sort_by_key(k, {k, wide}, {k, wide}), MemoryError);
  current.limit_memory(-1);
  EXPECT_TRUE(holds(k, keys));
}

TEST(SortOutputs, AreUntouchedIfALaterValueDoesNotCompile) {
  REQUIRE_QUICK_TILES();
  const int64_t size = emulates_gpu() ? long_line : 70001;
  const Array keys = zeros(size, int32), first_values = zeros(size, int32), second_values = zeros(size, int32);
  const Source broken(Snippet(int32, "const int *k", "k[i] + undeclared"), {keys});
  EXPECT_THROW(sort_by_key(keys, {first_values + 1, broken}, {first_values, second_values}), CompileError);
  EXPECT_TRUE(holds(first_values, std::vector<int>(size)));
}

/// The passes that a tiled sort leaves out depend on which digits are the same in all keys.
TEST(SortOutputs, AreRightWhicheverDigitsVary) {
  REQUIRE_QUICK_TILES();
  const std::vector<int> random = awkward_keys<int>(long_line);
  for (const uint32_t mask : {0xffU, 0xff00U, 0xff000000U, 0xff00ffU, 0xff0000ffU, 0xffff00U}) {
    std::vector<int> keys = random;
    for (int& key : keys) key = static_cast<int>((key & mask) | (0x12345678 & ~mask));
    const Array k = asarray(keys), v = asarray(random);
    sort_by_key(k, {k, v}, {k, v});
    EXPECT_TRUE(holds(v, taken(random, sorting_order(keys)))) << mask;
  }
}

}  // namespace
}  // namespace treadle::test
