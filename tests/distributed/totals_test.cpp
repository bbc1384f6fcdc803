#include <numeric>

#include "world.hpp"

namespace treadle::test {
namespace {

/// x → a·x + b modulo 2^16, with a in the upper half. Composing these does not commute.
template <class T>
T then(const T& first, const T& second) {
  return ((first >> 16) * (second >> 16) << 16) | (((first & 0xffff) * (second >> 16) + second) & 0xffff);
}

std::vector<uint32_t> affine_maps(int64_t count) {
  std::vector<uint32_t> maps = random_numbers<uint32_t>(count, 0, 0x1p32);
  for (uint32_t& map : maps) map |= 1 << 16;
  return maps;
}

TEST(Totals, ReduceKeepsTheOrder) {
  REQUIRE_QUICK_COMPILER();
  const Operator compose(then<Value>, 1U << 16);
  for (const int64_t count : {0, 1, 3, 5000}) {
    const std::vector<uint32_t> maps = affine_maps(count);
    for (const Cut cut : cuts) {
      EXPECT_EQ(across::reduce(asarray(own_part(maps, cut)), world(), compose).item<uint32_t>(),
                std::accumulate(maps.begin(), maps.end(), 1U << 16, then<uint32_t>));
    }
  }
}

TEST(Totals, SumsAreWidened) {
  const std::vector<int32_t> values = random_numbers<int32_t>(1001, 0, 2e9);
  std::vector<int64_t> sums(values.size());
  std::inclusive_scan(values.begin(), values.end(), sums.begin(), std::plus(), int64_t{0});
  const Array block = asarray(own_part(values, Cut::ragged));
  EXPECT_EQ(across::sum(block, world()).item<int64_t>(), sums.back());
  if (!emulates_gpu() && !compiles_slowly()) {
    EXPECT_TRUE(holds(across::cumsum(block, world()), own_part(sums, Cut::ragged)));
  }
}

TEST(Totals, ScansGiveAllTheirItems) {
  // This neutral value is no identity, so it must show only at the very start.
  constexpr uint32_t neutral = 12345;
  const Operator compose(then<Value>, neutral);
  for (const int64_t count : {0, 1, 3, 5000}) {
    const std::vector<uint32_t> maps = affine_maps(count);
    std::vector<uint32_t> items(count), previous(count, neutral);
    std::inclusive_scan(maps.begin(), maps.end(), items.begin(), then<uint32_t>);
    if (count > 0) std::copy(items.begin(), items.end() - 1, previous.begin() + 1);
    for (const Cut cut : cuts) {
      const Array block = asarray(own_part(maps, cut)), out = empty({3, block.size()}, uint32);
      const auto store = [&](Value i, Value item, Value prev_item, Value last_item) {
        out(0, i) = item, out(1, i) = prev_item, out(2, i) = last_item;
      };
      across::scan(block, world(), compose, store);
      EXPECT_TRUE(holds(out.select(0), own_part(items, cut)));
      EXPECT_TRUE(holds(out.select(1), own_part(previous, cut)));
      EXPECT_TRUE(holds(out.select(2), std::vector(block.size(), count > 0 ? items.back() : 0)));
      if (emulates_gpu() || compiles_slowly()) continue;
      across::exclusive_scan(block, world(), compose, block);
      EXPECT_TRUE(holds(block, own_part(previous, cut)));
    }
  }
}

TEST(Totals, ABadOutputOnOneRankChangesNone) {
  REQUIRE_QUICK_COMPILER();
  const Array block = asarray({1U, 2U}), output = is_last_rank() ? asarray({0U}) : block;
  EXPECT_ERROR(ValueError, across::scan(block, world(), Operator(then<Value>, 0U), output), "scan", "(1,)");
  EXPECT_TRUE(holds<uint32_t>(block, {1, 2}));
}

TEST(Totals, AnErrorOfOneDeviceIsThrownOnAll) {
  REQUIRE_QUICK_COMPILER();
  const Array block = asarray({1, 2});
  const Array taken = take(block, asarray({is_last_rank() ? 2 : 0}));
  EXPECT_ERROR(IndexError, (void)across::gather(taken, world()), "2");
}

TEST(Fills, EqualTheStreamOfOneDevice) {
  const auto check = [](const random::Distribution& whole_law, const auto& own_law, DType dtype,
                        random::Engine engine) {
    for (const int64_t count : {0, 2, 1003}) {
      for (const Cut cut : cuts) {
        if (count != 1003 && std::holds_alternative<random::Normal>(whole_law)) continue;
        random::Generator alone({.engine = engine, .seed = 7, .position = 5}), shared = alone;
        const Array expected = own_block(alone.draw(whole_law, count, dtype), cut), block = empty_like(expected);
        across::fill(shared, own_law(cut), block, world());
        EXPECT_EQ(shared.state(), alone.state());
        EXPECT_TRUE(holds(block.view(uint32), expected.view(uint32).to_vector<uint32_t>()));
      }
    }
  };
  const auto check_plain = [&](const random::Distribution& law, DType dtype, random::Engine engine) {
    check(
        law, [&](Cut /*cut*/) { return law; }, dtype, engine);
  };
  check_plain(random::Uniform{-1, 3}, float32, random::Engine::philox4x32);
  if (!is_thorough()) return;
  check_plain(random::Integers{0, 3'000'000'000}, uint32, random::Engine::threefry4x64);
  check_plain(random::Gamma{0.5, 2}, float32, random::Engine::philox4x32);
  check_plain(random::Uniform{}, float32, random::Engine::ranlux1);
  const Array means = asarray(random_numbers<float>(1003, -5, 5));
  check(
      random::Normal{means, 2},
      [&](Cut cut) {
        return random::Normal{own_block(means, cut), 2};
      },
      float32, random::Engine::philox4x32);
}

TEST(Fills, NeedOneStateAndKeepItIfTheyFail) {
  const Array block = asarray({1.0F});
  random::Generator generator(world().rank());
  EXPECT_ERROR(ValueError, across::fill(generator, random::Uniform{0, is_last_rank() ? -1 : 1}, block, world()),
               "high");
  if (world().size() > 1) {
    EXPECT_ERROR(ValueError, across::fill(generator, random::Uniform{}, block, world()), "must agree", "generator");
  }
  EXPECT_EQ(generator.state().position, 0);
  EXPECT_EQ(block.item<float>(), 1);
}

}  // namespace
}  // namespace treadle::test
