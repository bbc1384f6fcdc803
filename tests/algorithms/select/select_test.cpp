#include <algorithm>
#include <numeric>

#include "algorithms/select/job.hpp"
#include "array/settings.hpp"
#include "support/inputs.hpp"

namespace treadle::test {
namespace {

using Ints = std::vector<int>;

template <class T, class Keep>
std::vector<T> those(const std::vector<T>& values, const Keep& keep) {
  std::vector<T> kept;
  for (size_t k = 0; k < values.size(); ++k) {
    if (keep(k)) kept.push_back(values[k]);
  }
  return kept;
}

Ints head(const Ints& values, int64_t count) { return {values.begin(), values.begin() + count}; }

/// The usual sizes, and then both sides of the edges of stretches and tiles at each size of tile.
void for_each_select_size(int64_t limit, const std::function<void(int64_t)>& check) {
  for_each_size(limit, check);
  if (!device().prefers_tiles) return;
  detail::SelectSettings& tuning = detail::select_settings();
  const int batch = tuning.batch_loads * tuning.load_bytes / 4, most = tuning.bytes_per_item / 4;
  const Override large_tiles(tuning.least_tiles, 1);
  for (const int edge : {device().subgroup_size * batch, tuning.group_size * batch, tuning.group_size * most,
                         (tuning.group_size + device().subgroup_size) * most, 2 * tuning.group_size * most}) {
    for (int64_t size = edge - 1; size <= std::min<int64_t>(edge + 1, limit); ++size) {
      SCOPED_TRACE("large tiles, size " + std::to_string(size));
      check(size);
    }
  }
}

Selection above(const Array& values, int threshold) { return copy_if(values, values > threshold); }

TEST(Select, CopyIfAtEverySize) {
  const Ints host = random_numbers<int>(full_limit(), 0, 1000);
  const Array all = asarray(host);
  for_each_select_size(full_limit(), [&](int64_t size) {
    const Selection found = above(first(all, size), 300);
    EXPECT_EQ(found.values.shape(), Shape(size));
    EXPECT_EQ(found.count.shape(), Shape());
    EXPECT_TRUE(holds(found.trimmed(), those(head(host, size), [&](size_t k) { return host[k] > 300; })));
  });
}

TEST(Select, PartitionAtEverySize) {
  const int64_t limit = emulates_gpu() ? usual_limit() : full_limit();
  const Ints host = random_numbers<int>(limit, 0, 1000);
  const Array all = asarray(host);
  const Snippet predicate(bool_, "const int *ary, int myval", "ary[i] > myval");
  for_each_select_size(limit, [&](int64_t size) {
    const Partition parts = partition_if(first(all, size), Predicate(predicate, {first(all, size), 300}));
    EXPECT_TRUE(holds(parts.selected.trimmed(), those(head(host, size), [&](size_t k) { return host[k] > 300; })));
    EXPECT_TRUE(holds(parts.rejected.trimmed(), those(head(host, size), [&](size_t k) { return host[k] <= 300; })));
  });
}

TEST(Select, UniqueOfSortedValuesAtEverySize) {
  REQUIRE_QUICK_TILES();
  const int64_t limit = emulates_gpu() ? usual_limit() : full_limit();
  // Runs are short, so that many end at the edges of tiles.
  const Ints host = running(random_numbers<int>(limit, 0, 2));
  const Array all = asarray(host);
  for_each_select_size(limit, [&](int64_t size) {
    Ints expected = head(host, size);
    expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
    EXPECT_TRUE(holds(unique_consecutive(first(all, size)).trimmed(), expected));
  });
}

TEST(Select, KeepsAnyShareAndFillsAnyCapacity) {
  const int64_t limit = usual_limit();
  std::mt19937 generator(5);
  for (const int threshold : {-1, 2, 100, 500, 900, 996, 1000}) {
    const int64_t size = limit - generator() % (limit / 2), capacity = generator() % size;
    const Ints host = random_numbers<int>(size, 0, 1000, generator());
    const Array values = asarray(host), memory = asarray(Ints(size, -1));
    Ints expected = those(host, [&](size_t k) { return host[k] > threshold; });
    EXPECT_EQ(copy_if(values, values > threshold, first(memory, capacity)).item<int64_t>(), expected.size());
    expected.resize(std::min<int64_t>(capacity, std::ssize(expected)));
    expected.resize(size, -1);
    EXPECT_TRUE(holds(memory, expected)) << "threshold " << threshold << ", capacity " << capacity;
  }
}

TEST(Select, StreamsToAViewAtAnyOffset) {
  if (!device().has_streaming_stores) GTEST_SKIP() << "the device has no streaming stores";
  const Override always(detail::settings().largest_cached_bytes, 0);
  const Ints host = random_numbers<int>(usual_limit(), 0, 1000);
  const Array values = asarray(host);
  for (const auto& [offset, capacity] : {std::pair{0, 5}, {1, 20}, {7, 60001}, {16, 130000}}) {
    const Array memory = asarray(Ints(host.size(), -1));
    copy_if(values, values > 300, memory.slice({offset, offset + capacity}));
    Ints expected = those(host, [&](size_t k) { return host[k] > 300; });
    expected.resize(std::min<size_t>(capacity, expected.size()));
    expected.insert(expected.begin(), offset, -1);
    expected.resize(host.size(), -1);
    EXPECT_TRUE(holds(memory, expected)) << "offset " << offset;
  }
}

TEST(Select, EachSideOfAPartitionHasItsOwnCapacity) {
  REQUIRE_QUICK_TILES();
  const Snippet predicate(bool_, "const int *ary, int myval", "ary[i] > myval");
  const Array values = asarray({5, 1, 6, 2, 7, 3, 8}), high = asarray(Ints(4, -1)), low = asarray(Ints(4, -1));
  EXPECT_EQ(partition_if(values, Predicate(predicate, {values, 4}), first(high, 2), first(low, 0)).item<int>(), 4);
  EXPECT_TRUE(holds(high, Ints{5, 6, -1, -1}));
  EXPECT_TRUE(holds(low, Ints{-1, -1, -1, -1}));
}

TEST(Select, WorksInPlace) {
  const Ints host = random_numbers<int>(usual_limit(), 0, 1000);
  const Array values = asarray(host);
  const Selection found{values, copy_if(values, values > 300, values)};
  EXPECT_TRUE(holds(found.trimmed(), those(host, [&](size_t k) { return host[k] > 300; })));
}

TEST(Select, RemoveIfWritesBackwardsOverItsInput) {
  REQUIRE_QUICK_TILES();
  const Ints host = random_numbers<int>(usual_limit(), 0, 1000);
  const Array values = asarray(host), backwards = values.slice({{}, {}, -1});
  const int divisor = 3;
  const auto is_multiple = [&](Value a) { return a % divisor == 0; };
  const Selection found{backwards, remove_if(values, is_multiple, backwards)};
  EXPECT_TRUE(holds(found.trimmed(), those(host, [&](size_t k) { return host[k] % divisor != 0; })));
}

TEST(Select, ReadsViewsAtAnOffset) {
  REQUIRE_QUICK_TILES();
  EXPECT_TRUE(holds(above(asarray({9, 9, 1, 5}).slice({2, {}}), 3).trimmed(), Ints{5}));
}

TEST(Select, TakesStridedValuesInRowMajorOrderWithABroadcastMask) {
  REQUIRE_QUICK_TILES();
  constexpr int rows = 131, columns = 77;
  Ints host(size_t{rows} * columns), expected;
  std::iota(host.begin(), host.end(), 0);
  const Ints mask = random_numbers<int>(columns, -1, 2);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      if (mask[column] != 0) expected.push_back(column * rows + row);
    }
  }
  EXPECT_TRUE(holds(copy_if(asarray(host).reshape({columns, rows}).transpose(), asarray(mask)).trimmed(), expected));
}

