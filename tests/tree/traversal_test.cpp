#include "reference.hpp"

namespace treadle::test {
namespace {

/// The lists as they are defined, by looking at every box. The stick-out factor is `twentieths / 20`, so that
/// distances compare exactly.
class DefinedLists {
 public:
  struct Lists {
    Numbers list1, list2, list3, list4, list3_close, list4_close;
  };

  DefinedLists(const tree::Tree& tree, const HostTree& host) : host_(host), deepest_(tree.level_count() - 1) {
    const int twentieths = static_cast<int>(std::lround(20 * tree.stick_out_factor));
    source_reach_ = 20 + (tree.sources.radii ? twentieths : 0);
    target_reach_ = 20 + (tree.targets.radii ? twentieths : 0);
    colleagues_.resize(host.size());
    for (int a = 0; a < host.size(); ++a) {
      const int level = host.places[a].level;
      for (int b = tree.level_starts[level]; b < tree.level_starts[level + 1]; ++b) {
        if (a != b && touch(a, b)) colleagues_[a].push_back(b);
      }
    }
  }

  Lists of(int t) const {
    Lists lists;
    for (int s = 0; s < host_.size(); ++s) {
      if (owns_sources(s) && touch(t, s)) lists.list1.push_back(s);
    }
    for (const int s : children_of(colleagues_[host_.parents[t]])) {
      if (!touch(t, s)) lists.list2.push_back(s);
    }
    walk(t, children_of(colleagues_[t]), lists);
    for (int ancestor = host_.parents[t]; ancestor != 0; ancestor = host_.parents[ancestor]) {
      for (const int s : colleagues_[ancestor]) {
        if (!owns_sources(s) || touch(t, s)) continue;
        if (!is_far(t, s)) lists.list4_close.push_back(s);
        if (is_far(t, s) && !is_far(host_.parents[t], s)) lists.list4.push_back(s);
      }
    }
    for (Numbers* list : {&lists.list2, &lists.list3, &lists.list4, &lists.list3_close, &lists.list4_close})
      std::ranges::sort(*list);
    return lists;
  }

 private:
  bool touch(int a, int b) const { return host_.places[a].touches(host_.places[b]); }
  bool owns_sources(int box) const { return host_.sources.own_counts[box] > 0; }
  int64_t half_width(int box) const { return int64_t{1} << (deepest_ - host_.places[box].level); }
  int64_t distance(int a, int b) const {
    int64_t greatest = 0;
    for (int axis = 0; axis < host_.d; ++axis) {
      const auto center = [&](int box) { return (2 * host_.places[box].cell[axis] + 1) * half_width(box); };
      greatest = std::max(greatest, std::abs(center(a) - center(b)));
    }
    return 20 * greatest;
  }
  bool is_far(int t, int s) const {
    return !touch(t, s) && distance(t, s) >= 3 * target_reach_ * half_width(t) + source_reach_ * half_width(s);
  }

  Numbers children_of(const Numbers& boxes) const {
    Numbers children;
    for (const int box : boxes) {
      const int* row = &host_.children[box << host_.d];
      std::copy_if(row, row + (1 << host_.d), std::back_inserter(children), [](int child) { return child != 0; });
    }
    return children;
  }

  void walk(int t, const Numbers& boxes, Lists& lists) const {
    for (const int s : boxes) {
      if (host_.sources.cumulative_counts[s] == 0) continue;
      if (!touch(t, s) && distance(t, s) >= 3 * source_reach_ * half_width(s) + target_reach_ * half_width(t)) {
        lists.list3.push_back(s);
        continue;
      }
      if (!touch(t, s) && owns_sources(s)) lists.list3_close.push_back(s);
      walk(t, children_of({s}), lists);
    }
  }

