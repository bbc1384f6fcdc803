// The views of an Array: other shapes, strides and offsets over the same storage.

#include <numeric>

#include "array/stored.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"

namespace treadle {

using detail::fail;
using detail::Stored;

namespace {

/// `shift` counts elements of `base`.
Array view_of(const Stored& base, int64_t shift, const Shape& shape, Strides strides) {
  return Array(std::make_shared<const Stored>(base.storage, base.offset + shift * base.dtype.size(), base.dtype, shape,
                                              std::move(strides)));
}

Shape without(const Shape& list, int axis) {
  Shape rest(list.begin(), list.begin() + axis);
  rest.append(list.begin() + axis + 1, list.end());
  return rest;
}

/// Fills in an extent of -1, and checks the size.
Shape resolve_shape(Shape shape, const Array& array) {
  const Shape asked = shape;
  int64_t* open = std::find(shape.begin(), shape.end(), -1);
  if (open != shape.end()) {
    *open = 1;
    const int64_t others = element_count(shape);
    *open = others == 0 ? -1 : array.size() / others;
  }
  if ((open != shape.end() && *open < 0) || element_count(shape) != array.size()) {
    fail<ValueError>("reshape: an array of shape {} cannot take the shape {}", array.shape(), asked);
  }
  return shape;
}

/// The strides that show an array in another shape, if each new axis lies within one run of evenly spaced elements.
std::optional<Strides> reshaped_strides(const Stored& array, const Shape& shape) {
  if (array.is_contiguous) return detail::row_major_strides(shape);
  Shape runs = array.shape;
  Strides steps = array.strides;
  detail::merge_axes(runs, std::span(&steps, 1));
  Strides strides = shape;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (runs.back() == 1 && runs.size() > 1) runs.pop_back(), steps.pop_back();
    if (runs.back() % shape[axis] != 0) return std::nullopt;
    strides[axis] = steps.back();
    steps.back() *= shape[axis];
    runs.back() /= shape[axis];
  }
  return strides;
}

}  // namespace

Array Array::slice(const Slice& slice, int axis) const {
  axis = detail::checked_axis(axis, shape(), "slice");
  const Range range = slice.resolve(shape()[axis]);
  const detail::StoredPointer base = detail::stored(code());
  Shape extents = base->shape;
  Strides strides = base->strides;
  extents[axis] = range.size();
  if (extents[axis] > 1) strides[axis] *= range.step;
  return view_of(*base, range.start * base->strides[axis], extents, std::move(strides));
}

Array Array::select(int64_t position, int axis) const {
  axis = detail::checked_axis(axis, shape(), "select");
  const int64_t extent = shape()[axis];
  if (position < -extent || position >= extent) {
    fail<IndexError>("select: there is no position {} along axis {} of the shape {}", position, axis, shape());
  }
  const detail::StoredPointer base = detail::stored(code());
  return view_of(*base, (position < 0 ? position + extent : position) * base->strides[axis], without(base->shape, axis),
                 without(base->strides, axis));
}

Array Array::transpose(const std::vector<int>& axes) const {
  std::vector<int> reversed(ndim()), order;
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  for (const int axis : axes.empty() ? reversed : axes)
    order.push_back(detail::checked_axis(axis, shape(), "transpose"));
  if (!std::is_permutation(order.begin(), order.end(), reversed.begin(), reversed.end())) {
    fail<ValueError>("transpose: {} does not name each axis of the shape {} once", Shape(axes.begin(), axes.end()),
                     shape());
  }
  const detail::StoredPointer base = detail::stored(code());
  Shape extents;
  Strides strides;
  for (const int axis : order) {
    extents.push_back(base->shape[axis]);
    strides.push_back(base->strides[axis]);
  }
  return view_of(*base, 0, extents, std::move(strides));
}

Array Array::reshape(Shape shape) const {
  shape = resolve_shape(std::move(shape), *this);
  const detail::StoredPointer base = detail::stored(code());
  const std::optional<Strides> strides = reshaped_strides(*base, shape);
  return strides ? view_of(*base, 0, shape, *strides) : copy().reshape(std::move(shape));
}

Array Array::field(std::string_view name) const {
  const Field& field = dtype().field(name);
  // A fixed array becomes trailing axes.
  Shape inner;
  DType element = field.dtype;
  for (; element.kind() == Kind::array; element = element.element()) inner.push_back(element.count());
  if (dtype().size() % element.size() != 0) {
    fail<TypeError>("field: {} takes {} bytes, which is no multiple of the {} of '{}'; pad it", dtype(), dtype().size(),
                    element.size(), name);
  }
  const detail::StoredPointer base = detail::stored(code());
  Shape extents = base->shape;
  Strides strides = base->strides;
  for (int64_t& stride : strides) stride *= dtype().size() / element.size();
  extents.append(inner.begin(), inner.end());
  for (const int64_t stride : detail::row_major_strides(inner)) strides.push_back(stride);
  return Array(
      std::make_shared<const Stored>(base->storage, base->offset + field.offset, element, extents, std::move(strides)));
}

}  // namespace treadle