TEST(Select, TakesTuplesApart) {
  REQUIRE_QUICK_TILES();
  const int64_t size = usual_limit();
  const auto bytes = random_numbers<uint8_t>(size, 0, 256);
  const auto longs = random_numbers<int64_t>(size, -0x1p60, 0x1p60, 2);
  const Array kept_bytes = empty(size, uint8), kept_longs = empty(size, int64);
  const auto is_odd = [](Value pair) { return pair[0] & 1; };
  const Array count = copy_if(zip({asarray(bytes), asarray(longs)}), is_odd, unzip({kept_bytes, kept_longs}));
  const auto keep = [&](size_t k) { return bytes[k] % 2 == 1; };
  EXPECT_TRUE(holds(Selection{kept_bytes, count}.trimmed(), those(bytes, keep)));
  EXPECT_TRUE(holds(Selection{kept_longs, count}.trimmed(), those(longs, keep)));
}

TEST(Select, MovesLargeStructs) {
  REQUIRE_QUICK_COMPILER();
  const auto maps = Maps<20>::random(3001);
  const Partition parts = partition_if(asarray(maps), [](Value map) { return map.field("slope") % 3 == 0; });
  EXPECT_TRUE(holds(parts.selected.trimmed(), those(maps, [&](size_t k) { return maps[k].slope % 3 == 0; })));
  EXPECT_TRUE(holds(parts.rejected.trimmed(), those(maps, [&](size_t k) { return maps[k].slope % 3 != 0; })));
}

