#include "tree/walk.hpp"

#include <cmath>

#include "tree/geometry.hpp"
#include "tree/step.hpp"

namespace treadle::tree {
namespace {

/// The flags of which a box needs one, to be in each of the box sets.
constexpr std::array<int, Part::first_list> set_flags = {owns_sources, owns_targets, sources_below,
                                                         owns_targets | targets_below};

/// Two boxes that do not touch are far if the gap between them is at least three times the stick-out of the smaller,
/// plus that of the larger, plus the smaller's side. This has the least such gap, in half-widths of the smaller box,
/// for each difference of levels: first where that is the source box, and then where it is the target box.
Array least_far_gaps(const Tree& tree) {
  const double sources = tree.sources.radii ? tree.stick_out_factor : 0;
  const double targets = tree.targets.radii ? tree.stick_out_factor : 0;
  std::vector<int64_t> gaps;
  for (int levels = 0; levels < tree.level_count(); ++levels) {
    for (const auto& [smaller, larger] : {std::pair{sources, targets}, {targets, sources}}) {
      // A factor such as 0.2 is rounded, and equality must still pass.
      const double stick_out = (3 * smaller + std::ldexp(larger, levels)) * (1 - 0x1p-50);
      gaps.push_back(2 + static_cast<int64_t>(std::ceil(std::min(stick_out, 0x1p60))));
    }
  }
  return asarray(gaps, tree.device()).reshape({tree.level_count(), 2});
}

/// A tree's boxes as arguments.
struct Boxes {
  Boxes(Step& step, const Tree& tree)
      : d(tree.ndim()),
        cells(step.table(tree.cells, "cells")),
        levels(step.table(tree.levels, "levels")),
        parents(step.table(tree.parents, "parents")),
        flags(step.table(tree.flags, "flags")),
        children(step.table(tree.children, "children")),
        successors(step.table(tree.successors, "successors")) {}

  Cell cell(const Value& box) const {
    Cell positions;
    for (int axis = 0; axis < d; ++axis) positions.push_back(cells(box, axis));
    return positions;
  }
  Value has(const Value& box, int any_of) const { return (flags[box] & any_of) != 0; }

  int d;
  Step::Table cells, levels, parents, flags, children, successors;
};

/// The gap between a cell and one that is `levels` higher, in half-widths of the first. They touch if it is 0 or less.
Value gap_between(const Cell& small, const Cell& large, const Value& levels) {
  Value distance = cast(0, int64);
  for (size_t axis = 0; axis < small.size(); ++axis)
    distance = maximum(distance, abs(2 * small[axis] + 1 - ((2 * large[axis] + 1) << levels)));
  return distance - 1 - (cast(1, int64) << levels);
}

/// Finds what one slot around a box, and the same slot around each of its ancestors, adds to its lists.
struct SlotWalk {
  /// List 2, from the children of the parent's colleague.
  void visit_cousins() const {
    const Value parent = boxes.parents[target], colleague = neighbors(parent, slot);
    if_((target != 0) & (colleague >= 0), [&] {
      for_(Loop::unrolled, 1 << boxes.d, [&](const Value& number) {
        const Value cousin = boxes.children(colleague, number);
        Value is_apart = false;
        for (int axis = 0; axis < boxes.d; ++axis) {
          const Value offset = 2 * offset_of(slot, axis, boxes.d) + bit_of(number, axis, boxes.d);
          is_apart = is_apart | (abs(offset - (cast(cell[axis], int32) & 1)) > 1);
        }
        if_((cousin != 0) & is_apart, [&] { append(Part::list2, cousin); });
      });
    });
  }

  /// The larger boxes of list 1, and lists 4 and 4-close.
  void visit_larger() const {
    Cell parent_cell;
    for (const Value& position : cell) parent_cell.push_back(position >> 1);
    Var ancestor = target;
    for_(Loop::rolled, 1, level + 1, [&](const Value& levels) {
      ancestor = boxes.parents[ancestor];
      const Value source = neighbors(ancestor, slot);
      if_(or_(source < 0, [&] { return !boxes.has(source, owns_sources); }), [] { continue_(); });
      const Cell large = boxes.cell(source);
      const Value gap = gap_between(cell, large, levels);
      if_(gap >= far_gaps(levels, 1), [&] {
        if_(gap_between(parent_cell, large, levels - 1) < far_gaps(levels - 1, 1),
            [&] { append(Part::list4, source); });
      }).elif_([&] { return is_target_box; }, [&] { append_direct(gap, Part::list4_close, source); });
    });
  }

  /// The rest of list 1, and lists 3 and 3-close.
  void visit_subtree() const {
    Var source = neighbors(target, slot);
    if_(is_target_box & (source >= 0), [&] {
      const Value stop = boxes.successors(source, 1);
      while_([] { return Value(true); },
             [&] {
               const Value flags = boxes.flags[source], levels = boxes.levels[source] - level;
               const Value next = boxes.successors(source, 0), after = boxes.successors(source, 1);
               const Value gap = gap_between(boxes.cell(source), cell, levels), is_far = gap >= far_gaps(levels, 0);
               if_(is_far & ((flags & (owns_sources | sources_below)) != 0), [&] { append(Part::list3, source); });
               if_((!is_far) & ((flags & owns_sources) != 0), [&] { append_direct(gap, Part::list3_close, source); });
               source = where((!is_far) & ((flags & sources_below) != 0), next, after);
               if_(source == stop, [] { break_(); });
             });
    });
  }

