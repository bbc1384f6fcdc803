#include "reference.hpp"

namespace treadle::test {
namespace {

tree::Tree checked_tree(const Scene& scene) {
  tree::Tree built = scene.build();
  expect_tree_by_definition(scene, built);
  return built;
}

/// Packs the first `count` points into a tiny cluster around the next one.
void add_cluster(Cloud& cloud, int d, int count, double scale) {
  for (int k = 0; k < count * d; ++k) cloud.points[k] = cloud.points[count * d + k % d] + scale * cloud.points[k];
}

TEST(Tree, FollowsItsDefinitionInEveryMode) {
  for (const int d : tested_dimensions()) {
    for (const tree::Mode mode : {tree::Mode::adaptive, tree::Mode::uniform, tree::Mode::level_restricted}) {
      SCOPED_TRACE(testing::Message() << d << " dimensions, mode " << static_cast<int>(mode));
      checked_tree({d, normal_cloud(1000, d, false, 1), {}, {.leaf_limit = 30, .mode = mode}});
      checked_tree({d, normal_cloud(400, d, true, 2), normal_cloud(600, d, true, 3), {.leaf_limit = 10, .mode = mode}});
    }
  }
}

TEST(Tree, LevelRestrictionRipplesThroughEmptyCells) {
  for (const int d : tested_dimensions()) {
    Scene scene{d, normal_cloud(1000, d, false, 4), {}, {.leaf_limit = 100}};
    add_cluster(scene.sources, d, 400, 1e-3);
    const int64_t adaptive_boxes = scene.build().box_count();
    scene.options.mode = tree::Mode::level_restricted;
    EXPECT_GT(checked_tree(scene).box_count(), adaptive_boxes);
  }
}

TEST(Tree, FollowsBothStickOutRules) {
  for (const int d : tested_dimensions()) {
    for (const auto& [rule, factor] : {std::pair{tree::StickOut::ball, 0.25}, {tree::StickOut::cube, 0}}) {
      const tree::Options options = {.leaf_limit = 10, .stick_out_factor = factor, .stick_out = rule};
      checked_tree({d, normal_cloud(1000, d, true, 5), {}, options});
      checked_tree({d, normal_cloud(400, d, false, 6), normal_cloud(600, d, true, 7), options});
    }
  }
}

TEST(Tree, SumsWeights) {
  Scene scene{3, normal_cloud(400, 3, false, 8), normal_cloud(600, 3, false, 9)};
  scene.sources.weights = random_numbers<int64_t>(400, 0, 12);
  scene.sources.weights[7] = scene.sources.weights[8] = int64_t{1} << 61;
  checked_tree(scene);
}

TEST(Tree, SplitsOnlyPastTheLimit) {
  EXPECT_EQ(checked_tree({3, normal_cloud(1000, 3, false, 1), {}, {.leaf_limit = 1000}}).box_count(), 1);
  EXPECT_EQ(checked_tree({3, normal_cloud(1000, 3, false, 1), {}, {.leaf_limit = 999}}).level_count(), 2);
}

TEST(Tree, KeepsToItsLimitsOnSize) {
  const Cloud cloud = normal_cloud(1000, 3, false, 1);
  EXPECT_EQ(checked_tree({3, cloud, {}, {.leaf_limit = 1, .max_level = 0}}).box_count(), 1);
  EXPECT_EQ(checked_tree({3, cloud, {}, {.leaf_limit = 1, .max_level = 2}}).level_count(), 3);
  const tree::Tree bounded =
      checked_tree({3, cloud, {}, {.leaf_limit = 1, .min_box_extent = 2, .min_root_extent = 16}});
  EXPECT_EQ(bounded.root_extent, 16);
  EXPECT_EQ(bounded.level_count(), 4);
}

TEST(Tree, ReachesClustersFarDeeperThanOneKey) {
  const bool is_double = widest_real() == float64;
  for (const int d : tested_dimensions()) {
    Scene scene{d, normal_cloud(400, d, false, 10), normal_cloud(600, d, true, 11), {.leaf_limit = 10}};
    add_cluster(scene.sources, d, 300, is_double ? 1e-14 : 2e-6);
    EXPECT_GT(checked_tree(scene).level_count(), is_double ? 48 : 21);

    // Points that crowd in on a corner without end stop at the last level.
    Cloud crowd{Reals(1000 * d)};
    for (int k = 0; k < 1000 * d; ++k) crowd.points[k] = std::exp2(-0.1 * k / d);
    EXPECT_EQ(checked_tree({d, crowd}).level_count(), is_double ? 53 : 24);
  }
}

TEST(Tree, EndsCoincidentPointsInOneLeaf) {
  const int copies = emulates_gpu() ? 999 : 100;
  Cloud cloud{Reals(3 * copies + 3, 1)};
  const tree::Tree single = checked_tree({3, cloud});
  EXPECT_EQ(single.box_count(), 1);
  EXPECT_EQ(single.root_extent, 1);
  std::fill_n(cloud.points.begin(), 3, 0);
  EXPECT_TRUE(holds<int>(checked_tree({3, cloud, {}, {.leaf_limit = 10}}).sources.own_counts, {0, 1, copies}));
}

TEST(Tree, TakesEmptySetsAndSinglePoints) {
  for (const Cloud& cloud : {Cloud{}, Cloud{{1, 2, 3}}}) EXPECT_EQ(checked_tree({3, cloud}).box_count(), 1);
  checked_tree({3, {}, Cloud{}});
  checked_tree({3, {}, normal_cloud(1000, 3, false, 1)});
  checked_tree({3, normal_cloud(1000, 3, false, 1), Cloud{}});
}

TEST(Tree, HoldsManyParticlesWithRadii) {
  const int count = emulates_gpu() || compiles_slowly() ? 333 : 100'000;
  for (const int d : tested_dimensions()) {
    const Scene scene{d, normal_cloud(count, d, true, 1), normal_cloud(2 * count, d, true, 2), {.leaf_limit = 10}};
    expect_particles_in_place(scene, scene.build());
  }
}

TEST(Tree, OrdersAlikeEachTimeAndCompilesNothingForOtherOptions) {
  const Scene scene{3, normal_cloud(1000, 3, false, 1)};
  const Numbers order = scene.build().sources.user_ids.to_vector<int>();
  EXPECT_TRUE(holds(scene.build().sources.user_ids, order));
  const Scene other{3, normal_cloud(1000, 3, true, 2), {}, {.mode = tree::Mode::uniform, .stick_out_factor = 0.5}};
  // A scan of more than one tile may have kernels of its own.
  tree::traverse(Scene{3, scene.sources, {}, {.leaf_limit = 1}}.build());
  tree::traverse(scene.build());
  EXPECT_EQ(new_kernels_of([&] { tree::traverse(other.build()); }), 0);
}

TEST(Tree, RefusesBadArguments) {
  const Array points = upload(Reals(12), widest_real(), {4, 3}), four = upload(Reals(4), widest_real(), 4);
  EXPECT_ERROR(ValueError, tree::build(four), "sources", "(4,)", "(n, 2) or (n, 3)");
  EXPECT_ERROR(TypeError, tree::build(empty({4, 3}, complex64)), "sources", "complex64");
  EXPECT_ERROR(ValueError, tree::build(points, {.targets = points.reshape({6, 2})}), "targets", "(6, 2)", "(n, 3)");
  EXPECT_ERROR(ValueError, tree::build(points, {.source_radii = points}), "source_radii", "(4, 3)", "(4,)");
  EXPECT_ERROR(ValueError, tree::build(points, {.target_radii = four}), "target_radii", "without targets");
  EXPECT_ERROR(TypeError, tree::build(points, {.source_weights = four}), "source_weights", "integers");
  EXPECT_ERROR(ValueError, tree::build(points, {.leaf_limit = 0}), "leaf_limit is 0");
  EXPECT_ERROR(ValueError, tree::build(points, {.stick_out_factor = -1}), "stick_out_factor is -1");
  EXPECT_ERROR(ValueError, tree::build(broadcast_to(points.select(0), {int64_t{1} << 31, 3})), "2147483648 rows");

  const Reals two = {0, 0, 0, 1, 1, 1};
  EXPECT_ERROR(ValueError, (Scene{3, {{0, 0, 0, 1, NAN, 1}}}.build()), "sources[1]", "nan");
  EXPECT_ERROR(ValueError, (Scene{3, {two}, Cloud{{0, 0, -INFINITY}}}.build()), "targets[0]", "-inf");
  EXPECT_ERROR(ValueError, (Scene{3, {two, {0, -0.5}}}.build()), "source_radii[1]", "-0.5");
  EXPECT_ERROR(ValueError, (Scene{3, {two, {}, {-3, 1}}}.build()), "source_weights[0]", "-3");
  const double huge = widest_real() == float64 ? 1e308 : 3e38;
  EXPECT_ERROR(ValueError, (Scene{3, {{-huge, 0, 0, huge, 0, 0}}}.build()), "too large");
}

}  // namespace
}  // namespace treadle::test
