#include "lang/reads.hpp"

#include "connection.hpp"
#include "core/promotion.hpp"

namespace treadle::python {
namespace {

constexpr size_t roots = 3;

/// Integers up to this size leave a 32-bit loop counter room for its last step.
constexpr int64_t largest_small_integer = (1 << 30) - 1;

/// 32 for a small integer, 64 for another that fits int64, and else 0.
int integer_width(nb::handle integer) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  return overflow != 0 ? 0 : value >= -largest_small_integer && value <= largest_small_integer ? 32 : 64;
}

/// What a trace depends on of an array.
struct ArrayForm {
  explicit ArrayForm(const Array& array)
      : dtype(array.dtype()), ndim(array.ndim()), is_contiguous(array.is_contiguous()) {}
  bool operator==(const ArrayForm&) const = default;

  DType dtype;
  int ndim;
  bool is_contiguous;
};

bool is_target(PyObject* object, const nb::object& expected) {
  return object == expected.ptr() || (PyWeakref_CheckRefExact(expected.ptr()) && expected().ptr() == object);
}

/// NotImplemented if the name is undefined.
nb::object global_of(nb::handle function, nb::handle name) {
  const auto* own = reinterpret_cast<PyFunctionObject*>(function.ptr());
  PyObject* found = PyDict_GetItem(own->func_globals, name.ptr());
  if (found == nullptr) found = PyDict_GetItem(own->func_builtins, name.ptr());
  return nb::borrow(found != nullptr ? found : Py_NotImplemented);
}

nb::object cell_of(nb::handle function, nb::handle position) {
  PyObject* cell = PyTuple_GetItem(PyFunction_GET_CLOSURE(function.ptr()), PyLong_AsSsize_t(position.ptr()));
  if (cell == nullptr) return {};
  return nb::borrow(PyCell_GET(cell) != nullptr ? PyCell_GET(cell) : Py_NotImplemented);
}

/// The size, if the axis is None.
nb::object extent_of(const Array& array, nb::handle axis) {
  return nb::int_(axis.is_none() ? array.size() : array.shape(static_cast<int>(PyLong_AsLong(axis.ptr()))));
}

Scalar number_as(nb::handle object, DType dtype) {
  const Scalar number = from_python<Scalar>(object);
  if (!detail::fits(number, dtype)) {
    throw std::overflow_error(
        fmt::format("the Python integer {} does not fit {}, the type that it is used with", to_string(number), dtype));
  }
  return number.astype(dtype);
}

}  // namespace

ReadList::ReadList(nb::handle tracing) : record_(tracing.attr("record")()) {
  for (const nb::handle step : record_[0]) {
    steps_.push_back({nb::cast<Read>(step[0]), from_python<std::vector<size_t>>(step[1]), step[2],
                      nb::cast<Check>(step[3]), step[4]});
  }
  for (const nb::handle leaf : record_[1]) {
    leaves_.push_back({nb::cast<size_t>(leaf[0]), from_python<DType>(leaf[1]), nb::cast<bool>(leaf[2])});
  }
}

/// Null, with Python's error set, if it fails.
nb::object ReadList::Step::read_from(const Slots& slots) const {
  if (read == Read::key) return key;
  const nb::object& first = slots[sources.front()];
  switch (read) {
    case Read::attribute: return nb::steal(PyObject_GetAttr(first.ptr(), key.ptr()));
    case Read::item: return nb::steal(PyObject_GetItem(first.ptr(), key.ptr()));
    case Read::global: return global_of(first, key);
    case Read::cell: return cell_of(first, key);
    case Read::extent: return extent_of(*unboxed<Array>(first), key);
    case Read::call: {
      detail::SmallVector<PyObject*, 4> arguments;
      for (const size_t source : sources) arguments.push_back(slots[source].ptr());
      return nb::steal(PyObject_Vectorcall(key.ptr(), arguments.data(), arguments.size(), nullptr));
    }
    default: return first;
  }
}