TEST(Select, GivesPositionsToALambdaAndReadsCodeWithLoops) {
  REQUIRE_QUICK_TILES();
  constexpr int size = 5003;
  const Array out = zeros(size, int64);
  const Predicate is_odd(Snippet(bool_, "", "a % 2 == 1 && i < n - 3"), {});
  const Array count = copy_if(digit_counts(size), is_odd, [&](Value j, Value digits) { out[j] = 100 * j + digits; });
  std::vector<int64_t> expected;
  for (unsigned k = 0; k < size - 3; ++k) {
    if (std::bit_width(k) % 2 == 1) expected.push_back(100 * std::ssize(expected) + std::bit_width(k));
  }
  EXPECT_TRUE(holds(Selection{out, count}.trimmed(), expected));
}

TEST(Select, UniqueComparesEachValueWithItsPredecessorInTheInput) {
  REQUIRE_QUICK_COMPILER();
  const Array values = asarray({1, 2, 3, 2, 5, 6, 6});
  EXPECT_TRUE(
      holds(unique_consecutive(values, [](Value a, Value b) { return a + 1 == b; }).trimmed(), Ints{1, 2, 5, 6}));
  const Predicate follows(Snippet(bool_, "int step", "a + step == b"), {1});
  EXPECT_EQ(unique_consecutive(values, follows, values).item<int>(), 4);
  EXPECT_TRUE(holds(values, Ints{1, 2, 5, 6, 5, 6, 6}));
}

TEST(Select, DefaultEqualityComparesEveryPart) {
  REQUIRE_QUICK_COMPILER();
  const Array kept = zeros(6, int32);
  const Source pairs = zip({asarray({1, 1, 1, 2, 3, 3}), asarray({0.0F, -0.0F, 1.0F, 1.0F, NAN, NAN})});
  EXPECT_EQ(unique_consecutive(pairs, Predicate::equal(), [&](Value j, Value pair) { kept[j] = pair[0]; }).item<int>(),
            5);
  EXPECT_TRUE(holds(kept, Ints{1, 1, 2, 3, 3, 0}));
}

