#include <gtest/gtest.h>

#include <unordered_set>

#include "treadle/core/detail/key.hpp"
#include "treadle/core/detail/small_vector.hpp"

namespace treadle::detail {
namespace {

TEST(SmallVectors, OwnEachItemOnceInlineAndOnTheHeap) {
  using Items = SmallVector<std::shared_ptr<int>, 2>;
  const auto item = std::make_shared<int>();
  for (const int size : {0, 1, 2, 3, 20}) {
    for (const int replaced : {1, 9}) {
      Items first, copied, moved;
      first.resize(size, item), copied.resize(replaced, item), moved.resize(replaced, item);
      copied = first;
      Items second(first);
      Items third(std::move(second));
      moved = std::move(third);
      EXPECT_EQ(item.use_count(), 1 + 3 * size);
      EXPECT_TRUE(copied == first && moved == first);
      moved.push_back(nullptr);
      EXPECT_FALSE(moved == first);
      first.clear();
      EXPECT_EQ(item.use_count(), 1 + 2 * size);
    }
    EXPECT_EQ(item.use_count(), 1);
  }
}

TEST(SmallVectors, GrowByTheirOwnItems) {
  SmallVector<std::string, 1> words{std::string(40, 'a')};
  for (int k = 0; k < 9; ++k) words.push_back(words[0]);
  words.resize(99, words[0]);
  EXPECT_EQ(std::count(words.begin(), words.end(), std::string(40, 'a')), 99);
}

TEST(Keys, TellShortSequencesApart) {
  std::unordered_set<Key, Key::Hash> seen;
  std::vector<Key> keys{Key()};
  for (size_t next = 0; keys.size() < 50000; ++next) {
    for (const uint64_t word : {uint64_t{0}, uint64_t{1}, uint64_t{2}, uint64_t{1} << 63, ~uint64_t{0}}) {
      keys.push_back(Key(keys[next]).add(word));
    }
  }
  seen.insert(keys.begin(), keys.end());
  EXPECT_EQ(seen.size(), keys.size());
  EXPECT_NE(Key().add("ab").add("c"), Key().add("a").add("bc"));
  EXPECT_NE(Key().add(""), Key());
  EXPECT_EQ(Key().add("ab"), Key().add(std::string("ab")));
  EXPECT_EQ((Key{1, 0xab}.hex()), "00000000000000ab0000000000000001");
}

}  // namespace
}  // namespace treadle::detail