bool ReadList::Step::holds_for(nb::handle object) const {
  switch (check) {
    case Check::identity: return is_target(object.ptr(), expected);
    case Check::type: return is_target(object.type().ptr(), expected);
    case Check::equality:
      return object.type().is(expected.type()) && PyObject_RichCompareBool(object.ptr(), expected.ptr(), Py_EQ) == 1;
    case Check::integer_width:
      return PyLong_CheckExact(object.ptr()) && integer_width(object) == PyLong_AsLong(expected.ptr());
    case Check::array: {
      const Array* array = unboxed<Array>(object);
      return array != nullptr && ArrayForm(*array) == *nb::inst_ptr<ArrayForm>(expected);
    }
    default: return true;
  }
}

bool ReadList::follow(Slots& slots) const {
  slots.reserve(roots + steps_.size());
  for (const Step& step : steps_) {
    nb::object object = step.read_from(slots);
    if (!object || !step.holds_for(object)) {
      // A new trace meets the same error, and can say where. An interrupt must not be lost, though.
      if (PyErr_Occurred() != nullptr && PyErr_ExceptionMatches(PyExc_Exception) == 0) throw nb::python_error();
      PyErr_Clear();
      slots.resize(roots);
      return false;
    }
    slots.push_back(std::move(object));
  }
  return true;
}

std::vector<Argument> ReadList::arguments(const Slots& slots) const {
  std::vector<Argument> arguments;
  arguments.reserve(leaves_.size());
  for (const Leaf& leaf : leaves_) {
    const nb::object& object = slots[leaf.slot];
    if (!leaf.is_view) {
      arguments.emplace_back(number_as(object, leaf.dtype));
    } else if (const Array* array = unboxed<Array>(object)) {
      arguments.emplace_back(*array);
    } else if (nb::isinstance<Connection>(object)) {
      arguments.push_back(nb::cast<const Connection&>(object).argument);
    } else {
      arguments.emplace_back(nb::cast<Local>(object));
    }
  }
  return arguments;
}

std::vector<bool> ReadList::takes_view() const {
  std::vector<bool> views;
  for (const Leaf& leaf : leaves_) views.push_back(leaf.is_view);
  return views;
}

nb::object ReadList::begin_tracing(const Slots& slots) const {
  nb::list objects;
  for (const nb::object& object : slots) objects.append(object);
  return imported<"treadle._lang", "Tracing">()(objects, record_);
}

Slots slots_of(nb::handle tracing) {
  Slots slots;
  for (const nb::handle object : tracing.attr("reads").attr("objects")) slots.push_back(nb::borrow(object));
  return slots;
}

nb::list to_list(std::span<const detail::Traced> traced) {
  nb::list objects;
  for (const detail::Traced& one : traced) objects.append(one.view ? to_python(*one.view) : to_python(one.value));
  return objects;
}

nb::object origin_of(nb::handle function) {
  if (PyFunction_Check(function.ptr())) return nb::borrow(PyFunction_GET_CODE(function.ptr()));
  return imported<"treadle._lang", "outline">()(function)[0];
}

void bind_reads(nb::module_& module) {
  nb::enum_<Read>(module, "Read")
      .value("key", Read::key)
      .value("same", Read::same)
      .value("attribute", Read::attribute)
      .value("item", Read::item)
      .value("global_", Read::global)
      .value("cell", Read::cell)
      .value("extent", Read::extent)
      .value("call", Read::call);
  nb::enum_<Check>(module, "Check")
      .value("nothing", Check::nothing)
      .value("identity", Check::identity)
      .value("type", Check::type)
      .value("equality", Check::equality)
      .value("integer_width", Check::integer_width)
      .value("array", Check::array);
  nb::class_<ArrayForm>(module, "ArrayForm")
      .def(nb::init<const Output&>())
      .def_prop_ro("type", [](const ArrayForm& form) { return Boxed<DType>{form.dtype}; })
      .def_ro("ndim", &ArrayForm::ndim)
      .def_ro("is_contiguous", &ArrayForm::is_contiguous);
  module.def("integer_width", [](const nb::int_& integer) { return integer_width(integer); });
  module.attr("largest_small_integer") = largest_small_integer;
}

}  // namespace treadle::python
