// Level restriction. Leaves that touch differ by at most one level if, for each split cell, the cells one level up that
// touch it are split too, empty or not. That ripple never gets further than the colleagues of the cell's ancestors, so
// one mask for each box of the adaptive tree holds it.

#include "tree/skeleton.hpp"

namespace treadle::tree {
namespace {

/// The mask of the slots whose offsets all pass `test(axis, offset)`.
template <class Test>
int slots_where(int d, const Test& test) {
  int mask = 0;
  for (int slot = 0; slot < slot_count(d); ++slot) {
    bool passes = true;
    for (int axis = 0; axis < d; ++axis) passes &= test(axis, offset_of(slot, axis, d));
    mask |= static_cast<int>(passes) << slot;
  }
  return mask;
}

/// The slots around a box that touch the given slots around one of its children. Each of those lies towards one corner
/// of the box, and touches the cells that share that corner.
Value ripple_up(const Value& child_slots, int child, int d) {
  Value slots = cast(0, int32);
  for (int corner = 0; corner < 1 << d; ++corner) {
    const int towards = slots_where(d, [&](int axis, int offset) {
      return (bit_of(child, axis, d) + offset > 0) == (bit_of(corner, axis, d) == 1);
    });
    const int sharing =
        slots_where(d, [&](int axis, int offset) { return offset == 0 || offset == 2 * bit_of(corner, axis, d) - 1; });
    slots = slots | where((child_slots & towards) != 0, sharing, 0);
  }
  return slots;
}

}  // namespace

Balance::Balance(const Skeleton& adaptive, int dimensions)
    : boxes_(adaptive.boxes),
      demands_(empty(adaptive.level_starts.back(), int32, boxes_.device())),
      dimensions_(dimensions) {
  const int d = dimensions;
  for (int level = adaptive.last_level(); level >= 0; --level) {
    Step step("tree_demands", adaptive.level_starts[level + 1] - adaptive.level_starts[level], d);
    const BoxTable boxes(step, boxes_, d);
    const auto demands = step.table(demands_, "demands");
    const auto first_box = step.integer(adaptive.level_starts[level]);
    step.run([&](const Value& k) {
      const Value box = first_box() + k;
      Var slots = cast(boxes.first_child(box) != 0, int32) << slot_count(d) / 2;
      for (int number = 0; number < 1 << d; ++number) {
        const Value child = boxes.child(box, number);
        if_(child != 0, [&] { slots |= ripple_up(demands[child], number, d); });
      }
      demands[box] = slots;
    });
  }
}

Array Balance::forced_splits(const Skeleton& growing) const {
  const int d = dimensions_, slots = slot_count(d);
  Array result = empty(growing.level_size(), int32, boxes_.device());
  memory_of(result).zero();
  Step step("tree_forced_splits", result.size() * slots, d);
  const BoxTable boxes(step, growing.boxes, d), adaptive(step, boxes_, d);
  const auto demands = step.table(demands_, "demands"), forced = step.table(result, "forced");
  const auto first_box = step.integer(growing.level_begin()), level = step.integer(growing.last_level());

  step.run([&](const Value& i) {
    const Value k = i / slots, slot = i % slots;
    const Neighbor neighbor(boxes.cell(first_box() + k), level(), slot);
    Var box(int64), height = level(), exists = neighbor.is_inside;
    while_([&] { return exists & (height > 0); },
           [&] {
             height -= 1;
             box = adaptive.child(box, child_number(neighbor.cell, height));
             exists = box != 0;
           });
    // Seen from there, this box lies in the opposite slot.
    if_(and_(exists, [&] { return (demands[box] >> (slots - 1 - slot) & 1) != 0; }), [&] { atomic_or(forced[k], 1); });
  });
  return result;
}

}  // namespace treadle::tree
