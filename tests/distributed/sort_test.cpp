#include <numeric>

#include "distributed/settings.hpp"
#include "world.hpp"

namespace treadle::test {
namespace {

/// Sorts keys with their indices, and compares the bits with those of the host's stable sort.
template <class Key>
void check_sort(const std::vector<Key>& keys, Cut cut, const SortOptions& options = {}) {
  std::vector<int32_t> indices(keys.size());
  std::iota(indices.begin(), indices.end(), 0);
  const Array block = asarray(own_part(keys, cut));
  const std::vector<Array> sorted =
      across::sort_by_key(block, {block, asarray(own_part(indices, cut))}, world(), options);

  std::ranges::stable_sort(indices, [&](int32_t i, int32_t j) {
    Key a = keys[i], b = keys[j];
    if constexpr (std::is_integral_v<Key>) {
      if (options.key_bits) a &= (1 << *options.key_bits) - 1, b &= (1 << *options.key_bits) - 1;
    }
    return std::isnan(a) || std::isnan(b) ? !std::isnan(a) : options.descending ? b < a : a < b;
  });
  std::vector<Key> expected;
  for (const int32_t index : own_part(indices)) expected.push_back(keys[index]);
  EXPECT_TRUE(holds(sorted[1], own_part(indices)));
  EXPECT_EQ(sorted[0].size(), expected.size());
  EXPECT_TRUE(begins(sorted[0], expected));
}

std::vector<float> awkward_keys(int64_t count) {
  std::vector<float> keys = random_numbers<float>(count, -20, 20);
  const float odd[] = {not_a_number, -0.0F, 0.0F, INFINITY, -INFINITY};
  for (int64_t k = 0; k < count; ++k) keys[k] = k % 3 == 0 ? odd[k / 3 % 5] : std::round(keys[k]);
  return keys;
}

TEST(Sorts, AreStableAndEven) {
  for (const Cut cut : cuts) {
    for (const int64_t count : {0, 1, 3, 90}) check_sort(awkward_keys(count), cut);
    check_sort(std::vector<float>(90, 7), cut);
    check_sort(std::vector<float>(90, not_a_number), cut);
    if (compiles_slowly() || (is_sim() && !is_thorough())) continue;
    check_sort(awkward_keys(20'001), cut);
    check_sort(random_numbers<float>(20'001, -1, 1), cut);
  }
}

TEST(Sorts, TakeOptionsAndOtherKeys) {
  if (!is_thorough()) GTEST_SKIP();
  check_sort(awkward_keys(9001), Cut::ragged, {.descending = true});
  check_sort(random_numbers<int64_t>(9001, -9e18, 9e18), Cut::even);
  check_sort(random_numbers<int32_t>(9001, -1e9, 1e9), Cut::ragged, {.key_bits = 5});
  check_sort(std::vector<uint64_t>(9001, UINT64_MAX), Cut::even);
}

TEST(Sorts, SearchAmongManyRanks) {
  const Override few(detail::distributed_settings().few_ranks, 1);
  for (const int64_t count : {1, 90}) check_sort(awkward_keys(count), Cut::ragged);
  if (!is_sim() && !compiles_slowly()) check_sort(awkward_keys(70'001), Cut::all_on_last);
}

TEST(Sorts, ReplaceAPoorSample) {
  const Override samples(detail::distributed_settings().samples_per_rank, 1);
  for (unsigned seed = 0; seed < 4; ++seed) check_sort(random_numbers<float>(90, 0, 1, seed), Cut::even);
}

TEST(Sorts, SpreadEqualKeys) {
  if (!is_thorough() && (is_sim() || compiles_slowly())) GTEST_SKIP();
  constexpr int64_t share = 1 << 17, share_bytes = 8 * share;
  const Array keys = asarray(std::vector<float>(share, 1)), values = asarray(std::vector<int32_t>(share));
  const int64_t before = world().bytes_sent();
  const int64_t alone = peak_bytes_of([&] { (void)sort_by_key(keys, {keys, values}); });
  EXPECT_LE(peak_bytes_of([&] { (void)across::sort_by_key(keys, {keys, values}, world()); }), alone + 2 * share_bytes);
  EXPECT_LE(world().bytes_sent() - before, share_bytes / 50);
}

TEST(Sorts, RefuseBadInputOnOneRank) {
  const Array keys = asarray({1.0F, 2.0F});
  EXPECT_ERROR(ValueError, (void)across::sort_by_key(keys, {is_last_rank() ? asarray({1.0F}) : keys}, world()),
               "2 keys", "(1,)");
  EXPECT_ERROR(ValueError, (void)across::sort(is_last_rank() ? keys.reshape({1, 2}) : keys, world()), "one axis");
  EXPECT_ERROR(TypeError, (void)across::sort(keys.view(complex64), world()), "complex64");
  if (world().size() == 1) return;
  EXPECT_ERROR(ValueError, (void)across::sort(keys, world(), {.descending = is_last_rank()}), "ascending",
               "descending");
}

}  // namespace
}  // namespace treadle::test
