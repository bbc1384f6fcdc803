#pragma once

#include "treadle/lang.hpp"

// Where boxes lie, for traced code.
namespace treadle::tree {

/// The most particles or boxes that int32 numbers, and a count of them, can tell.
inline constexpr int64_t most_items = std::numeric_limits<int32_t>::max() - 1;

/// The deepest level at which `2 * cell + 1` is exact in a real type.
inline int deepest_level(DType real) { return real == float32 ? 23 : 52; }

/// `root_extent / 2^(level + 1)`, exactly, which a division is not on every device.
inline Value half_width_at(const Value& root_extent, const Value& level) {
  const DType real = root_extent.dtype();
  const Value exponent = real == float32 ? 126 - cast(level, int32) : 1022 - cast(level, int64);
  return root_extent * bit_cast(exponent << deepest_level(real), real);
}

/// A child's bit along an axis.
template <class Integer>
auto bit_of(const Integer& child, int axis, int dimensions) {
  return (child >> (dimensions - 1 - axis)) & 1;
}

/// A box and the cells around it take this many slots, with the box in the middle.
inline int slot_count(int dimensions) { return dimensions == 2 ? 9 : 27; }

/// The offset of a slot along an axis: -1, 0 or 1.
template <class Integer>
auto offset_of(const Integer& slot, int axis, int dimensions) {
  constexpr std::array<int, 3> strides = {1, 3, 9};
  return slot / int{strides[dimensions - 1 - axis]} % 3 - 1;
}

/// A box's position in the grid of its level, as int64.
using Cell = std::vector<Value>;

/// The cell in a slot around another, and whether it lies within the root.
struct Neighbor {
  Neighbor(const Cell& middle, const Value& level, const Value& slot) : is_inside(true) {
    const int dimensions = static_cast<int>(middle.size());
    for (int axis = 0; axis < dimensions; ++axis) {
      cell.push_back(middle[axis] + offset_of(slot, axis, dimensions));
      is_inside = is_inside & (cell.back() >> level == 0);
    }
  }

  Cell cell;
  Value is_inside;
};

/// The child number of the ancestor that lies `height` levels above a cell.
inline Value child_number(const Cell& cell, const Value& height) {
  Value number = cast(0, int32);
  for (const Value& position : cell) number = 2 * number + (cast(position >> height, int32) & 1);
  return number;
}

}  // namespace treadle::tree
