#include "reference.hpp"

namespace treadle::test {
namespace {

Scene query_scene(int d) {
  return {d, normal_cloud(400, d, true, 1), normal_cloud(600, d, true, 2), {.leaf_limit = 10}};
}

/// Checks a derived set's ranges, given the user's numbers that each of the old particles turns into.
void expect_runs(const HostTree& host, const HostTree::Set& old, const tree::Particles& particles,
                 const Reals& user_points, const std::function<void(int, Numbers&)>& add_run) {
  Numbers ids, before = {0};
  for (const int id : old.user_ids) {
    add_run(id, ids);
    before.push_back(static_cast<int>(ids.size()));
  }
  const HostTree::Set set(particles);
  ASSERT_TRUE(set.user_ids == ids);
  const int d = host.d, count = static_cast<int>(ids.size());
  const int *id = ids.data(), *sorted = set.sorted_ids.data();
  const double *got = set.points.data(), *wanted = user_points.data();
  int wrong = 0;
  for (int i = 0; i < count; ++i) {
    wrong += sorted[id[i]] != i;
    for (int axis = 0; axis < d; ++axis) wrong += got[axis * count + i] != wanted[id[i] * d + axis];
  }
  for (int box = 0; box < host.size(); ++box) {
    const int first = old.starts[box];
    wrong += set.starts[box] != before[first];
    wrong += set.own_counts[box] != before[first + old.own_counts[box]] - before[first];
    wrong += set.cumulative_counts[box] != before[first + old.cumulative_counts[box]] - before[first];
  }
  EXPECT_EQ(wrong, 0);
}

void check_links(const Scene& scene, const std::function<int(int)>& run_length) {
  const tree::Tree tree = scene.build();
  const int d = scene.d, sources = static_cast<int>(tree.sources.size());
  std::vector<int64_t> starts = {0};
  for (int j = 0; j < sources; ++j) starts.push_back(starts.back() + run_length(j));
  const Reals offsets = random_numbers<double>(1009, -1, 1);
  Reals points(starts.back() * d);
  for (int j = 0; j < sources; ++j) {
    const double *center = &scene.sources.points[j * d], radius = scene.sources.radii[j];
    for (int64_t k = starts[j] * d, end = starts[j + 1] * d; k < end; ++k)
      points[k] = scene.rounded(center[k % d] + radius * offsets[k % 1009]);
  }

  const auto linked = tree::link_points(tree, asarray(starts), upload(points, scene.dtype, {starts.back(), d}));
  const HostTree host(tree);
  Numbers source_starts, source_counts;
  expect_runs(host, host.sources, linked, points, [&](int j, Numbers& ids) {
    source_starts.push_back(static_cast<int>(ids.size()));
    source_counts.push_back(run_length(j));
    for (int k = starts[j]; k < starts[j + 1]; ++k) ids.push_back(k);
  });
  EXPECT_TRUE(holds(linked.source_starts, source_starts));
  EXPECT_TRUE(holds(linked.source_counts, source_counts));
}

TEST(LinkedPoints, FollowTheirSources) {
  check_links(query_scene(tested_dimensions()[0]), [](int j) { return j % 5; });
  const int count = emulates_gpu() || compiles_slowly() ? 333 : 100'000;
  check_links({3, normal_cloud(count, 3, true, 1), normal_cloud(2 * count, 3, true, 2), {.leaf_limit = 10}},
              [](int /*source*/) { return 16; });
}

TEST(LinkedPoints, NeedRadiiAndRisingStarts) {
  const Reals two = {0, 0, 0, 1, 1, 1};
  const auto link = [](const Cloud& sources, const std::vector<int64_t>& starts) {
    tree::link_points(Scene{3, sources}.build(), asarray(starts), upload(Reals(12), widest_real(), {4, 3}));
  };
  EXPECT_ERROR(ValueError, link({two}, {0, 2, 4}), "source_radii");
  EXPECT_ERROR(ValueError, link({two, {1, 1}}, {0, 4}), "starts", "(2,)", "(3,)");
  EXPECT_ERROR(ValueError, link({two, {1, 1}}, {1, 2, 4}), "starts[0] is 1");
  EXPECT_ERROR(ValueError, link({two, {1, 1}}, {0, -1, 4}), "starts[1] is -1");
  EXPECT_ERROR(ValueError, link({two, {1, 1}}, {0, 5, 4}), "starts[1] is 5");
  EXPECT_ERROR(ValueError, link({two, {1, 1}}, {0, 2, 3}), "starts[2] is 3", "4");
}

TEST(FilteredTargets, ComeInBothForms) {
  for (const int d : tested_dimensions()) {
    const Scene scene = query_scene(d);
    const tree::Tree tree = scene.build();
    const HostTree host(tree);
    const Numbers flags = random_numbers<int>(600, -1, 1);
    const tree::FilteredTargets kept = tree::filter_targets(tree, asarray(flags));

    Numbers unfiltered_ids;
    Reals radii, points = scene.targets.value_or(Cloud()).points;
    for (double& x : points) x = scene.rounded(x);
    expect_runs(host, host.targets, kept, points, [&](int j, Numbers& ids) {
      if (flags[j] == 0) return;
      ids.push_back(j);
      unfiltered_ids.push_back(host.targets.sorted_ids[j]);
      radii.push_back(host.targets.radii[unfiltered_ids.back()]);
    });
    EXPECT_TRUE(holds(kept.unfiltered_ids, unfiltered_ids));
    EXPECT_EQ(HostTree::Set(kept).radii, radii);
    EXPECT_EQ(std::ranges::count(kept.sorted_ids.to_vector<int>(), -1), std::ranges::count(flags, 0));

    std::vector<Numbers> by_box;
    for (int box = 0; box < host.size(); ++box) {
      Numbers& own = by_box.emplace_back(host.targets.own(box));
      std::erase_if(own, [&](int j) { return flags[j] == 0; });
      std::ranges::sort(own);
    }
    EXPECT_EQ(rows_of(kept.user_ids_by_box), by_box);
    EXPECT_ERROR(ValueError, tree::filter_targets(tree, tree.levels), "flags", "(600,)");
  }
}

TEST(TreeQueries, FindOwnersAndTightBounds) {
  const tree::Tree tree = query_scene(3).build();
  const HostTree host(tree);
  const HostTree::Set& set = host.sources;
  Numbers owners(400);
  Reals low(3 * host.size(), INFINITY), high(3 * host.size(), -INFINITY);
  for (int box = 0; box < host.size(); ++box) {
    std::fill_n(owners.begin() + set.starts[box], set.own_counts[box], box);
    for (int k = 0; k < 3 * set.cumulative_counts[box]; ++k) {
      const int i = set.starts[box] + k / 3, at = 3 * box + k % 3;
      low[at] = std::min(low[at], Scene().rounded(set.points[k % 3 * 400 + i] - set.radii[i]));
      high[at] = std::max(high[at], Scene().rounded(set.points[k % 3 * 400 + i] + set.radii[i]));
    }
  }
  EXPECT_TRUE(holds(tree::owning_boxes(tree.sources), owners));
  const tree::Bounds bounds = tree::tight_bounds(tree, tree.sources);
  EXPECT_EQ(download(bounds.low), low);
  EXPECT_EQ(download(bounds.high), high);
  EXPECT_ERROR(ValueError, tree::tight_bounds(Scene{3}.build(), tree.sources), "another tree");
}

TEST(TreeQueries, GroupList3ByLevel) {
  const tree::Tree tree = query_scene(tested_dimensions()[0]).build();
  const tree::Traversal traversal = tree::traverse(tree);
  ASSERT_GT(traversal.list3.lists.size(), 0);
  const std::vector<tree::Rows> levels = tree::list3_by_level(tree, traversal);
  ASSERT_EQ(levels.size(), tree.level_count());
  for (int level = 0; level < tree.level_count(); ++level) {
    std::vector<Numbers> wanted = rows_of(traversal.list3);
    for (Numbers& row : wanted)
      std::erase_if(row,
                    [&](int box) { return box < tree.level_starts[level] || box >= tree.level_starts[level + 1]; });
    EXPECT_EQ(rows_of(levels[level]), wanted);
  }
}

TEST(TreeQueries, FindTheLeavesThatBallsMeet) {
  const Scene scene = query_scene(3);
  const tree::Tree tree = scene.build();
  const HostTree host(tree);
  Cloud balls = normal_cloud(300, 3, true, 3);
  for (double& x : balls.points) x = scene.rounded(2 * x);
  for (double& radius : balls.radii) radius = scene.rounded(2 * radius);
  balls.radii[0] = INFINITY;
  // These have no size, and lie on the centres of boxes, which are the corners of their children.
  for (int ball = 1; ball < 100; ++ball) {
    std::copy_n(&host.centers[3 * ball], 3, &balls.points[3 * ball]);
    balls.radii[ball] = 0;
  }

  std::vector<Numbers> by_ball(300), by_leaf(host.size());
  Reals greatest(host.size());
  for (int box = 0; box < host.size(); ++box) {
    if (!host.is_leaf(box)) continue;
    for (int ball = 0; ball < 300; ++ball) {
      double distance = 0;
      for (int axis = 0; axis < 3; ++axis)
        distance =
            std::max(distance, scene.rounded(std::abs(balls.points[3 * ball + axis] - host.centers[3 * box + axis])));
      if (distance > scene.rounded(balls.radii[ball] + tree.half_width(host.places[box].level))) continue;
      by_ball[ball].push_back(box);
      by_leaf[box].push_back(ball);
      greatest[box] = std::max(greatest[box], distance);
    }
  }
  const Array centers = upload(balls.points, scene.dtype, {300, 3}), radii = upload(balls.radii, scene.dtype, 300);
  EXPECT_EQ(rows_of(tree::leaves_by_ball(tree, centers, radii)), by_ball);
  EXPECT_EQ(rows_of(tree::balls_by_leaf(tree, centers, radii)), by_leaf);
  EXPECT_EQ(download(tree::greatest_ball_distances(tree, centers, radii)), greatest);

  balls.radii[7] = -1;
  EXPECT_ERROR(ValueError, tree::leaves_by_ball(tree, centers, upload(balls.radii, scene.dtype, 300)), "ball 7", "-1");
  EXPECT_ERROR(ValueError, tree::leaves_by_ball(tree, radii, radii), "centers", "(n, 3)");
}

}  // namespace
}  // namespace treadle::test
