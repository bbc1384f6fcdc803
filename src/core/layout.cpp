#include "core/layout.hpp"

#include "core/fail.hpp"
#include "core/finer_errors.hpp"

namespace treadle::detail {

int checked_axis(int axis, const Shape& shape, std::string_view operation) {
  const auto rank = static_cast<int>(shape.size());
  if (axis < -rank || axis >= rank) fail<AxisError>("{}: there is no axis {} in the shape {}", operation, axis, shape);
  return axis < 0 ? axis + rank : axis;
}

AxisList checked_axes(const Axes& axes, const Shape& shape, std::string_view operation) {
  if (axes.is_all()) return all_axes_of(shape);
  AxisList checked;
  for (const int given : axes.list()) {
    const int axis = checked_axis(given, shape, operation);
    if (contains(checked, axis)) {
      fail<ValueError>("{}: the axes {} name axis {} of the shape {} twice; name each once", operation,
                       Shape(axes.list().begin(), axes.list().end()), axis, shape);
    }
    checked.push_back(axis);
  }
  return checked;
}

AxisList all_axes_of(const Shape& shape) {
  AxisList axes;
  for (int axis = 0; axis < shape.size(); ++axis) axes.push_back(axis);
  return axes;
}

Strides row_major_strides(const Shape& shape) {
  Strides strides = shape;
  int64_t step = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = step;
    step *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

bool is_row_major(const Shape& shape, const Strides& strides) {
  bool dense = true;
  int64_t step = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    dense &= shape[axis] == 1 || strides[axis] == step;
    step *= shape[axis];
  }
  return dense || step == 0;
}

std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast_shapes(b, a);
  Shape result = a;
  for (size_t axis = 0; axis < b.size(); ++axis) {
    int64_t& extent = result[a.size() - b.size() + axis];
    if (extent == 1) extent = b[axis];
    if (b[axis] != 1 && b[axis] != extent) return std::nullopt;
  }
  return result;
}

Strides broadcast_strides(const Shape& shape, const Strides& strides, const Shape& target) {
  Strides result;
  result.resize(target.size() - shape.size(), 0);
  for (size_t axis = 0; axis < shape.size(); ++axis) result.push_back(shape[axis] == 1 ? 0 : strides[axis]);
  return result;
}

Reach reach_of(const Shape& shape, const Strides& strides) {
  Reach reach;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? reach.lowest : reach.highest) += (shape[axis] - 1) * strides[axis];
  }
  return reach;
}

void merge_axes(Shape& shape, std::span<Strides> arrays) {
  size_t kept = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t extent = shape[axis];
    if (extent == 1) continue;
    const auto continues = [&](const Strides& strides) { return strides[kept - 1] == strides[axis] * extent; };
    if (kept > 0 && std::all_of(arrays.begin(), arrays.end(), continues)) {
      shape[kept - 1] *= extent;
    } else {
      shape[kept++] = extent;
    }
    for (Strides& strides : arrays) strides[kept - 1] = strides[axis];
  }
  const auto trim = [&](Shape& list) {
    list.resize(kept);
    if (kept == 0) list.push_back(1);
  };
  trim(shape);
  for (Strides& strides : arrays) trim(strides);
}

}  // namespace treadle::detail
