// What travels with the keys, and where it comes from and goes.

#include "algorithms/sort/reference.hpp"

namespace treadle::test {
namespace {

class SortByKey : public testing::Test {
 protected:
  const int64_t size = emulates_gpu() ? long_line : 100003;
  const std::vector<int> keys = random_numbers<int>(size, 0, 4000), values = awkward_keys<int>(size);
  const std::vector<int64_t> order = sorting_order(keys);
  const Array key_array = asarray(keys), value_array = asarray(values);
};

TEST_F(SortByKey, IsStableWhenDescending) {
  REQUIRE_QUICK_TILES();
  const Array letters = asarray<int8_t>({'a', 'b', 'c', 'd'});
  EXPECT_TRUE(
      holds<int8_t>(sort_by_key(asarray({1, 2, 1, 2}), {letters}, {.descending = true})[0], {'b', 'd', 'a', 'c'}));
}

TEST_F(SortByKey, IsStableAndLeavesItsInputs) {
  const std::vector<Array> sorted = sort_by_key(key_array, {value_array, key_array});
  EXPECT_TRUE(holds(sorted[0], taken(values, order)));
  EXPECT_TRUE(holds(sorted[1], taken(keys, order)));
  EXPECT_TRUE(holds(key_array, keys));
  EXPECT_TRUE(holds(value_array, values));
}

TEST_F(SortByKey, GivesPositions) {
  REQUIRE_QUICK_TILES();
  EXPECT_TRUE(holds(argsort(key_array), order));
  const Array narrow = empty(size, int32);
  argsort(key_array, narrow, {.key_bits = 12});
  EXPECT_TRUE(holds(narrow, std::vector<int>(order.begin(), order.end())));
  EXPECT_TRUE(holds<int64_t>(evaluate(positions({2, 3}, 0)), {0, 0, 0, 1, 1, 1}));
  EXPECT_TRUE(holds<int64_t>(evaluate(positions({2, 3})), {0, 1, 2, 0, 1, 2}));
}

TEST_F(SortByKey, WorksInPlaceWithAnyNumberOfPasses) {
  REQUIRE_QUICK_TILES();
  for (const int bits : {3, 12, 20}) {
    std::vector<int> low = keys;
    for (int& key : low) key %= 1 << bits;
    const Array k = asarray(keys), v = asarray(values);
    sort_by_key(k, {k, v}, {k, v}, {.key_bits = bits});
    EXPECT_TRUE(holds(k, taken(keys, sorting_order(low)))) << bits;
    EXPECT_TRUE(holds(v, taken(values, sorting_order(low)))) << bits;

    // Each output is now the other column's input.
    const Array a = asarray(keys), b = asarray(values);
    sort_by_key(a, {a, b}, {b, a}, {.key_bits = bits});
    EXPECT_TRUE(holds(b, k.to_vector<int>())) << bits;
    EXPECT_TRUE(holds(a, v.to_vector<int>())) << bits;
  }
}

TEST_F(SortByKey, SortsOnlyAView) {
  REQUIRE_QUICK_TILES();
  const Array small = asarray({9, 8, 7, 3, 1, 2});
  sort(small.slice({3, 6}), small.slice({3, 6}));
  EXPECT_TRUE(holds<int>(small, {9, 8, 7, 1, 2, 3}));

  REQUIRE_QUICK_COMPILER();
  const Array backwards = key_array.slice({.step = -2});
  std::vector<int> expected = keys;
  const std::vector<int> seen = backwards.to_vector<int>(), sorted = taken(seen, sorting_order(seen));
  for (size_t k = 0; k < sorted.size(); ++k) expected[size - 1 - 2 * k] = sorted[k];
  sort(backwards, backwards);
  EXPECT_TRUE(holds(key_array, expected));
}

TEST_F(SortByKey, TakesComputedKeysAndAnySink) {
  REQUIRE_QUICK_COMPILER();
  const Array reversed = empty(size, int32);
  const Source from_snippet(Snippet(int32, "const int *k", "k[i] - 7"), {key_array});
  sort_by_key(from_snippet, {value_array ^ 1}, {Sink([&](Value i, Value v) { reversed[size - 1 - i] = v ^ 1; })});
  EXPECT_TRUE(holds(reversed.slice({.step = -1}), taken(values, order)));

  // The keys are computed from the very array that is sorted.
  sort_by_key(key_array * 3, {key_array, value_array}, {key_array, value_array});
  EXPECT_TRUE(holds(key_array, taken(keys, order)));
  EXPECT_TRUE(holds(value_array, taken(values, order)));
}

TEST_F(SortByKey, CarriesValuesOfAnyType) {
  REQUIRE_QUICK_COMPILER();
  matrix_type();
  const std::vector<Matrix> matrices = random_matrices(size);
  EXPECT_TRUE(holds(sort_by_key(key_array, {asarray(matrices)})[0], taken(matrices, order)));
  const std::vector<uint8_t> bytes = awkward_keys<uint8_t>(size);
  const std::vector<int64_t> longs = awkward_keys<int64_t>(size);
  const std::vector<Array> sorted = sort_by_key(key_array, {asarray(bytes), asarray(longs), 5});
  EXPECT_TRUE(holds(sorted[0], taken(bytes, order)));
  EXPECT_TRUE(holds(sorted[1], taken(longs, order)));
  EXPECT_TRUE(holds(sorted[2], std::vector<int>(size, 5)));
}

TEST_F(SortByKey, CarriesAnyNumberOfArrays) {
  REQUIRE_QUICK_COMPILER();
  // Each array's values go into the one before it, and the last's into the first.
  const int count = emulates_gpu() ? 7 : 150;
  std::vector<Array> arrays;
  for (int k = 0; k < count; ++k) arrays.push_back((value_array ^ k).evaluate());
  std::vector<Sink> outputs;
  for (int k = 0; k < count; ++k) outputs.emplace_back(arrays[(k + 1) % count]);
  sort_by_key(key_array, {arrays.begin(), arrays.end()}, outputs);
  const std::vector<int> expected = taken(values, order);
  for (int k = 0; k < count; ++k) EXPECT_TRUE(holds(arrays[(k + 1) % count] ^ k, expected)) << k;
}

TEST(SortAlongAxis, SortsEachLine) {
  REQUIRE_QUICK_COMPILER();
  for (const int64_t length : {int64_t{4}, int64_t{16}, int64_t{512}, emulates_gpu() ? long_line : int64_t{70001}}) {
    for (const int64_t inner : {1, 3}) {
      const std::vector<float> keys = awkward_keys<float>(2 * length * inner);
      const Array array = asarray(keys).reshape({2, length, inner});
      std::vector<int64_t> order = sorting_order(keys, false, length, inner);
      const std::vector<Array> sorted = sort_by_key(array, {array, positions(array.shape(), 1)}, {.axis = 1});
      EXPECT_EQ(sorted[0].shape(), array.shape());
      EXPECT_TRUE(begins(sorted[0], taken(keys, order))) << length << " by " << inner;
      for (int64_t& index : order) index = index / inner % length;
      EXPECT_TRUE(holds(sorted[1], order)) << length << " by " << inner;
    }
  }
  EXPECT_EQ(argsort(empty({3, 0, 2}, float32), {.axis = 0}).shape(), Shape({3, 0, 2}));
}

TEST(SortMemory, IsOneCopyOfTheDataAndATenth) {
  REQUIRE_QUICK_TILES();
  if (is_sim()) GTEST_SKIP() << "the pool's rounding hides the limit at sim's sizes";
  constexpr int64_t size = 1 << 22;
  const Array keys = asarray(random_numbers<int>(size, -1e9, 1e9)), values = keys.copy(), order = empty(size, int64);
  EXPECT_LE(peak_bytes_of([&] { sort(keys, values); }), 1.1 * 4 * size);
  EXPECT_LE(peak_bytes_of([&] { argsort(keys * 3, order); }), 1.1 * 16 * size);
  EXPECT_LE(peak_bytes_of([&] { sort_by_key(keys, {keys, values}, {keys, values}); }), 1.1 * 8 * size);
}

TEST(SortMemory, WhenLackingLeavesTheArraysAsTheyWere) {
  const std::vector<int> keys = awkward_keys<int>(1 << 20);
  const Array k = asarray(keys), v = asarray(keys);
  const Device current = Device::current();
  current.release_memory();
  current.limit_memory(current.memory_usage().in_use + (6 << 20));
  EXPECT_THROW(sort_by_key(k, {k, v}, {k, v}), MemoryError);
  current.limit_memory(-1);
  EXPECT_TRUE(holds(k, keys));
  EXPECT_TRUE(holds(v, keys));
}

}  // namespace
}  // namespace treadle::test
