#pragma once

#include "tree/geometry.hpp"
#include "tree/input.hpp"
#include "tree/step.hpp"

// A tree while it is being built. The particles of both sets lie in one order, in which each box has one range.
namespace treadle::tree {

/// The rows of Skeleton::boxes, for traced code.
class BoxTable {
 public:
  static constexpr int width = 17, end_column = 1;

  BoxTable(Step& step, const Array& boxes, int dimensions) : rows_(step.table(boxes, "boxes")), axes_(dimensions) {}

  Ref begin(const Operand& box) const { return rows_(box, 0); }
  Ref end(const Operand& box) const { return rows_(box, end_column); }
  Ref parent(const Operand& box) const { return rows_(box, 2); }
  Ref level(const Operand& box) const { return rows_(box, 3); }
  /// One bit for each child, and the number of the first. Both are 0 for a leaf.
  Ref child_mask(const Operand& box) const { return rows_(box, 4); }
  Ref first_child(const Operand& box) const { return rows_(box, 5); }
  Ref cell(const Operand& box, int axis) const { return rows_(box, 6 + axis); }
  /// Where a child's range starts, or would if the box were split.
  Ref child_begin(const Operand& box, int child) const { return rows_(box, 9 + child); }

  Value child_end(const Operand& box, int child) const {
    return child + 1 < 1 << axes_ ? child_begin(box, child + 1) : end(box);
  }
  /// 0 for none.
  Value child(const Operand& box, const Operand& number) const {
    const Value mask = child_mask(box), bit = cast(1, int64) << number;
    return where((mask & bit) != 0, first_child(box) + popcount(mask & (bit - 1)), 0);
  }
  Cell cell(const Operand& box) const {
    Cell positions;
    for (int axis = 0; axis < axes_; ++axis) positions.push_back(cell(box, axis));
    return positions;
  }

 private:
  Step::Table rows_;
  int axes_;
};

/// The root's corner and side as arguments.
class Root {
 public:
  Root(Step& step, const Input& input) : extent_(step.real(input.root_extent, input.dtype())) {
    for (int axis = 0; axis < input.dimensions(); ++axis) low_.push_back(step.real(input.low[axis], input.dtype()));
  }

  Value half_width(const Value& level) const { return half_width_at(extent_(), level); }
  /// `odd` is `2 * cell + 1`, as a real. Particles are placed by these very numbers.
  Value center(int axis, const Value& odd, const Value& half_width) const { return fma(odd, half_width, low_[axis]()); }

 private:
  Step::Number extent_;
  std::vector<Step::Number> low_;
};

/// A sort key has, from the top: where the particle's box at level `first` starts; a child number for each of `depth`
/// levels below that, or 0 once it has stopped; and how many of these it descends. So own particles come first.
struct KeyLayout {
  static constexpr int stop_bits = 5;

  int first = 0, depth = 0;
};

struct Skeleton {
  int64_t level_begin() const { return level_starts[level_starts.size() - 2]; }
  /// The number of boxes in the last level.
  int64_t level_size() const { return level_starts.back() - level_begin(); }
  int last_level() const { return static_cast<int>(level_starts.size()) - 2; }

  /// int64 rows, with room to grow.
  Array boxes;
  std::vector<int64_t> level_starts;

  /// For each position: the number of its particle in the Input, and its key.
  Array order, keys;
  KeyLayout layout;
  /// For each position and the end, int64 sums over those before it. The low half of a tally counts sources, and the
  /// high half particles that differ from their predecessors. Weights are summed only if there are any.
  Array tallies, weight_sums;
};

inline Value sources_in(const Value& tally) { return tally & 0x7fffffff; }
inline Value changes_in(const Value& tally) { return tally >> 32; }

/// Orders the particles within each box of the last level, for as many further levels as a key can hold.
void sort_particles(const Input& input, Skeleton& skeleton);

/// The boxes that a level-restricted tree must split, given the adaptive tree.
class Balance {
 public:
  Balance(const Skeleton& adaptive, int dimensions);

  /// For each box of the last level of another tree over the same root, an int32 that says whether it must be split.
  Array forced_splits(const Skeleton& growing) const;

 private:
  Array boxes_;
  /// For each adaptive box, a bit for each slot around it whose cell must be split because of its subtree.
  Array demands_;
  int dimensions_;
};

/// Splits boxes level by level. `balance` may be null.
Skeleton grow(const Input& input, const Balance* balance);

}  // namespace treadle::tree
