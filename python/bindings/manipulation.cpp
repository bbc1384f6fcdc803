// Views, and the copies that rearrange elements. Taking a view computes a lazy array, so all of these are unlocked.

#include "treadle/array/manipulation.hpp"

#include "array.hpp"
#include "array/stored.hpp"

namespace treadle::python {
namespace {

Array transposed(const Array& array, const Axes& axes) {
  if (!axes.is_all() && axes.list().size() != array.ndim()) {
    fail<ValueError>("transpose: {} axes cannot reorder the shape {}", axes.list().size(), array.shape());
  }
  return array.transpose({axes.list().begin(), axes.list().end()});
}

bool may_overlap(const Array& a, const Array& b) {
  return detail::stored(a.code())->may_overlap(*detail::stored(b.code()));
}

}  // namespace

void bind_manipulation(nb::module_& module) {
  const auto define = [&](const char* name, auto function) { module.def(name, function, unlocked); };
  module.def("integers", [](const Shape& integers) { return integers; });
  define("reshape", [](const Array& array, const Shape& shape, bool is_fortran) {
    return array.reshape(shape, is_fortran ? Layout::fortran : Layout::c);
  });
  define("transpose", &transposed);
  define("broadcast_to", &broadcast_to);
  define("squeeze", &squeeze);
  define("expand_dims", &expand_dims);
  define("swapaxes", &swapaxes);
  define("moveaxis", &moveaxis);
  define("flip", &flip);
  define("diagonal", &diagonal);
  define("real_part", [](const Array& array) { return array.real(); });
  define("imag_part", [](const Array& array) { return array.imag(); });
  define("view_as", [](const Array& array, DType dtype) { return array.view(dtype ? dtype : array.dtype()); });
  define("may_overlap", &may_overlap);
  define("concatenate", [](const std::vector<Source>& parts, int axis) { return concatenate(parts, axis); });
  define("stack", [](const std::vector<Source>& parts, int axis) { return stack(parts, axis); });
  define("roll", [](const Array& array, const Shape& shifts, const Axes& axes) { return roll(array, shifts, axes); });
}

}  // namespace treadle::python
