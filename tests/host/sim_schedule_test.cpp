// Subgroups on sim, and the orders in which it runs groups and items.
#include <algorithm>

#include "host/rig.hpp"

namespace treadle::test {
namespace {

using testing::ElementsAre;

/// A single-pass scan of a one for each group, which leaves the group's number in y. Each status in x is a value
/// times 4, plus 1 for the group's own total or 2 for its inclusive prefix. If n is set it has a bug: it forgets what
/// it has summed when it moves to a further window of predecessors.
const std::string look_back = R"(
  int tile = tr_shuffle(item == 0 ? tr_atomic_add(x, 1) : 0, 0);
  int* status = x + 1;
  if (item == 0) tr_atomic_store(status + tile, 1 * 4 + 1);
  int sum = 0;
  for (int nearest = tile - 1;; nearest -= TR_LANES) {
    int seen = 2;
    while (nearest >= item && !(seen = tr_atomic_load(status + nearest - item))) tr_pause();
    const ulong inclusive = tr_ballot(seen & 2);
    if (n) sum = 0;
    for (int lane = 0; lane <= (inclusive ? __builtin_ctzl(inclusive) : TR_LANES - 1); ++lane)
      sum += tr_shuffle(seen / 4, lane);
    if (inclusive) break;
  }
  if (item == 0) tr_atomic_store(status + tile, (sum + 1) * 4 + 2), y[tile] = sum;)";

/// The order in which the items of successive launches ran.
std::vector<std::vector<int>> orders(const char* device, const char* seed) {
  const ScopedVariable variable("TREADLE_SIM_SEED", seed);
  Rig rig(device);
  const auto kernel = rig.build({"x[y[0]++] = i;", 4});
  std::vector<std::vector<int>> orders;
  for (int launch = 0; launch < 4; ++launch) {
    const auto x = rig.zeros(400);
    rig.launch(*kernel, {.groups = 100}, x, rig.zeros(1));
    orders.push_back(rig.read(x));
  }
  return orders;
}

TEST(SimSchedule, ShufflesAndBallots) {
  for (const char* device : {"sim", "sim:wide", "sim:minimal"}) {
    Rig rig(device);
    const int lanes = rig.backend->capabilities.subgroup_size;
    EXPECT_EQ(rig.run({"x[i] = tr_shuffle(tr_shuffle(i, item + 1), item + 2);", 128, true}, {.groups = 3}, 384),
              tabulate(384, [&](int i) { return i / lanes * lanes + (i + 3) % lanes; }));
    EXPECT_EQ(rig.run({"x[i] = __builtin_ctzl(tr_ballot(item % TR_LANES >= group % TR_LANES));", 128, true},
                      {.groups = 64}, 8192),
              tabulate(8192, [&](int i) { return i / 128 % lanes; }));
  }
}

TEST(SimSchedule, CatchesALookBackBugOnEveryLaunch) {
  for (const char* device : {"sim", "sim:wide"}) {
    Rig rig(device);
    const auto kernel = rig.build({look_back, rig.backend->capabilities.subgroup_size, true});
    const auto scan = [&](bool has_bug) {
      const auto y = rig.zeros(200);
      rig.launch(*kernel, {.groups = 200, .n = has_bug}, rig.zeros(201), y);
      return rig.read(y);
    };
    const std::vector<int> right = tabulate(200, [](int i) { return i; });
    for (int launch = 0; launch < 3; ++launch) {
      EXPECT_EQ(scan(false), right);
      EXPECT_NE(scan(true), right);
    }
  }
}

TEST(SimSchedule, OrdersVaryButRepeatWithTheSeed) {
  for (const char* device : {"sim", "sim:minimal"}) {
    const auto usual = orders(device, nullptr);
    EXPECT_EQ(orders(device, nullptr), usual);
    EXPECT_NE(orders(device, "5"), usual);
    EXPECT_NE(usual[0], usual[1]);
    EXPECT_FALSE(std::ranges::all_of(
        usual, [](const auto& order) { return std::ranges::is_sorted(order, {}, [](int i) { return i / 4; }); }));
  }
}

TEST(SimSchedule, SpinningLetsOthersRun) {
  Rig rig("sim");
  const TestKernel lock = {R"(
    while (tr_atomic_xchg(x, 1)) {}
    ++x[1];
    tr_atomic_store(x, 0);)",
                           8};
  EXPECT_THAT(rig.run(lock, {.groups = 20}, 2), ElementsAre(0, 160));
  EXPECT_THAT(rig.run({"while (*(volatile int*)x != 5 - i) {} ++*x;", 3}, {.groups = 2}, 1), ElementsAre(6));
}

}  // namespace
}  // namespace treadle::test
