#pragma once

#include <algorithm>
#include <span>

#include "treadle/core/axes.hpp"
#include "treadle/core/shape.hpp"

namespace treadle::detail {

constexpr int64_t divide_up(int64_t count, int64_t by) { return count / by + (count % by != 0); }
constexpr int64_t round_up(int64_t count, int64_t multiple) { return divide_up(count, multiple) * multiple; }

/// An axis of `shape`, counted from the back if negative. Throws IndexError, naming the operation, if there is none.
int checked_axis(int axis, const Shape& shape, std::string_view operation);
/// The same for several, in the order given. Throws ValueError if one is named twice.
AxisList checked_axes(const treadle::Axes& axes, const Shape& shape, std::string_view operation);
AxisList all_axes_of(const Shape& shape);

inline bool contains(const AxisList& axes, int axis) { return std::find(axes.begin(), axes.end(), axis) != axes.end(); }

/// The strides of a dense array whose last axis is fastest.
Strides row_major_strides(const Shape& shape);

bool is_row_major(const Shape& shape, const Strides& strides);

/// The shape to which NumPy broadcasts both, if there is one.
std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b);

/// The strides that show an array as one of shape `target`, to which `shape` must broadcast.
Strides broadcast_strides(const Shape& shape, const Strides& strides, const Shape& target);

/// The lowest and highest offsets, in elements, that a non-empty array reaches from its first element.
struct Reach {
  int64_t lowest = 0, highest = 0;
};
Reach reach_of(const Shape& shape, const Strides& strides);

/// Drops axes of extent 1 and merges neighbours that all the arrays step through evenly. Row-major order is kept,
/// and so is at least one axis.
void merge_axes(Shape& shape, std::span<Strides> arrays);

}  // namespace treadle::detail
