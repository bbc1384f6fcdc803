#include "algorithms/sort/reference.hpp"

namespace treadle::test {
namespace {

TEST(GroupByKey, KeepsOrderAndEmptyGroups) {
  REQUIRE_QUICK_TILES();
  const List groups = group_by_key(asarray({2, 0, 2, 0}), arange({10, 14}), 4, int32);
  EXPECT_TRUE(holds<int>(groups.starts, {0, 2, 2, 4, 4}));
  EXPECT_TRUE(holds<int64_t>(groups.lists, {11, 13, 10, 12}));
  EXPECT_EQ(groups.count.item<int64_t>(), 4);

  const List none = group_by_key(empty(0, int32), empty(0, int64), 2, int32);
  EXPECT_TRUE(holds<int>(none.starts, {0, 0, 0}));
  EXPECT_EQ(none.lists.size(), 0);
}

TEST(GroupByKey, GivesEachKeyItsValues) {
  REQUIRE_QUICK_TILES();
  constexpr int key_count = 2000;
  const int64_t size = emulates_gpu() ? long_line : 100000;
  const std::vector<int> keys = random_numbers<int>(size, 0, key_count);
  const std::vector<int64_t> values = awkward_keys<int64_t>(size);
  std::vector<int> starts(key_count + 1);
  for (const int key : keys) ++starts[key + 1];

  const List groups = group_by_key(asarray(keys), asarray(values), key_count, int32);
  EXPECT_TRUE(holds(groups.starts, running(starts)));
  EXPECT_TRUE(holds(groups.lists, taken(values, sorting_order(keys))));
}

TEST(GroupByKey, RefusesBadKeys) {
  REQUIRE_QUICK_TILES();
  const Array values = arange(3);
  for (const int bad : {4, -1}) {
    EXPECT_ERROR(IndexError, group_by_key(asarray({0, bad, 1}), values, 4, int32).starts.to_vector<int>(),
                 "group_by_key: the key " + std::to_string(bad), "key_count, 4");
  }
  EXPECT_ERROR(TypeError, group_by_key(values * 0.5F, values, 4), "must be integers");
  EXPECT_ERROR(ValueError, group_by_key(values, arange(2), 4), "(2,) and (3,)");
  EXPECT_ERROR(ValueError, group_by_key(values, values, -1), "key_count is -1");
  EXPECT_ERROR(TypeError, group_by_key(arange(200), 0, 200, int8), "int8 cannot count 200");
}

}  // namespace
}  // namespace treadle::test
