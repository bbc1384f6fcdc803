#pragma once

#include "array.hpp"

// Where NumPy gives a scalar, the result is an Array of no axes that is marked as one. Scalars are immutable, so `+=`
// replaces such an Array instead of writing to it.
namespace treadle::python {

inline bool is_scalar(nb::handle object) {
  const Array* array = unboxed<Array>(object);
  return array != nullptr && array->ndim() == 0 && nb::hasattr(object, "_is_scalar");
}

/// Marks the object if it is an Array of no axes.
inline nb::object scalar_if_no_axes(nb::object object) {
  const Array* array = unboxed<Array>(object);
  if (array != nullptr && array->ndim() == 0) nb::setattr(object, "_is_scalar", Py_True);
  return object;
}

struct GivesScalars {
  static void precall(PyObject** /*arguments*/, size_t /*count*/, nb::detail::cleanup_list* /*cleanup*/) {}
  static void postcall(PyObject** /*arguments*/, size_t /*count*/, nb::handle result) {
    if (result) scalar_if_no_axes(nb::borrow(result));
  }
};

/// The annotation of a function whose result is new, and a scalar if it has no axes.
inline constexpr nb::call_policy<GivesScalars> gives_scalars;

}  // namespace treadle::python
