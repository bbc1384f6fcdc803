// Turns a skeleton into the arrays of a Tree. Sources and targets get the two parts of each allocation.

#include "tree/skeleton.hpp"

namespace treadle::tree {
namespace {

/// The next box in depth-first order that is no descendant, or 0.
Value box_after_subtree(const BoxTable& boxes, const Value& box, const Value& box_count) {
  Var at = box;
  const auto is_last_child = [&] {
    return or_(at + 1 == box_count, [&] { return boxes.parent(at + 1) != boxes.parent(at); });
  };
  while_([&] { return and_(at != 0, is_last_child); }, [&] { at = boxes.parent(at); });
  return where(at == 0, 0, at + 1);
}

void describe_boxes(const Input& input, const Skeleton& skeleton, Tree& tree) {
  const int d = input.dimensions(), sets = tree.sources_are_targets ? 1 : 2;
  const int64_t count = tree.box_count();
  const Device device = input.device();
  tree.centers = empty({count, d}, input.dtype(), device);
  tree.cells = empty({count, d}, int64, device);
  tree.children = empty({count, 1 << d}, int32, device);
  tree.successors = empty({count, 2}, int32, device);
  for (Array* column : {&tree.levels, &tree.parents, &tree.flags}) *column = empty(count, int32, device);
  const Array all_ranges = empty(sets * 3 * count, int32, device);

  Step step("tree_boxes", count, d);
  const BoxTable boxes(step, skeleton.boxes, d);
  const Root root(step, input);
  const auto tallies = step.table(skeleton.tallies, "tallies"), ranges = step.table(all_ranges, "ranges");
  const auto centers = step.table(tree.centers, "centers"), cells = step.table(tree.cells, "cells");
  const auto children = step.table(tree.children, "children"), successors = step.table(tree.successors, "successors");
  const auto levels = step.table(tree.levels, "levels"), parents = step.table(tree.parents, "parents");
  const auto flags = step.table(tree.flags, "flags");
  const auto is_shared = step.integer(tree.sources_are_targets, int32);

  step.run([&](const Value& box) {
    const Value level = boxes.level(box), first_child = boxes.first_child(box), box_count = levels.size();
    levels[box] = level;
    parents[box] = boxes.parent(box);
    for (int axis = 0; axis < d; ++axis) {
      const Value cell = boxes.cell(box, axis);
      cells(box, axis) = cell;
      centers(box, axis) = root.center(axis, cast(2 * cell + 1, input.dtype()), root.half_width(level));
    }
    for (int child = 0; child < 1 << d; ++child) children(box, child) = boxes.child(box, child);
    const Value after = box_after_subtree(boxes, box, box_count);
    successors(box, 0) = where(first_child != 0, first_child, after);
    successors(box, 1) = after;

    // Where the range begins, where the own particles end and where the range ends: in all, and then in each set.
    const std::array<Value, 3> marks = {
        boxes.begin(box), where(first_child != 0, boxes.child_begin(box, 0), boxes.end(box)), boxes.end(box)};
    std::array<Value, 3> sources, targets;
    for (int k = 0; k < 3; ++k) {
      sources[k] = sources_in(tallies[marks[k]]);
      targets[k] = where(is_shared() != 0, sources[k], marks[k] - sources[k]);
    }
    const auto store_range = [&](int set, const std::array<Value, 3>& in_set) {
      for (int k = 0; k < 3; ++k) ranges[(3 * set + k) * box_count + box] = k == 0 ? in_set[0] : in_set[k] - in_set[0];
    };
    store_range(0, sources);
    if_(is_shared() == 0, [&] { store_range(1, targets); });
    flags[box] = where(sources[0] < sources[1], owns_sources, 0) | where(sources[1] < sources[2], sources_below, 0) |
                 where(targets[0] < targets[1], owns_targets, 0) | where(targets[1] < targets[2], targets_below, 0);
  });

  const auto give_ranges = [&](Particles& particles, int set) {
    const Array rows = all_ranges.reshape({sets, 3, count}).select(set);
    particles.box_starts = rows.select(0);
    particles.own_counts = rows.select(1);
    particles.cumulative_counts = rows.select(2);
  };
  give_ranges(tree.sources, 0);
  give_ranges(tree.targets, sets - 1);
}

void place_particles(const Input& input, const Skeleton& skeleton, Tree& tree) {
  const int d = input.dimensions();
  const Device device = input.device();
  const Array all_points = empty(d * input.size(), input.dtype(), device);
  const Array all_radii = empty(input.radii.size(), input.dtype(), device);
  const Array all_user_ids = empty(input.size(), int32, device), all_sorted_ids = empty(input.size(), int32, device);

  Step step("tree_particles", input.size(), d);
  const auto order = step.table(skeleton.order, "order"), tallies = step.table(skeleton.tallies, "tallies");
  const auto user_points = step.table(input.points, "user_points"), user_radii = step.table(input.radii, "user_radii");
  const auto points = step.table(all_points, "points"), radii = step.table(all_radii, "radii");
  const auto user_ids = step.table(all_user_ids, "user_ids"), sorted_ids = step.table(all_sorted_ids, "sorted_ids");
  const auto source_count = step.integer(input.source_count);

  step.run([&](const Value& i) {
    const Value particle = order[i], is_source = particle < source_count(), sources_before = sources_in(tallies[i]);
    const Value first = where(is_source, 0, source_count()),
                rank = where(is_source, sources_before, i - sources_before);
    const Value set_size = where(is_source, source_count(), order.size() - source_count());
    for (int axis = 0; axis < d; ++axis) points[d * first + axis * set_size + rank] = user_points(particle, axis);
    if_(radii.size() > 0, [&] { radii[first + rank] = user_radii[particle]; });
    user_ids[first + rank] = particle - first;
    sorted_ids[particle] = rank;
  });

  const auto give_part = [&](Particles& particles, int64_t first, int64_t last, bool has_radii) {
    particles.points = all_points.slice({d * first, d * last}).reshape({d, last - first}).transpose();
    if (has_radii) particles.radii = all_radii.slice({first, last});
    particles.user_ids = all_user_ids.slice({first, last});
    particles.sorted_ids = all_sorted_ids.slice({first, last});
  };
  give_part(tree.sources, 0, input.source_count, input.options.source_radii.has_value());
  if (tree.sources_are_targets) {
    tree.targets = tree.sources;
  } else {
    give_part(tree.targets, input.source_count, input.size(), input.options.target_radii.has_value());
  }
}

}  // namespace

Tree build(const Array& sources, const Options& options) {
  const Input input(sources, options);
  std::optional<Balance> balance;
  if (options.mode == Mode::level_restricted) balance.emplace(grow(input, nullptr), input.dimensions());
  const Skeleton skeleton = grow(input, balance ? &*balance : nullptr);

  Tree tree{.root_extent = input.root_extent,
            .bounding_box = {input.low},
            .stick_out_factor = options.stick_out_factor,
            .level_starts = skeleton.level_starts,
            .sources_are_targets = !options.targets};
  for (int axis = 0; axis < input.dimensions(); ++axis)
    tree.bounding_box.high[axis] = input.low[axis] + input.root_extent;
  describe_boxes(input, skeleton, tree);
  place_particles(input, skeleton, tree);
  return tree;
}

}  // namespace treadle::tree
