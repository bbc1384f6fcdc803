#pragma once

#include "array/stored.hpp"
#include "core/layout.hpp"

namespace treadle::detail {

/// Where an array's elements are, in a form that can be edited to make a view.
struct Window {
  /// Computes the array if it is lazy.
  explicit Window(const Array& array);

  void move_along(int axis, int64_t steps) { offset += steps * strides[axis] * dtype.size(); }
  void insert_axis(int axis, int64_t extent, int64_t stride);
  void remove_axis(int axis);
  Array array() const;

  std::shared_ptr<Storage> storage;
  /// In bytes.
  int64_t offset;
  DType dtype;
  Shape shape;
  Strides strides;
  bool is_writeable;
};

/// The axes of a transpose, counted from the front. None mean all, reversed.
AxisList checked_permutation(const std::vector<int>& axes, const Shape& shape);

}  // namespace treadle::detail
