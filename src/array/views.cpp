// The views of an Array: other shapes, strides and offsets over the same storage.

#include "array/views.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "core/layout.hpp"

namespace treadle {

using detail::fail;
using detail::Stored;
using detail::Window;

namespace {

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

/// Keeps the positions of a slice along an axis.
void narrow(Window& window, const Slice& slice, int axis) {
  const Range range = slice.resolve(window.shape[axis]);
  window.shape[axis] = range.size();
  window.move_along(axis, range.start);
  if (window.shape[axis] > 1) window.strides[axis] *= range.step;
}

int64_t checked_position(int64_t position, int axis, const Shape& shape, std::string_view operation) {
  if (position < -shape[axis] || position >= shape[axis]) {
    fail<IndexError>("{}: there is no position {} along axis {} of the shape {}", operation, position, axis, shape);
  }
  return position < 0 ? position + shape[axis] : position;
}

template <class Kind>
int count_of(const std::vector<Subscript>& subscripts) {
  return std::count_if(subscripts.begin(), subscripts.end(),
                       [](const Subscript& subscript) { return std::holds_alternative<Kind>(subscript.value); });
}

/// Counts the strides in elements of another type. False if one of them is no whole number of those.
bool retype(Window& window, DType dtype) {
  for (size_t axis = 0; axis < window.shape.size(); ++axis) {
    const int64_t bytes = window.strides[axis] * window.dtype.size();
    if (window.shape[axis] > 1 && bytes % dtype.size() != 0) return false;
    window.strides[axis] = bytes / dtype.size();
  }
  window.dtype = dtype;
  return true;
}

Array complex_part(const Array& array, int position) {
  Window window(array);
  retype(window, array.dtype().element());
  window.offset += position * window.dtype.size();
  return window.array();
}

}  // namespace

Window::Window(const Array& array) {
  const StoredPointer base = stored(array.code());
  storage = base->storage, offset = base->offset, dtype = base->dtype;
  shape = base->shape, strides = base->strides, is_writeable = base->is_writeable;
}

void Window::insert_axis(int axis, int64_t extent, int64_t stride) {
  for (auto [list, value] : {std::pair(&shape, extent), std::pair(&strides, stride)}) {
    list->push_back(value);
    std::rotate(list->begin() + axis, list->end() - 1, list->end());
  }
}

void Window::remove_axis(int axis) {
  for (Shape* list : {&shape, &strides}) {
    std::rotate(list->begin() + axis, list->begin() + axis + 1, list->end());
    list->pop_back();
  }
}

Array Window::array() const {
  return Array(std::make_shared<const Stored>(storage, offset, dtype, shape, strides, is_writeable));
}

Array Array::at(const std::vector<Subscript>& subscripts) const {
  const int named = count_of<int64_t>(subscripts) + count_of<Slice>(subscripts);
  if (named > ndim()) fail<IndexError>("at: {} subscripts are too many for the shape {}", named, shape());
  if (count_of<Ellipsis>(subscripts) > 1) fail<IndexError>("at: there may be only one ellipsis");

  Window window(*this);
  // The next axis of this array, and where it now is in the window.
  int axis = 0, place = 0;
  for (const Subscript& subscript : subscripts) {
    if (const auto* position = std::get_if<int64_t>(&subscript.value)) {
      window.move_along(place, checked_position(*position, axis++, shape(), "at"));
      window.remove_axis(place);
    } else if (const auto* slice = std::get_if<Slice>(&subscript.value)) {
      narrow(window, *slice, place++);
      ++axis;
    } else if (std::holds_alternative<NewAxis>(subscript.value)) {
      window.insert_axis(place++, 1, 0);
    } else {
      axis += ndim() - named, place += ndim() - named;
    }
  }
  return window.array();
}

Array Array::slice(const Slice& slice, int axis) const {
  axis = detail::checked_axis(axis, shape(), "slice");
  Window window(*this);
  narrow(window, slice, axis);
  return window.array();
}

Array Array::select(int64_t position, int axis) const {
  axis = detail::checked_axis(axis, shape(), "select");
  position = checked_position(position, axis, shape(), "select");
  Window window(*this);
  window.move_along(axis, position);
  window.remove_axis(axis);
  return window.array();
}

detail::AxisList detail::checked_permutation(const std::vector<int>& axes, const Shape& shape) {
  std::vector<int> reversed(shape.size());
  AxisList order;
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  for (const int axis : axes.empty() ? reversed : axes) order.push_back(checked_axis(axis, shape, "transpose"));
  if (!std::is_permutation(order.begin(), order.end(), reversed.begin(), reversed.end())) {
    fail<ValueError>("transpose: {} does not name each axis of the shape {} once", Shape(axes.begin(), axes.end()),
                     shape);
  }
  return order;
}

Array Array::transpose(const std::vector<int>& axes) const {
  const detail::AxisList order = detail::checked_permutation(axes, shape());
  Window window(*this);
  const Strides steps = window.strides;
  for (int axis = 0; axis < ndim(); ++axis) {
    window.shape[axis] = shape()[order[axis]];
    window.strides[axis] = steps[order[axis]];
  }
  return window.array();
}

Array Array::reshape(Shape shape, Layout order) const {
  shape = resolve_shape(std::move(shape), *this);
  if (order == Layout::fortran) {
    std::reverse(shape.begin(), shape.end());
    return transpose().reshape(std::move(shape)).transpose();
  }
  const std::optional<Strides> steps = reshaped_strides(*detail::stored(code()), shape);
  if (!steps) return copy().reshape(std::move(shape));
  Window window(*this);
  window.shape = shape, window.strides = *steps;
  return window.array();
}

Array Array::field(std::string_view name) const {
  // Each fixed array on the way to the field becomes an axis.
  struct Axis {
    int64_t extent, bytes;
  };
  std::vector<Axis> inner;
  DType element = dtype();
  int64_t offset = 0;
  for (size_t begin = 0, end = 0; end != name.npos; begin = end + 1) {
    end = name.find('.', begin);
    const Field& field = element.field(name.substr(begin, end - begin));
    offset += field.offset;
    for (element = field.dtype; element.kind() == Kind::array; element = element.element()) {
      inner.push_back({element.count(), element.element().size()});
    }
  }
  Window window(*this);
  window.offset += offset;
  retype(window, uint8);
  for (const Axis& axis : inner) window.insert_axis(static_cast<int>(window.shape.size()), axis.extent, axis.bytes);
  if (!retype(window, element)) {
    fail<TypeError>("field: {} takes {} bytes, which is no multiple of the {} of '{}'; take its fields, as in '{}.{}'",
                    dtype(), dtype().size(), element.size(), name, name, element.fields()[0].name);
  }
  return window.array();
}

Array Array::real() const {
  if (!dtype().is_number()) fail<TypeError>("real: it is not defined for {}", dtype());
  return dtype().kind() == Kind::complex ? complex_part(*this, 0) : *this;
}

Array Array::imag() const {
  if (!dtype().is_number()) fail<TypeError>("imag: it is not defined for {}", dtype());
  if (dtype().kind() == Kind::complex) return complex_part(*this, 1);
  Window window(zeros({}, dtype(), device()));
  window.shape = shape(), window.is_writeable = false;
  window.strides.resize(ndim(), 0);
  return window.array();
}

Array Array::view(DType dtype) const {
  if (!dtype || dtype.kind() == Kind::array) fail<TypeError>("view: an array cannot be of {}", dtype);
  Window window(*this);
  if (const int64_t from = window.dtype.size(), to = dtype.size(); from != to) {
    const bool is_dense = ndim() > 0 && (shape(-1) == 1 || window.strides.back() == 1 || size() == 0);
    if (!is_dense || shape(-1) * from % to != 0) {
      fail<ValueError>("view: {} of shape {} and strides {} has no dense last axis that divides into {}", window.dtype,
                       shape(), window.strides, dtype);
    }
    window.remove_axis(ndim() - 1);
    retype(window, uint8);
    window.insert_axis(ndim() - 1, shape(-1) * from / to, to);
  }
  if (!retype(window, dtype) || window.offset % dtype.alignment() != 0) {
    fail<ValueError>("view: the elements of this array of {} are not aligned for {}; view a copy()", this->dtype(),
                     dtype);
  }
  return window.array();
}

}  // namespace treadle
