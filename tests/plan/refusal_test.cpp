// What cannot be recorded, and the arguments that a replay refuses.

#include "runtime/arena.hpp"
#include "support/inputs.hpp"

namespace treadle::test {
namespace {

void add_scaled(const Array& x, const Array& v, const Scalar& dt) { x.assign(x + dt * v); }

TEST(Recording, RefusesToRead) {
  const Array x = full(4, 1, int32);
  EXPECT_ERROR(ValueError, Plan([](const Array& y) { y.select(0).item(); }, x), "cannot be read", "capacity");
  EXPECT_ERROR(ValueError, Plan([&] { x.to_vector<int32_t>(); }), "cannot be read");
  EXPECT_ERROR(ValueError, Plan([](const Array& y) { y.buffer(); }, x), "no memory");
  EXPECT_ERROR(ValueError, Plan([](const Scalar& a) { a.as<int>(); }, 1), "no value", "derive");
  EXPECT_TRUE(holds(x + 1, std::vector<int32_t>(4, 2)));
}

TEST(Recording, LeavesNothingBehindThatSeemsToHaveValues) {
  const Array x = full(4, 1, int32), outside = full(4, 1, int32);
  Array parameter, temporary, lazy;
  Scalar scalar;
  const auto body = [&](const Array& y, const Scalar& a) {
    parameter = y, temporary = y.copy(), lazy = outside + a, scalar = a;
  };
  const Plan plan(body, x, 1);
  plan(x, 1);
  outside.assign(2);
  for (const Array& stray : {parameter, temporary, lazy}) {
    EXPECT_ERROR(ValueError, x.assign(stray + 1), "no memory");
    EXPECT_ERROR(ValueError, plan(stray, 1), "no memory");
  }
  EXPECT_ERROR(ValueError, x.assign(scalar), "another plan");
  EXPECT_ERROR(ValueError, plan(x, scalar), "another plan");
  EXPECT_ERROR(ValueError, Plan([&] { x.assign(scalar); }), "another plan");
  EXPECT_TRUE(holds(x, std::vector<int32_t>(4, 1)));
}

TEST(Recording, NeedsOneDeviceAndPlainExamples) {
  const Array x = empty(4, int32), elsewhere = empty(4, int32, Device(is_sim() ? "cpu" : "sim"));
  EXPECT_ERROR(ValueError, Plan([&](const Array& y) { y.copy(), elsewhere.copy(); }, x), "one plan for each device");
  EXPECT_ERROR(TypeError, Plan([](std::span<const Argument>) { return std::vector<Array>(); }, {Local{1, int32}}, {}),
               "an array or a scalar");
  EXPECT_ERROR(ValueError, Plan(add_scaled, x, x.copy(), 1)(elsewhere, x, 1), "argument 1 is on");
}

TEST(Replay, NamesTheArgumentThatDoesNotFit) {
  const Array x = full(4, 1, int32), v = full(4, 2, int32), longer = empty(8, int32);
  const auto body = [](std::span<const Argument> given) {
    add_scaled(given[0].array(), given[1].array(), given[2].scalar);
    return std::vector<Array>();
  };
  const Plan plan(body, {x, v, 1}, {"x", "v", "dt"});
  EXPECT_ERROR(TypeError, plan(x, v), "3 arguments", "got 2");
  EXPECT_ERROR(TypeError, plan(x, 1, 1), "'v' must be an array");
  EXPECT_ERROR(TypeError, plan(x, v, v), "'dt' must be a scalar");
  EXPECT_ERROR(TypeError, plan(x, v, 0.5), "'dt'", "0.5");
  EXPECT_ERROR(TypeError, plan(x, v.view(float32), 1), "'v'", "float32", "int32");
  EXPECT_ERROR(ValueError, plan(longer, v, 1), "'x'", "(8,)", "(4,)");
  EXPECT_ERROR(ValueError, plan(x, longer.slice({.step = 2}), 1), "'v'", "strides");
  EXPECT_ERROR(ValueError, plan(broadcast_to(x, {4}), v, 1), "'x'", "read-only");
  EXPECT_ERROR(ValueError, plan(x, x, 1), "'x' and 'v' overlap");
  EXPECT_ERROR(ValueError, plan(longer.slice({0, 4}), longer.slice({3, 7}), 1), "'x' and 'v' overlap");
  EXPECT_ERROR(ValueError, Plan(body, {x, x, 1}, {"x", "v"})(x, v, 1), "'x' and 'v' shared memory");
  EXPECT_ERROR(ValueError, Plan([&](const Array& y) { add_scaled(y, v, 1); }, x)(v), "argument 1", "captured");
  EXPECT_TRUE(holds(x, std::vector<int32_t>(4, 1)));
}

TEST(Replay, LetsArgumentsOverlapThatAreOnlyRead) {
  const Array x = full(4, 3, int32);
  const Plan plan([](const Array& a, const Array& b) { return a + b; }, x, x.copy());
  EXPECT_TRUE(holds(plan(x, x)[0], std::vector<int32_t>(4, 6)));
}

TEST(Replay, ReportsBadIndices) {
  const Array x = asarray({5, 6});
  const Plan plan([](const Array& from, const Array& at) { return take(from.copy(), at.copy()); }, x, asarray({0}));
  EXPECT_ERROR(IndexError, plan(x, asarray({2}))[0].item(), "index 2");
  EXPECT_EQ(plan(x, asarray({1}))[0].item<int32_t>(), 6);
}

TEST(Arena, KeepsApartWhatIsAliveTogether) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<detail::Lifetime> lives(random() % 20);
    for (detail::Lifetime& life : lives) {
      const auto first = static_cast<int>(random() % 10);
      life = {static_cast<int64_t>(1 + random() % 2000), first, first + static_cast<int>(random() % 4)};
    }
    const int64_t total = detail::pack(lives);
    for (const detail::Lifetime& a : lives) {
      ASSERT_EQ(a.offset % 256, 0);
      ASSERT_LE(a.offset + a.bytes, total);
      for (const detail::Lifetime& b : lives) {
        const bool meet = &a != &b && a.first <= b.last && b.first <= a.last;
        ASSERT_FALSE(meet && a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes);
      }
    }
  }
}

TEST(Arena, GivesTheLargestTheLowestFreeOffset) {
  std::vector<detail::Lifetime> lives = {{100, 0, 1}, {1000, 1, 2}, {500, 3, 3}, {200, 3, 4}, {256, 0, 4}};
  EXPECT_EQ(detail::pack(lives), 1380);
  std::vector<int64_t> offsets;
  for (const detail::Lifetime& life : lives) offsets.push_back(life.offset);
  EXPECT_EQ(offsets, (std::vector<int64_t>{1280, 0, 0, 512, 1024}));
}

}  // namespace
}  // namespace treadle::test