  void append_direct(const Value& gap, int close_list, const Value& source) const {
    if_((gap > 0) & has_close_lists, [&] { append(close_list, source); }).else_([&] { append(Part::list1, source); });
  }

  const Boxes& boxes;
  const Step::Table &neighbors, &far_gaps;
  Value has_close_lists, target, slot;
  std::function<void(int list, const Value& source)> append;
  Cell cell = boxes.cell(target);
  Value level = boxes.levels[target], is_target_box = boxes.has(target, owns_targets);
};

}  // namespace

Array find_neighbors(const Tree& tree) {
  const int slots = slot_count(tree.ndim());
  Array result = empty({tree.box_count(), slots}, int32, tree.device());
  Step step("tree_neighbors", result.size(), tree.ndim());
  const Boxes boxes(step, tree);
  const auto neighbors = step.table(result, "neighbors");

  // Each climbs to the common ancestor, which is on average two levels up, and descends from there.
  step.run([&](const Value& i) {
    Var box = cast(i / slots, int32);
    const Cell cell = boxes.cell(box);
    const Neighbor neighbor(cell, boxes.levels[box], cast(i % slots, int32));
    Value changed_bits = cast(0, int64);
    for (size_t axis = 0; axis < cell.size(); ++axis) changed_bits = changed_bits | (cell[axis] ^ neighbor.cell[axis]);
    Var height = where(neighbor.is_inside, 64 - cast(clz(changed_bits), int32), 0), exists = neighbor.is_inside;
    for_(Loop::rolled, height, [&](const Value& /*level*/) { box = boxes.parents[box]; });
    while_([&] { return exists & (height > 0); },
           [&] {
             height -= 1;
             box = boxes.children(box, child_number(neighbor.cell, height));
             exists = box != 0;
           });
    neighbors[i] = where(exists, box, -1);
  });
  return result;
}

ListWalk::ListWalk(const Tree& tree, const Array& neighbors, bool has_close_lists)
    : tree_(tree),
      neighbors_(neighbors),
      parts_(has_close_lists ? Part::count : Part::list3_close),
      far_gaps_(least_far_gaps(tree)),
      shares_(empty((parts_ - Part::first_list) * neighbors.size(), int32, tree.device())) {}

Array ListWalk::count() const {
  walk(empty(0, int64, tree_.device()), empty(0, int32, tree_.device()));

  const int slots = slot_count(tree_.ndim());
  Array result = empty(Part::count * tree_.box_count() + 1, int64, tree_.device());
  Step step("tree_count_items", result.size(), tree_.ndim());
  const auto flags = step.table(tree_.flags, "flags"), shares = step.table(shares_, "shares");
  const auto counts = step.table(result, "counts");
  step.run([&](const Value& i) {
    const Value box_count = flags.size(), first_share = (i - Part::first_list * box_count) * slots;
    Var count(int32);
    for (int set = 0; set < Part::first_list; ++set) {
      const Value box = i - set * box_count;
      if_((box >= 0) & (box < box_count), [&] { count = cast((flags[box] & set_flags[set]) != 0, int32); });
    }
    if_((first_share >= 0) & (first_share < shares.size()), [&] {
      std::vector<Value> own;
      for (int slot = 0; slot < slots; ++slot) own.push_back(shares[first_share + slot]);
      for (int slot = 0; slot < slots; ++slot) {
        shares[first_share + slot] = count;
        count += own[slot];
      }
    });
    counts[i] = count;
  });
  return result;
}

void ListWalk::walk(const Array& all_offsets, const Array& all_items) const {
  const int slots = slot_count(tree_.ndim());
  Step step("tree_walk", neighbors_.size(), tree_.ndim());
  const Boxes boxes(step, tree_);
  const auto neighbors = step.table(neighbors_, "neighbors"), far_gaps = step.table(far_gaps_, "far_gaps");
  const auto shares = step.table(shares_, "shares"), offsets = step.table(all_offsets, "offsets");
  const auto items = step.table(all_items, "items");
  const auto parts = step.integer(parts_, int32);

  step.run([&](const Value& i) {
    const Value target = cast(i / slots, int32), is_filling = offsets.size() > 0;
    const auto share = [&](int list) { return shares[(list - Part::first_list) * neighbors.size() + i]; };
    std::vector<Var> cursors;
    for (int list = Part::first_list; list < Part::count; ++list) {
      Var& cursor = cursors.emplace_back(int64);
      if_(is_filling & (list < parts()), [&] { cursor = offsets[list * boxes.flags.size() + target] + share(list); });
    }
    const auto append = [&](int list, const Value& source) {
      Var& cursor = cursors[list - Part::first_list];
      if_(is_filling, [&] { items[cursor] = source; });
      cursor += 1;
    };
    if_(boxes.has(target, owns_targets | targets_below), [&] {
      const SlotWalk walk{boxes, neighbors, far_gaps, parts() == Part::count, target, cast(i % slots, int32), append};
      walk.visit_cousins();
      walk.visit_larger();
      walk.visit_subtree();
    });
    for (int list = Part::first_list; list < Part::count; ++list)
      if_((!is_filling) & (list < parts()), [&] { share(list) = cursors[list - Part::first_list]; });
  });
}

}  // namespace treadle::tree
