// The order of keys, at all lengths and for all types.

#include "algorithms/sort/digit_choice.hpp"
#include "algorithms/sort/reference.hpp"

namespace treadle::test {
namespace {

template <class T>
void check_sort(const std::vector<T>& keys, bool descending = false) {
  EXPECT_TRUE(begins(sort(asarray(keys), {.descending = descending}), taken(keys, sorting_order(keys, descending))));
}

TEST(Sort, GivesNumericalOrder) {
  REQUIRE_QUICK_TILES();
  EXPECT_TRUE(holds<int>(sort(asarray({3, -1, 2, -5})), {-5, -1, 2, 3}));
  EXPECT_TRUE(holds<float>(sort(asarray({0.5F, -2.0F, 1.25F})), {-2, 0.5, 1.25}));
  EXPECT_TRUE(holds<bool>(sort(asarray({true, false, true, false})), {false, false, true, true}));
}

TEST(Sort, TakesEverySize) {
  REQUIRE_QUICK_TILES();
  const std::vector<int> keys = random_numbers<int>(full_limit(), 0, 65536);
  const Array array = asarray(keys);
  // Counting gives the reference, which is quicker than sorting in an unoptimised test.
  for_each_size(emulates_gpu() ? 40000 : full_limit(), [&](int64_t size) {
    std::vector<int> counts(65536), expected;
    for (int64_t k = 0; k < size; ++k) ++counts[keys[k]];
    for (int key = 0; key < 65536; ++key) expected.resize(expected.size() + counts[key], key);
    EXPECT_TRUE(holds(sort(first(array, size), {.key_bits = 16}), expected));
  });
}

TEST(Sort, TakesBothSidesOfTheEdgesOfLargeTiles) {
  if (!device().prefers_tiles) GTEST_SKIP() << "the device has no tiles";
  REQUIRE_QUICK_TILES();
  const Override large(detail::radix_tuning().least_large_tiles, 0);
  const Array probe = empty(1, uint32);
  const int64_t tile =
      detail::DigitTiling({"", probe.device(), *probe.code(), nullptr, {}, {1, 1, 1}, {"", uint32, {}}}).size();
  for (const int64_t size : {tile - 1, tile, tile + 1, 3 * tile}) check_sort(awkward_keys<uint32_t>(size));
}

template <class T>
class SortOf : public testing::Test {};
using KeyTypes = testing::Types<int8_t, uint16_t, int32_t, int64_t, uint64_t, float, double>;
TYPED_TEST_SUITE(SortOf, KeyTypes);

TYPED_TEST(SortOf, KeepsTheBitsOfAwkwardKeysInEitherDirection) {
  if (std::is_same_v<TypeParam, double>) REQUIRE_FLOAT64();
  if (!std::is_same_v<TypeParam, float>) REQUIRE_QUICK_COMPILER();
  const std::vector<TypeParam> keys = awkward_keys<TypeParam>(emulates_gpu() ? long_line : 140009);
  // Each direction is another kernel, so only a real GPU takes both for all types.
  const bool takes_both = device().prefers_tiles && !emulates_gpu();
  if (takes_both || sizeof(TypeParam) > 4) check_sort(keys);
  if (takes_both || sizeof(TypeParam) <= 4) check_sort(keys, true);
}

TEST(Sort, TakesKeysOfAnyDistribution) {
  REQUIRE_QUICK_TILES();
  const int64_t size = emulates_gpu() ? long_line : 400009;
  std::mt19937 generator(7);
  const std::function<uint32_t(uint32_t)> kinds[] = {
      [](uint32_t i) { return i; },
      [](uint32_t i) { return ~i; },
      [](uint32_t) { return 0xabcdef01; },
      [](uint32_t) { return 0xffffffff; },
      [&](uint32_t) { return generator() % 3 * 0x41414141; },
      [&](uint32_t) { return generator() % 1000; },
      [&](uint32_t) { return generator() >> generator() % 32; },
      [&](uint32_t i) { return i == 12345 ? 0xf0000000 : generator() % 100000; },
      [&](uint32_t) { return generator() % 2 == 0 ? 77 : generator(); },
  };
  for (const auto& kind : kinds) {
    std::vector<uint32_t> keys(size);
    for (uint32_t i = 0; i < size; ++i) keys[i] = kind(i);
    check_sort(keys);
  }
}

/// A CPU places its buckets by a sample, which misses the tiny keys here.
TEST(Sort, TakesRealsOnBothSidesOfZero) {
  if (device().prefers_tiles) GTEST_SKIP() << "the device has no buckets";
  std::mt19937 generator(7);
  for (const int zeros_in_ten : {0, 3, 10}) {
    std::vector<float> keys(100003);
    for (float& key : keys) key = generator() % 10 < zeros_in_ten ? 0 : std::normal_distribution<float>()(generator);
    for (int k = 0; k < 40; ++k) keys[generator() % keys.size()] = std::ldexp(k % 2 == 0 ? 1.0F : -1.0F, -30 - 3 * k);
    check_sort(keys, true);
  }
}

/// Long sorts of wide keys pass over their high digits only, if few keys tie in those.
TEST(Sort, SettlesTiesInHighDigits) {
  if (!device().prefers_tiles) GTEST_SKIP() << "the device has no tiles";
  REQUIRE_QUICK_TILES();
  const Override large(detail::radix_tuning().least_large_tiles, 0);
  const int64_t size = emulates_gpu() ? 12289 : 50021;
  std::mt19937_64 generator(7);
  const auto tying = [&](int64_t run, uint64_t low_mask) {
    return (generator() % (size / run) * 0x9e3779b97f4a7c15 >> 40 << 40) | (generator() & low_mask);
  };
  // These leave 5, 5, 3, 3 and no digits unsorted. The last two leave 5, and have a long run at one end.
  const std::function<uint64_t(int64_t)> kinds[] = {
      [&](int64_t) { return tying(9, 0xffffffffff); },
      [&](int64_t) { return tying(3, 0x0101010001); },
      [&](int64_t) { return tying(5, 0) >> 16 | (generator() & 0x010101); },
      [&](int64_t) { return tying(500, 0x00ffffffff); },
      [&](int64_t) { return tying(500, 0x0000ffffff); },
      [&](int64_t i) { return i % (size / 40) == 0 ? generator() % 99 : generator(); },
      [&](int64_t i) { return i % (size / 40) == 0 ? ~(generator() % 99) : generator(); },
  };
  for (const auto& kind : kinds) {
    std::vector<uint64_t> keys(size);
    for (int64_t i = 0; i < size; ++i) keys[i] = kind(i);
    const Array sorted = asarray(keys), order = empty(size, int64);
    sort_by_key(sorted, {sorted, positions(size)}, {sorted, order});
    const std::vector<int64_t> expected = sorting_order(keys);
    EXPECT_TRUE(holds(sorted, taken(keys, expected)));
    EXPECT_TRUE(holds(order, expected));
    if (emulates_gpu() && !is_thorough()) continue;

    for (const int bits : {41, 48, 56}) {
      std::vector<uint64_t> shorter = keys;
      for (uint64_t& key : shorter) key >>= 64 - bits;
      EXPECT_TRUE(holds(argsort(asarray(keys) >> (64 - bits), {.key_bits = bits}), sorting_order(shorter)));
    }
    std::vector<double> reals(size);
    std::memcpy(reals.data(), keys.data(), size * sizeof(double));
    check_sort(reals, true);
  }
}

/// Settling long runs would take quadratic time. Keys made of a group's number and a member's have such runs.
TEST(Sort, SeesLongRunsOfEvenlySpacedKeysInItsSketch) {
  if (!device().prefers_tiles || device().subgroup_size == 1) GTEST_SKIP() << "the device makes no sketches";
  const Array probe = empty(1, uint64);
  const detail::DigitTiling tiling({"", probe.device(), *probe.code(), nullptr, {}, {1, 1, 1}, {"", uint64, {}}});
  constexpr int64_t groups = 1 << 14, run = 100;
  for (int shift = 24; shift <= 50; ++shift) {
    const Source bins(groups,
                      [&](Value i) { return detail::bin_in_row(tiling, cast(i, uint64) << shift, tiling.passes); });
    std::vector<int64_t> counts(tiling.digits());
    for (const int bin : evaluate(bins).to_vector<int>()) counts[bin] += run;
    EXPECT_GT(std::ranges::max(counts), detail::most_in_sketch_bin(tiling, groups * run)) << shift;
  }
}

TEST(Sort, CountsExactlyTheKeyBits) {
  REQUIRE_QUICK_TILES();
  const Array small = asarray({2, 1, 0, 3});
  EXPECT_TRUE(holds<int>(sort(small, {.key_bits = 1}), {2, 0, 1, 3}));
  EXPECT_TRUE(holds<int>(sort(small, {.key_bits = 0}), {2, 1, 0, 3}));

  const std::vector<int> keys = awkward_keys<int>(long_line);
  for (const int bits : {0, 3, 9, 23, 31}) {
    std::vector<uint32_t> low(keys.begin(), keys.end());
    for (uint32_t& key : low) key &= (1U << bits) - 1;
    const bool descending = bits == 9;
    EXPECT_TRUE(holds(sort(asarray(keys), {.descending = descending, .key_bits = bits}),
                      taken(keys, sorting_order(low, descending))))
        << bits;
  }
}

TEST(Sort, CountsIn64BitsWhenLinesAreLong) {
  REQUIRE_QUICK_COMPILER();
  const Override wide(detail::radix_tuning().least_wide_length, 0);
  const std::vector<uint16_t> keys = awkward_keys<uint16_t>(long_line);
  EXPECT_TRUE(holds(argsort(asarray(keys)), sorting_order(keys)));
}

TEST(Sort, RefusesBadArguments) {
  const Array x = asarray({3, 1, 2});
  EXPECT_ERROR(ValueError, sort(x, {.key_bits = 33}), "key_bits is 33; for keys of int32 it must be 0 to 32");
  EXPECT_ERROR(ValueError, sort(x, {.key_bits = -1}), "key_bits is -1");
  EXPECT_ERROR(TypeError, sort(x.astype(float32), {.key_bits = 8}), "all bits of float32 keys count");
  EXPECT_ERROR(IndexError, sort(x, {.axis = 1}), "sort");
  EXPECT_ERROR(TypeError, sort(zip({x, x})), "merge_sort");
  EXPECT_ERROR(ValueError, sort(x, empty(4, int32)), "(4,) and (3,)");
  EXPECT_ERROR(ValueError, sort_by_key(x, {zeros(2, int32)}), "(2,) and (3,)");
  EXPECT_ERROR(ValueError, sort_by_key(x, {x, x}, {Sink(x)}), "2 Sources of values but 1 outputs");
  EXPECT_ERROR(ValueError, sort_by_key(x, {x, -x}, {x, x}), "outputs 0 and 1 overlap");
  EXPECT_ERROR(TypeError, sort_by_key(x, {x, x * 0.5F}, {x, empty(3, int32)}), "astype");
  EXPECT_TRUE(holds<int>(x, {3, 1, 2}));
}

/// An odd multiplier permutes the numbers below 2^32, so the sorted keys are known without a reference.
TEST(Sort, IsRightForMoreThan32BitsOfItems) {
  constexpr int64_t period = int64_t{1} << 32, extra = 5;
  if (emulates_gpu() || device().memory_bytes < period * 16 || device().max_buffer_bytes < 5 * period ||
      !device().prefers_tiles) {
    GTEST_SKIP() << "it takes a large GPU";
  }
  const Array keys =
      evaluate(Source(period + extra, [&](Value i) { return where(i < period, cast(i, uint32) * 2654435761U, 0U); }));
  sort(keys, keys);
  EXPECT_EQ(sum(Source(keys.size(), [&](Value i) { return keys[i] != maximum(i - extra, 0); })).item<int64_t>(), 0);
}

TEST(Argsort, IsRightForMoreThan32BitsOfSignedPositions) {
  constexpr int64_t rows = (1 << 23) + 3, size = rows * 256;
  if (emulates_gpu() || device().memory_bytes < size * 24 || device().max_buffer_bytes < size * 8 ||
      !device().prefers_tiles) {
    GTEST_SKIP() << "it takes a large GPU";
  }
  const Array order = argsort(Source(size, [](Value i) { return cast(i, uint8); }));
  EXPECT_EQ(sum(Source(size, [&](Value i) { return order[i] != i % rows * 256 + i / rows; })).item<int64_t>(), 0);
}

}  // namespace
}  // namespace treadle::test
