#include "reference.hpp"

namespace treadle::test {
namespace {

Indices offsets_of(const Indices& lengths, int64_t first = 0) { return running(shifted(lengths, first)); }

void check_keys(const Indices& offsets, int64_t after = 0) {
  const std::vector<int32_t> keys = awkward_keys<int32_t>(offsets.back() + after, offsets.size());
  EXPECT_TRUE(holds(segmented_sort(asarray(keys), asarray(offsets)),
                    taken(keys, order_in_segments(keys, offsets, std::less()))));
}

/// Lengths of every class, among many short ones.
Indices mixed_lengths(int64_t tile, unsigned seed) {
  Indices lengths = random_numbers<int64_t>(300, 0, 20, seed);
  for (int64_t edge = 32; edge <= 1024; edge *= 2) lengths.insert(lengths.end(), {edge, edge + 1});
  lengths.insert(lengths.end(), {tile, tile + 1, 2 * tile + 5});
  std::shuffle(lengths.begin(), lengths.end(), std::mt19937(seed));
  return lengths;
}

TEST(SegmentedSort, NeighbourLists) {
  REQUIRE_QUICK_TILES();
  check_keys(offsets_of(random_numbers<int64_t>(is_sim() ? 200 : 9000, 25, 70)));
}

TEST(SegmentedSort, ManyTinyAndEmptySegments) {
  REQUIRE_QUICK_TILES();
  check_keys(offsets_of(random_numbers<int64_t>(5000, 0, 3)));
}

TEST(SegmentedSort, LongSegmentsFinishInDifferentPasses) {
  REQUIRE_QUICK_TILES();
  const int64_t tile = tile_of(int32);
  check_keys(offsets_of({4 * tile + 1, 0, tile + 1, 2 * tile + 1}));
}

TEST(SegmentedSort, Mixtures) {
  REQUIRE_QUICK_TILES();
  check_keys(offsets_of(mixed_lengths(tile_of(int32), 1)));
}

TEST(SegmentedSort, ItemsOutsideKeepTheirPlaces) {
  REQUIRE_QUICK_TILES();
  check_keys(offsets_of({5, 0, 40}, 1500), 9000);
  check_keys({7}, 3);
  check_keys({0, 0, 0}, 1);
  check_keys({0, 0, 0});
  check_keys({0, 1});
}

TEST(SegmentedSort, RealsDescendingInPlaceWithValues) {
  REQUIRE_QUICK_COMPILER();
  const Indices offsets = offsets_of(mixed_lengths(tile_of(int64), 2), 3);
  const std::vector<float> keys = awkward_keys<float>(offsets.back() + 2);
  const std::vector<int16_t> values = random_numbers<int16_t>(std::ssize(keys), -30000, 30000);
  const Array k = asarray(keys), v = asarray(values), from = empty(k.size(), int64);
  segmented_sort_by_key(k, {k, v, positions(k.size())}, asarray(offsets).astype(uint32), {k, v, from},
                        {.descending = true});

  const Indices order = order_in_segments(keys, offsets, Numerically<float>{true});
  EXPECT_TRUE(begins(k, taken(keys, order)));
  EXPECT_TRUE(holds(v, taken(values, order)));
  EXPECT_TRUE(holds(from, order));
}

TEST(SegmentedSort, ArgsortOfComputedKeysOnSomeBits) {
  REQUIRE_QUICK_COMPILER();
  const Source keys(3000, [](Value i) { return i * i; }), offsets(4, [](Value k) { return k * k * 333; });
  Indices squares(3000);
  for (int64_t i = 0; i < 3000; ++i) squares[i] = i * i % 32;
  EXPECT_TRUE(holds(segmented_argsort(keys, offsets, {.key_bits = 5}),
                    order_in_segments(squares, {0, 333, 1332, 2997}, std::less())));
}

TEST(SegmentedSort, LargeValuesFollowTheirKeys) {
  REQUIRE_QUICK_COMPILER();
  const Indices offsets = {1, 50, 50, 90};
  const std::vector<int32_t> keys = awkward_keys<int32_t>(100);
  const std::vector<Maps<7>> values = Maps<7>::random(100);
  const auto sorted = [&](const Indices& at) {
    return segmented_sort_by_key(asarray(keys), {asarray(values)}, asarray(at))[0];
  };
  EXPECT_TRUE(begins(sorted(offsets), taken(values, order_in_segments(keys, offsets, std::less()))));
  EXPECT_ERROR(IndexError, (sorted({0, 500}), synchronize()), "segmented_sort_by_key", "500");
}

TEST(SegmentedSort, BadOffsetsAreReported) {
  REQUIRE_QUICK_TILES();
  const Array keys = asarray(awkward_keys<int32_t>(3000));
  const auto sort_by = [&](const Indices& offsets) { segmented_sort(keys, asarray(offsets)), synchronize(); };
  EXPECT_ERROR(IndexError, sort_by({0, 10, 3001}), "segmented_sort", "offset 3001", "3000 items");
  EXPECT_ERROR(IndexError, sort_by({-4, 10}), "offset -4");
  EXPECT_ERROR(IndexError, sort_by({0, 20, 19, 30}), "offset 19");
  EXPECT_ERROR(IndexError, sort_by({4000}), "offset 4000");
  EXPECT_ERROR(IndexError, sort_by({INT64_MIN, INT64_MAX, 0}), "offset");
  // Each rising pair is a fine segment, but together they would overrun the lists.
  Indices zigzag(2000);
  for (size_t k = 1; k < zigzag.size(); k += 2) zigzag[k] = 3000;
  EXPECT_ERROR(IndexError, sort_by(zigzag), "offset 0");
  check_keys({0, 10, 3000});
}

TEST(SegmentedSort, Errors) {
  const Array x = asarray({3, 1, 2, 0}), offsets = asarray({0, 4});
  EXPECT_ERROR(ValueError, segmented_sort(x.reshape({2, 2}), offsets), "segmented_sort", "(2, 2)", "one axis");
  EXPECT_ERROR(TypeError, segmented_sort(x, asarray({0.0F, 4.0F})), "float32", "integers");
  EXPECT_ERROR(ValueError, segmented_argsort(x, empty(0, int32)), "segmented_argsort", "(0,)", "n + 1");
  EXPECT_ERROR(ValueError, segmented_sort(x, offsets, empty(3, int32)), "(3,)", "(4,)");
  EXPECT_ERROR(ValueError, segmented_sort_by_key(x, {x, x}, offsets, {x}), "2 Sources", "1 outputs");
  EXPECT_TRUE(holds<int32_t>(x, {3, 1, 2, 0}));
}

TEST(SegmentedSort, MoreThan32BitsOfItems) {
  if (!device().prefers_tiles || emulates_gpu() || device().memory_bytes < int64_t{16} << 30)
    GTEST_SKIP() << "it needs a large GPU";
  // Segments of 256 and of 65536 items take turns in runs, and each holds every byte equally often.
  constexpr int64_t periods = (1 << 15) + 3;
  const Source keys(periods << 17, [](Value i) { return cast(i * 37, uint8); });
  const Source offsets(periods * 257 + 1, [](Value k) { return (k / 257 << 17) + k % 257 * 256; });
  const Array sorted = segmented_sort(keys, offsets);
  const Source is_right(sorted.shape(),
                        [&](Value i) { return sorted[i] == (where((i & 65536) == 0, i, i >> 8) & 255); });
  EXPECT_EQ(sum(is_right).item<int64_t>(), sorted.size());
}

}  // namespace
}  // namespace treadle::test