TEST(Select, NeedsFewKernelsAndLittleMemory) {
  const Array values = asarray(random_numbers<int>(usual_limit(), 0, 1000)), out = empty(values.size(), int32);
  above(values, 1);
  EXPECT_EQ(new_kernels_of([&] { above(first(values, values.size() - 77), 2); }), 0);
  EXPECT_LT(peak_bytes_of([&] { copy_if(values, values > 3, out); }), values.size() / 25 + 4096);
  if (device().groups_communicate) {
    EXPECT_EQ(launches_of([&] { above(values, 4); }), 1);
  }
}

TEST(Select, RefusesBadArguments) {
  const Array values = asarray({1, 2, 3}), out = asarray({7, 7});
  EXPECT_ERROR(ValueError, copy_if(values, out), "copy_if", "(2,)", "(3,)");
  EXPECT_ERROR(TypeError, copy_if(values, zip({values, values})), "copy_if", "mask");
  EXPECT_ERROR(TypeError, remove_if(values, [](Value) {}), "remove_if", "no value");
  EXPECT_ERROR(TypeError, copy_if(values, [](Value a) { return tuple({a, a}); }), "copy_if", "boolean");
  EXPECT_ERROR(TypeError, copy_if(values, Predicate::equal()), "Predicate", "2 arguments");
  EXPECT_ERROR(TypeError, unique_consecutive(values, [](Value a) { return a / 2; }), "unique_consecutive",
               "two values");
  EXPECT_ERROR(TypeError, Predicate(Snippet("", "a"), {}), "Predicate", "result type");
  EXPECT_ERROR(TypeError, copy_if(values / 2.0F, values, out), "copy_if", "int32");
  // A lambda has no capacity, so what it writes at each position must have room for all the values.
  EXPECT_ERROR(IndexError, copy_if(values, values, [&](Value j, Value a) { out[j] = a; }), "copy_if", "2 elements");
  EXPECT_TRUE(holds(out, Ints{7, 7}));
}

TEST(Select, CountsMoreThan32BitsOfItemsPastTheCapacity) {
  if (emulates_gpu() || compiles_slowly()) GTEST_SKIP() << "the device is too slow";
  constexpr int64_t size = (int64_t{1} << 32) + 70001;
  const Array kept = empty(1, int32), dropped = empty(1, int32);
  const Source low_bits(size, [](Value i) { return cast(i, int32); });
  EXPECT_EQ(partition_if(
                low_bits, [](Value a) { return a != 70000; }, kept, dropped)
                .item<int64_t>(),
            size - 2);
  EXPECT_TRUE(holds(kept, Ints{0}));
  EXPECT_TRUE(holds(dropped, Ints{70000}));
}

TEST(Select, MoreThan32BitsOfItems) {
  if (emulates_gpu() || !device().prefers_tiles || device().max_buffer_bytes < int64_t{8} << 30) {
    GTEST_SKIP() << "it needs a large GPU";
  }
  for (const int64_t size : {(int64_t{1} << 31) + 70001, (int64_t{1} << 32) - 1, (int64_t{9} << 29) + 3}) {
    const auto byte_at = [](Value i) { return cast(i % 251, uint8); };
    const Partition parts = partition_if(Source(size, byte_at), Source(size, [](Value i) { return i % 64 != 63; }));
    const Array kept = parts.selected.trimmed(), dropped = parts.rejected.trimmed();
    ASSERT_EQ(dropped.size(), size / 64);
    ASSERT_EQ(kept.size(), size - size / 64);
    EXPECT_EQ(sum(Source(kept.size(), [&](Value j) { return kept[j] != byte_at(j + j / 63); })).item<int>(), 0);
    EXPECT_EQ(sum(Source(dropped.size(), [&](Value j) { return dropped[j] != byte_at(64 * j + 63); })).item<int>(), 0);
    EXPECT_TRUE(holds(flatnonzero(Source(size, [&](Value i) { return (i == 5) | (i == size - 2); })),
                      std::vector<int64_t>{5, size - 2}));
  }
}

}  // namespace
}  // namespace treadle::test