  const HostTree& host_;
  int deepest_, source_reach_, target_reach_;
  std::vector<Numbers> colleagues_;
};

/// A copy of a traversal, with an entry for every box.
struct HostLists {
  HostLists(const tree::Traversal& traversal, int boxes) : lists(boxes) {
    using Lists = DefinedLists::Lists;
    const auto spread = [&](const tree::BoxSet& set, const tree::Rows& rows, Numbers Lists::*list) {
      const Numbers receivers = set.boxes.to_vector<int>();
      const std::vector<Numbers> members = rows_of(rows);
      EXPECT_EQ(members.size(), receivers.size());
      for (size_t row = 0; row < members.size(); ++row) lists[receivers.at(row)].*list = members[row];
    };
    spread(traversal.target_boxes, traversal.list1, &Lists::list1);
    spread(traversal.targets_and_ancestors, traversal.list2, &Lists::list2);
    spread(traversal.target_boxes, traversal.list3, &Lists::list3);
    spread(traversal.targets_and_ancestors, traversal.list4, &Lists::list4);
    spread(traversal.target_boxes, traversal.list3_close, &Lists::list3_close);
    spread(traversal.target_boxes, traversal.list4_close, &Lists::list4_close);
  }

  std::vector<DefinedLists::Lists> lists;
};

void expect_box_set(const tree::Tree& tree, const tree::BoxSet& set, const std::function<bool(int)>& is_member) {
  Numbers members;
  std::vector<int64_t> level_starts = {0};
  for (int level = 0; level < tree.level_count(); ++level) {
    for (int box = tree.level_starts[level]; box < tree.level_starts[level + 1]; ++box) {
      if (is_member(box)) members.push_back(box);
    }
    level_starts.push_back(std::ssize(members));
  }
  EXPECT_TRUE(holds(set.boxes, members));
  EXPECT_EQ(set.level_starts, level_starts);
}

/// Each source must reach each target box along exactly one route.
void expect_each_pair_once(const HostTree& host, const HostLists& found) {
  const HostTree::Set& sources = host.sources;
  for (int t = 0; t < host.size(); ++t) {
    if (host.targets.own_counts[t] == 0) continue;
    std::vector<std::pair<int, int>> ranges;
    const auto cover = [&](const Numbers& boxes, const Numbers& counts) {
      for (const int s : boxes) {
        if (counts[s] > 0) ranges.emplace_back(sources.starts[s], counts[s]);
      }
    };
    const DefinedLists::Lists& own = found.lists[t];
    for (const Numbers* direct : {&own.list1, &own.list3_close, &own.list4_close}) cover(*direct, sources.own_counts);
    cover(own.list3, sources.cumulative_counts);
    for (int box = t; box != 0; box = host.parents[box]) {
      cover(found.lists[box].list2, sources.cumulative_counts);
      cover(found.lists[box].list4, sources.own_counts);
    }
    std::ranges::sort(ranges);
    int covered = 0;
    for (const auto& [start, count] : ranges) covered = start == covered ? start + count : -1;
    ASSERT_EQ(covered, sources.user_ids.size()) << "box " << t;
  }
}

/// Returns the number of members of the close lists.
int64_t check_traversal(const Scene& scene, bool merges = false) {
  const tree::Tree tree = scene.build();
  const tree::Traversal traversal = tree::traverse(tree, {.merge_close_lists = merges});
  const HostTree host(tree);
  const HostTree::Set &sources = host.sources, &targets = host.targets;
  expect_box_set(tree, traversal.source_boxes, [&](int box) { return sources.own_counts[box] > 0; });
  expect_box_set(tree, traversal.target_boxes, [&](int box) { return targets.own_counts[box] > 0; });
  expect_box_set(tree, traversal.source_ancestors,
                 [&](int box) { return sources.cumulative_counts[box] > sources.own_counts[box]; });
  expect_box_set(tree, traversal.targets_and_ancestors, [&](int box) { return targets.cumulative_counts[box] > 0; });

  const DefinedLists defined(tree, host);
  const HostLists found(traversal, host.size());
  for (int t = 0; t < host.size() && !testing::Test::HasFailure(); ++t) {
    if (targets.cumulative_counts[t] == 0) continue;
    DefinedLists::Lists wanted = defined.of(t);
    if (targets.own_counts[t] == 0) wanted = {.list2 = wanted.list2, .list4 = wanted.list4};
    if (merges) {
      for (Numbers* close : {&wanted.list3_close, &wanted.list4_close})
        std::ranges::copy(std::exchange(*close, {}), std::back_inserter(wanted.list1));
      std::ranges::sort(wanted.list1);
    }
    const DefinedLists::Lists& got = found.lists[t];
    EXPECT_EQ(got.list1, wanted.list1) << "box " << t;
    EXPECT_EQ(got.list2, wanted.list2) << "box " << t;
    EXPECT_EQ(got.list3, wanted.list3) << "box " << t;
    EXPECT_EQ(got.list4, wanted.list4) << "box " << t;
    EXPECT_EQ(got.list3_close, wanted.list3_close) << "box " << t;
    EXPECT_EQ(got.list4_close, wanted.list4_close) << "box " << t;
  }
  expect_each_pair_once(host, found);
  return traversal.list3_close.lists.size() + traversal.list4_close.lists.size();
}

TEST(Traversal, FollowsItsDefinitionWithRadiiOnEitherSet) {
  for (const int d : tested_dimensions()) {
    for (int radii = 0; radii < 4; ++radii) {
      SCOPED_TRACE(testing::Message() << d << " dimensions, radii " << radii);
      const Scene scene{
          d, normal_cloud(400, d, radii % 2 == 1, 1), normal_cloud(600, d, radii >= 2, 2), {.leaf_limit = 15}};
      EXPECT_EQ(check_traversal(scene) > 0, radii > 0);
    }
  }
}

TEST(Traversal, MergesCloseLists) {
  for (const int d : tested_dimensions()) EXPECT_EQ(check_traversal({d, normal_cloud(1000, d, true, 3)}, true), 0);
}

TEST(Traversal, LetsEqualityPassDespiteRounding) {
  // With radii on both sets, 0.4 (3 + 2) and 0.8 (3 + 2) are whole gaps.
  for (const double factor : {0.4, 0.8})
    check_traversal({3, normal_cloud(1000, 3, true, 4), {}, {.leaf_limit = 15, .stick_out_factor = factor}});
}

TEST(Traversal, CoversDeepTreesAndDistantSets) {
  for (const int d : tested_dimensions()) {
    Cloud crowd = normal_cloud(1000, d, false, 5);
    for (int k = 0; k < 1000 * d; ++k) crowd.points[k] *= std::exp2(-0.05 * k / d);
    check_traversal({d, crowd, {}, {.leaf_limit = 60}});
    Cloud shifted = normal_cloud(600, d, false, 6);
    for (int k = 0; k < 600; ++k) shifted.points[k * d] += 5;
    check_traversal({d, normal_cloud(400, d, false, 7), shifted});
  }
}

TEST(Traversal, TakesEmptySetsAndOneBox) {
  check_traversal({3, {}});
  check_traversal({3, {{1, 2, 3}}});
  check_traversal({3, {}, normal_cloud(1000, 3, false, 1)});
  check_traversal({3, normal_cloud(1000, 3, false, 1), Cloud{}});
}

TEST(Traversal, HasEachNeighborInItsSlot) {
  const tree::Tree tree = Scene{3, normal_cloud(1000, 3, false, 1)}.build();
  const HostTree host(tree);
  Numbers neighbors;
  for (const Place& place : host.places) {
    for (int slot = 0; slot < 27; ++slot) {
      const auto& [x, y, z] = place.cell;
      const Place beside{place.level, {x + slot / 9 - 1, y + slot / 3 % 3 - 1, z + slot % 3 - 1}};
      const auto found = std::ranges::find(host.places, beside);
      neighbors.push_back(found == host.places.end() ? -1 : static_cast<int>(found - host.places.begin()));
    }
  }
  EXPECT_TRUE(holds(tree::traverse(tree).neighbors, neighbors));
}

}  // namespace
}  // namespace treadle::test
