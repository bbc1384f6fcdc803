// Views and copies that rearrange axes.

#include "treadle/array/manipulation.hpp"

#include "array/views.hpp"
#include "core/fail.hpp"
#include "core/finer_errors.hpp"
#include "core/layout.hpp"

namespace treadle {

using detail::AxisError;
using detail::AxisList;
using detail::checked_axes;
using detail::checked_axis;
using detail::contains;
using detail::fail;
using detail::Window;

Array broadcast_to(const Array& array, const Shape& shape) {
  element_count(shape);
  if (detail::broadcast_shapes(array.shape(), shape) != shape) {
    fail<ValueError>("broadcast_to: the shape {} does not broadcast to {}", array.shape(), shape);
  }
  Window window(array);
  window.strides = detail::broadcast_strides(window.shape, window.strides, shape);
  window.shape = shape, window.is_writeable = false;
  return window.array();
}

Array squeeze(const Array& array, const Axes& axes) {
  const AxisList named = checked_axes(axes, array.shape(), "squeeze");
  Window window(array);
  for (int axis = array.ndim(); axis-- > 0;) {
    if (axes.is_all() ? array.shape(axis) != 1 : !contains(named, axis)) continue;
    if (array.shape(axis) != 1) fail<ValueError>("squeeze: axis {} of the shape {} is not 1 long", axis, array.shape());
    window.remove_axis(axis);
  }
  return window.array();
}

Array expand_dims(const Array& array, const Axes& axes) {
  const int rank = array.ndim() + static_cast<int>(axes.list().size());
  std::vector<Subscript> subscripts(rank, Slice{});
  for (const int axis : axes.list()) {
    if (axis < -rank || axis >= rank) fail<AxisError>("expand_dims: there is no axis {} among {}", axis, rank);
    Subscript& subscript = subscripts[(axis + rank) % rank];
    if (std::holds_alternative<NewAxis>(subscript.value)) fail<ValueError>("expand_dims: axis {} is named twice", axis);
    subscript = newaxis;
  }
  return array.at(subscripts);
}

Array swapaxes(const Array& array, int first, int second) {
  first = checked_axis(first, array.shape(), "swapaxes"), second = checked_axis(second, array.shape(), "swapaxes");
  Window window(array);
  std::swap(window.shape[first], window.shape[second]);
  std::swap(window.strides[first], window.strides[second]);
  return window.array();
}

Array moveaxis(const Array& array, const Axes& from, const Axes& to) {
  const AxisList moved = checked_axes(from, array.shape(), "moveaxis");
  const AxisList places = checked_axes(to, array.shape(), "moveaxis");
  if (moved.size() != places.size()) {
    fail<ValueError>("moveaxis: {} axes cannot move to {} places", moved.size(), places.size());
  }
  std::vector<int> order(array.ndim());
  for (size_t k = 0; k < moved.size(); ++k) order[places[k]] = moved[k];
  for (int axis = 0, place = 0; axis < array.ndim(); ++axis) {
    if (contains(moved, axis)) continue;
    while (contains(places, place)) ++place;
    order[place++] = axis;
  }
  return array.transpose(order);
}

Array flip(const Array& array, const Axes& axes) {
  std::vector<Subscript> subscripts(array.ndim(), Slice{});
  for (const int axis : checked_axes(axes, array.shape(), "flip")) subscripts[axis] = Slice{.step = -1};
  return array.at(subscripts);
}

Array diagonal(const Array& array, int64_t offset, int row_axis, int column_axis) {
  const AxisList axes = checked_axes({row_axis, column_axis}, array.shape(), "diagonal");
  offset = std::clamp(offset, -array.shape(axes[0]), array.shape(axes[1]));
  Window window(offset < 0 ? array.slice({-offset}, axes[0]) : array.slice({offset}, axes[1]));
  window.insert_axis(array.ndim(), std::min(window.shape[axes[0]], window.shape[axes[1]]),
                     window.strides[axes[0]] + window.strides[axes[1]]);
  window.remove_axis(std::max(axes[0], axes[1]));
  window.remove_axis(std::min(axes[0], axes[1]));
  return window.array();
}

Array ascontiguousarray(const Array& array) { return array.is_contiguous() ? array : array.copy(); }

Array asfortranarray(const Array& array) { return ascontiguousarray(array.transpose()).transpose(); }

Array ravel(const Array& array, Layout order) {
  return ascontiguousarray(order == Layout::c ? array : array.transpose()).reshape(array.size());
}

Array reverse(const Array& array) { return flip(array).copy(); }

}  // namespace treadle
