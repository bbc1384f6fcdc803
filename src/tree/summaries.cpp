// What is found from a tree on demand.

#include "treadle/algorithms/lists.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/tree/queries.hpp"
#include "tree/step.hpp"

namespace treadle::tree {

Array owning_boxes(const Particles& particles) {
  Array owners = empty(particles.size(), int32, particles.user_ids.device());
  for_each(particles.box_starts.size(), [&](Value box) {
    const Value first = particles.box_starts[box];
    for_(first, first + particles.own_counts[box], [&](const Value& i) { owners[i] = box; });
  });
  return owners;
}

Bounds tight_bounds(const Tree& tree, const Particles& particles) {
  const int d = tree.ndim();
  if (particles.box_starts.size() != tree.box_count() || particles.points.shape(1) != d ||
      particles.points.dtype() != tree.dtype()) {
    fail<ValueError>("tree.tight_bounds: the particles are those of another tree; pass the tree that they came from");
  }
  Bounds bounds{empty({tree.box_count(), d}, tree.dtype(), tree.device()),
                empty({tree.box_count(), d}, tree.dtype(), tree.device())};
  const Array all_radii = particles.radii.value_or(empty(0, tree.dtype(), tree.device()));

  for (int level = tree.level_count() - 1; level >= 0; --level) {
    Step step("tree_bounds", d * (tree.level_starts[level + 1] - tree.level_starts[level]), d);
    const auto points = step.table(particles.points.transpose().reshape(-1), "points");
    const auto radii = step.table(all_radii, "radii"), children = step.table(tree.children, "children");
    const auto starts = step.table(particles.box_starts, "starts"), counts = step.table(particles.own_counts, "counts");
    const auto lows = step.table(bounds.low, "lows"), highs = step.table(bounds.high, "highs");
    const auto first_box = step.integer(tree.level_starts[level]), size = step.integer(particles.size());
    step.run([&](const Value& k) {
      const Value box = first_box() + k / d, axis = k % d;
      Var low = cast(INFINITY, tree.dtype()), high = -low;
      const auto include = [&](const Value& least, const Value& greatest) {
        low = fmin(low, least);
        high = fmax(high, greatest);
      };
      for_(starts[box], starts[box] + counts[box], [&](const Value& i) {
        const Value x = points[axis * size() + i], r = element_or(radii.argument(), i, 0);
        include(x - r, x + r);
      });
      for_(1 << d, [&](const Value& number) {
        const Value child = children(box, number);
        if_(child != 0, [&] { include(lows(child, axis), highs(child, axis)); });
      });
      lows(box, axis) = low;
      highs(box, axis) = high;
    });
  }
  return bounds;
}

std::vector<Rows> list3_by_level(const Tree& tree, const Traversal& traversal) {
  if (traversal.neighbors.shape(0) != tree.box_count())
    fail<ValueError>("tree.list3_by_level: the traversal is that of another tree; pass the tree that it came from");
  const Rows& all = traversal.list3;
  const int64_t rows = traversal.target_boxes.size();
  const auto pick = [&](const Value& i, Appender append) {
    const Value row = i % rows;
    for_(all.starts[row], all.starts[row + 1], [&](const Value& k) {
      const Value source = all.lists[k];
      if_(tree.levels[source] == i / rows, [&] { append("boxes", source); });
    });
  };
  const List picked = build_lists(tree.level_count() * rows, {{"boxes", int32}}, pick)["boxes"];
  std::vector<Rows> levels;
  for (int64_t level = 0; level < tree.level_count(); ++level)
    levels.push_back({picked.starts.slice({level * rows, (level + 1) * rows + 1}), picked.lists});
  return levels;
}

}  // namespace treadle::tree
