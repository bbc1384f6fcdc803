#include "fmm/levels.hpp"

#include "core/layout.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail::multipole {
namespace {

/// The nodes of all levels, one after the other, of shape (d, nodes).
Array nodes_by_axis(const Problem& problem, const std::vector<Level>& levels, bool is_outer) {
  Dense all(0, problem.dimensions);
  for (const Level& level : levels) {
    const Surface surface = surface_for(problem, level.operators->order);
    const Dense nodes = is_outer ? surface.outer(1) : surface.inner(1);
    all.elements.insert(all.elements.end(), nodes.elements.begin(), nodes.elements.end());
    all.rows += nodes.rows;
  }
  return to_device(problem, transposed(all));
}

void describe_boxes(const Problem& problem, const tree::Tree& tree, Levels& made) {
  enum { first_box, first_node, node_count, first_value, columns };
  std::vector<int64_t> numbers(first_far_level * columns);
  Dense lengths(1, problem.dimensions);
  std::copy_n(tree.bounding_box.low.begin(), problem.dimensions, lengths[0]);
  for (int level = 0; level < tree.level_count(); ++level, ++lengths.columns)
    lengths.elements.push_back(tree.half_width(level));
  int64_t nodes = 0, most_nodes = 0;
  const int parts = problem.kernel.state().parts(), axes = problem.dimensions;
  for (const Level& level : made.levels) {
    const int64_t count = level.operators->width / parts;
    numbers.insert(numbers.end(), {level.first_box, nodes, count, level.offset});
    nodes += count, most_nodes = std::max(most_nodes, count);
  }
  // `geometry` holds the root's corner, and then the half-widths.
  const Array table = asarray(numbers, problem.device), geometry = to_device(problem, lengths);

  const int64_t boxes = tree.box_count();
  const Array frames = empty({boxes, 3, axes}, problem.real, problem.device),
              offsets = empty(boxes, int64, problem.device);
  Array starts, counts;
  for (Array* array : {&starts, &counts, &made.child_numbers, &made.list3_nodes, &made.list3_sources, &made.list4_nodes,
                       &made.list4_targets})
    *array = empty(boxes, int32, problem.device);
  treadle::for_each(boxes, [&](Value box) {
    const Value level = tree.levels[box], half_width = geometry[level + axes];
    const auto of_level = [&](int column) { return Value(table[level * int{columns} + column]); };
    const Value count = cast(of_level(node_count), int32);
    starts[box] = cast(of_level(first_node), int32);
    counts[box] = count;
    offsets[box] = of_level(first_value) + (box - of_level(first_box)) * count * parts;

    Value number = cast(0, int32);
    for (int axis = 0; axis < axes; ++axis) {
      const Value cell = tree.cells(box, axis), centre = tree.centers(box, axis), low = geometry[axis];
      // Knuth's sum of two numbers, with its rounding error.
      const Value gap = low - centre, kept = gap - low, lost = (low - (gap - kept)) - (centre + kept);
      frames(box, 0, axis) = centre;
      frames(box, 1, axis) = fma(cast(2 * cell + 1, problem.real), half_width, gap) + lost;
      frames(box, 2, axis) = where(cell & 1, -half_width, half_width);
      number = 2 * number + cast(cell & 1, int32);
    }
    made.child_numbers[box] = number;

    const Value sources = tree.sources.cumulative_counts[box], targets = tree.targets.own_counts[box];
    const Value has_few_targets = (targets > 0) & (targets <= count);
    made.list3_nodes[box] = where(sources <= count, 0, count);
    made.list3_sources[box] = where(sources <= count, sources, 0);
    made.list4_nodes[box] = where(has_few_targets, 0, count);
    made.list4_targets[box] = where(has_few_targets, targets, 0);
  });
  made.inner = {nodes_by_axis(problem, made.levels, false), starts, counts, most_nodes, {{frames, offsets, false}}};
  made.outer = {nodes_by_axis(problem, made.levels, true), starts, counts, most_nodes, {{frames, offsets, true}}};
}

Array find_partners(const tree::Tree& tree, const tree::Traversal& traversal) {
  const int axes = tree.ndim();
  Array partners = full({tree.box_count(), Offsets(axes).slot_count}, -1, int32, tree.device());
  treadle::for_each(traversal.targets_and_ancestors.size(), [&](Value row) {
    const Value box = traversal.targets_and_ancestors.boxes[row];
    for_(traversal.list2.starts[row], traversal.list2.starts[row + 1], [&](Value k) {
      const Value other = traversal.list2.lists[k];
      Value slot = cast(0, int64);
      for (int axis = 0; axis < axes; ++axis) {
        const Value cell = tree.cells(box, axis), step = tree.cells(other, axis) - cell;
        slot = slot * Offsets::span + where(cell & 1, -step, step) - Offsets::least;
      }
      partners(box, slot) = other;
    });
  });
  return partners;
}

}  // namespace

Levels::Levels(const Problem& problem, const Accuracy& accuracy, const tree::Tree& tree,
               const tree::Traversal& traversal) {
  constexpr int64_t least_rows = 24, row_multiple = 12;
  const bool is_homogeneous = problem.kernel.state().is_homogeneous(problem.dimensions);
  const auto size_at = [&](int level) { return is_homogeneous ? 1 : tree.half_width(level); };
  for (int number = first_far_level; number < tree.level_count(); ++number) {
    const int64_t first = tree.level_starts[number], count = tree.level_starts[number + 1] - first;
    Level level{first,
                count,
                round_up(std::max(count, least_rows), row_multiple),
                size,
                tree.half_width(number),
                operators_for(problem, accuracy, size_at(number), number)};
    if (!levels.empty())
      level.transfer = transfer_for(problem, *levels.back().operators, size_at(number - 1), level.operators->order);
    size += level.padded_count * level.operators->width;
    levels.push_back(level);
  }
  if (levels.empty()) return;
  describe_boxes(problem, tree, *this);
  partners = find_partners(tree, traversal);
  counting = arange(tree.box_count() + 1, int64, problem.device).evaluate();
}

}  // namespace treadle::detail::multipole
