#include "brute_force.hpp"

namespace treadle::test {
namespace {

using particles::Cell;
using particles::VerletList;

/// Updates the list, and checks that it holds, and visits, all that brute force finds. Returns whether it was rebuilt.
bool update_and_check(VerletList& verlet, const Swarm& cloud) {
  const bool was_rebuilt = verlet.update(cloud.points(), cloud.radius_argument(), cloud.options());
  const std::vector<Edge> within = brute_force(cloud, {.include_self = false});
  std::vector<uint32_t> digests(cloud.size());
  int64_t found = 0;
  for (const Edge& edge : edges_of(verlet.list())) {
    if (!std::ranges::binary_search(within, edge)) continue;
    digests[edge[0]] = digests[edge[0]] * 31 + edge[1] + 1;
    ++found;
  }
  EXPECT_EQ(found, within.size());
  EXPECT_TRUE(holds(verlet.visit(0U, digest()), digests));
  return was_rebuilt;
}

TEST(VerletList, IsKeptUntilTheSkinIsUsedUp) {
  REQUIRE_QUICK_COMPILER();
  Swarm cloud{.x = scattered(3 * 120, -4, 8, 1, 8), .radius = 1, .cells = {Cell({4, 4, 4})}};
  VerletList verlet(0.5, {.include_self = false});
  EXPECT_TRUE(update_and_check(verlet, cloud));
  const auto move_apart = [&](double step) {
    for (int64_t i = 0; i < cloud.size(); ++i) cloud.x[3 * i] += i % 2 == 0 ? step : -step;
  };
  move_apart(0.1875);
  EXPECT_FALSE(update_and_check(verlet, cloud));
  move_apart(0.0625);
  EXPECT_TRUE(update_and_check(verlet, cloud));

  cloud.radius = 1.375;
  EXPECT_FALSE(update_and_check(verlet, cloud));
  move_apart(0.0625);
  EXPECT_TRUE(update_and_check(verlet, cloud));

  // The points follow a shrinking cell, so that the strain alone uses the skin.
  const Swarm unstrained = cloud;
  for (const double scale : {0.875, 0.625}) {
    for (int64_t i = 0; i < cloud.size(); ++i) cloud.x[3 * i + 1] = unstrained.x[3 * i + 1] * scale;
    cloud.cells = {Cell({4, 4 * scale, 4})};
    EXPECT_EQ(update_and_check(verlet, cloud), scale < 0.7);
  }
  cloud.cells = {Cell({4, 2.25, 4})};
  EXPECT_TRUE(update_and_check(verlet, cloud));
  cloud.x.resize(size_t{3} * 100);
  EXPECT_TRUE(update_and_check(verlet, cloud));

  const Swarm sound = cloud;
  cloud.x[0] = std::nan("");
  EXPECT_ERROR(ValueError, update_and_check(verlet, cloud), "point 0", "NaN");
  EXPECT_FALSE(update_and_check(verlet, sound));
}

TEST(VerletList, RefusesWhatWouldGoStale) {
  EXPECT_ERROR(ValueError, VerletList{-1}, "skin is -1");
  EXPECT_ERROR(ValueError, VerletList(1, {.distances = true}), "distances");
  EXPECT_ERROR(ValueError, VerletList(1).list(), "call update");
}

}  // namespace
}  // namespace treadle::test
