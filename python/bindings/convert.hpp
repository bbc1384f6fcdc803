#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "core/fail.hpp"

// How Treadle's types pass to and from Python.
//
// A conversion that fails throws, so that the user learns the cause and not just that no signature fits. So parameters
// of these types cannot tell overloads apart, and must not stand within nanobind's own containers, which are noexcept:
// use the vector and optional below instead of <nanobind/stl/vector.h> and <nanobind/stl/optional.h>.
namespace treadle::python {

namespace nb = nanobind;
using namespace nb::literals;
using detail::fail;
using nb::detail::const_name;
using nb::detail::io_name;

/// A specialisation has `name`, for the stubs, and `T from(nb::handle)`, `nb::object to(const T&)` or both.
/// With `takes_none`, `from` gets None too.
template <class T>
struct Convert;

template <class T>
concept Convertible = requires {
  Convert<T>::name;
};

/// The name of an object's type, for errors.
inline std::string type_of(nb::handle object) { return nb::inst_name(object).c_str(); }

template <class T>
T from_python(nb::handle object) {
  if constexpr (Convertible<T>) {
    return Convert<T>::from(object);
  } else {
    try {
      return nb::cast<T>(object);
    } catch (const nb::cast_error&) {
      fail<TypeError>("{} is of the wrong type or out of range here", nb::repr(object).c_str());
    }
  }
}

template <class T>
nb::object to_python(const T& value) {
  if constexpr (Convertible<T>) {
    return Convert<T>::to(value);
  } else {
    return nb::cast(value);
  }
}

template <size_t Size>
struct Literal {
  constexpr Literal(const char (&letters)[Size]) { std::copy_n(letters, Size, text); }
  char text[Size];
};

/// An attribute of a module, which is imported at the first use and never released.
template <Literal Module, Literal Name>
nb::handle imported() {
  // An import lets other threads run, so a static's own guard could deadlock with the GIL.
  static PyObject* found = nullptr;
  if (found == nullptr) found = nb::object(nb::module_::import_(Module.text).attr(Name.text)).release().ptr();
  return found;
}

/// Any object with `__index__`. `what` names it in errors.
int64_t integer_from(nb::handle object, const char* what);

/// Lets other Python threads run. Every call that may wait, compile, launch or take one of Treadle's locks needs it:
/// a thread that is tracing Python code may hold such a lock while it waits for the GIL.
using Unlocked = nb::gil_scoped_release;
inline constexpr nb::call_guard<Unlocked> unlocked;

/// The Python object of a type that has a conversion of its own, which rules out binding it as a class.
template <class T>
struct Boxed {
  T value;
};

/// Null if the object is of another type.
template <class T>
T* unboxed(nb::handle object) {
  static const nb::handle type = nb::type<Boxed<T>>();
  if (!PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr()))) return nullptr;
  if (!nb::inst_ready(object)) fail<TypeError>("this {} was never initialised", type_of(object));
  return &nb::inst_ptr<Boxed<T>>(object)->value;
}

/// An instance of a Python subclass of the box's type.
template <class T>
nb::object boxed_as(nb::handle type, const T& value) {
  nb::object object = nb::inst_alloc(type);
  new (nb::inst_ptr<Boxed<T>>(object)) Boxed<T>{value};
  nb::inst_mark_ready(object);
  return object;
}

template <class T>
struct Convert<std::optional<T>> {
  static constexpr auto name = nb::detail::make_caster<T>::Name + const_name(" | None");
  static constexpr bool takes_none = true;
  static std::optional<T> from(nb::handle object) {
    return object.is_none() ? std::nullopt : std::optional<T>(from_python<T>(object));
  }
  static nb::object to(const std::optional<T>& value) { return value ? to_python(*value) : nb::none(); }
};

template <class T>
struct Convert<std::vector<T>> {
  static constexpr auto name =
      io_name("collections.abc.Iterable[", "list[") + nb::detail::make_caster<T>::Name + const_name("]");
  static std::vector<T> from(nb::handle object) {
    if (nb::isinstance<nb::str>(object)) fail<TypeError>("a list is needed here, not {}", nb::repr(object).c_str());
    std::vector<T> items;
    for (const nb::handle item : object) items.push_back(from_python<T>(item));
    return items;
  }
  static nb::object to(const std::vector<T>& items) {
    nb::list list;
    for (const T& item : items) list.append(to_python<T>(item));
    return list;
  }
};

}  // namespace treadle::python

namespace nanobind::detail {

template <treadle::python::Convertible T>
struct type_caster<T> {
  using Value = T;
  template <class Wanted>
  using Cast = movable_cast_t<Wanted>;
  static constexpr auto Name = treadle::python::Convert<T>::name;

  bool from_python(handle object, uint32_t /*flags*/, cleanup_list* /*cleanup*/) {
    value.emplace(treadle::python::Convert<T>::from(object));
    return true;
  }
  static handle from_cpp(const T& value, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      return treadle::python::Convert<T>::to(value).release();
    } catch (python_error& error) {
      error.restore();
    } catch (const std::exception& error) {
      PyErr_SetString(PyExc_TypeError, error.what());
    }
    return {};
  }

  template <class Wanted>
  static constexpr bool can_cast() {
    return true;
  }
  // NOLINTBEGIN(bugprone-unchecked-optional-access): nanobind converts first
  explicit operator T&() { return *value; }
  explicit operator T&&() { return std::move(*value); }
  // NOLINTEND(bugprone-unchecked-optional-access)

  std::optional<T> value;
};

template <treadle::python::Convertible T>
requires(treadle::python::Convert<T>::takes_none) struct has_arg_defaults<T> : std::true_type {
};

}  // namespace nanobind::detail
