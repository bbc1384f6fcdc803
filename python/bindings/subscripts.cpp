// `a[key]` and `a[key] = values`.

#include "subscripts.hpp"

#include "scalars.hpp"
#include "treadle/array/manipulation.hpp"

namespace treadle::python {
namespace {

const Array& checked_indices(const Array& array) {
  if (array.dtype().kind() > Kind::signed_integer) {
    fail<IndexError>("an array that is a subscript must be of integers or booleans, not {}", array.dtype());
  }
  return array;
}

Subscripts::Entry entry_from(nb::handle key, Device device) {
  if (key.is_none()) return newaxis;
  if (key.is(Py_Ellipsis)) return ellipsis;
  if (PySlice_Check(key.ptr())) return from_python<Slice>(key);
  if (const Array* array = unboxed<Array>(key)) return checked_indices(*array);
  const nb::object index =
      PyLong_CheckExact(key.ptr()) ? nb::borrow(key) : imported<"treadle._operands", "to_index">()(key, device);
  if (const Array* array = unboxed<Array>(index)) return checked_indices(*array);
  const int64_t position = PyNumber_AsSsize_t(index.ptr(), PyExc_IndexError);
  if (position == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return position;
}

/// To NumPy, a vector is a struct of its lanes.
Array lane_of(const Array& array, const std::string& name) {
  const DType lane = array.dtype().element();
  const nb::object field = to_python(array.dtype()).attr("fields").attr("get")(name);
  if (field.is_none()) fail<ValueError>("{} has no lane '{}'; they are s0, s1 and so on", array.dtype(), name);
  const int64_t position = nb::cast<int64_t>(field[nb::int_(1)]) / lane.size();
  const Unlocked evaluating;
  return expand_dims(array, -1).view(lane).select(position, -1);
}

Array field_of(const Array& array, nb::handle name) {
  const auto text = from_python<std::string>(name);
  if (array.dtype().kind() == Kind::vector) return lane_of(array, text);
  if (array.dtype().is_number()) fail<IndexError>("an array of {} has no field '{}'", array.dtype(), text);
  const Unlocked evaluating;
  return array.field(text);
}

bool has_ellipsis(nb::handle key) {
  if (!PyTuple_Check(key.ptr())) return key.is(Py_Ellipsis);
  for (const nb::handle part : key) {
    if (part.is(Py_Ellipsis)) return true;
  }
  return false;
}

/// As in NumPy, one struct is a view. One number is a read-only copy, or `a[i], a[j] = a[j], a[i]` would lose it.
Array detached(const Array& element) {
  const Unlocked launching;
  return element.dtype().is_number() ? broadcast_to(element.copy(), {}) : element;
}

bool is_scalar_position(nb::handle part) { return is_scalar(part) && unboxed<Array>(part)->dtype().is_integer(); }

/// Whether `key` has a scalar whose value is needed to give a view, as `rows[a.argmax()]` does in NumPy.
bool places_a_view(const Array& array, const nb::tuple& key) {
  size_t scalars = 0, integers = 0;
  for (const nb::handle part : key) {
    if (is_scalar_position(part)) {
      ++scalars;
    } else if (unboxed<Array>(part) != nullptr) {
      return false;
    } else {
      integers += PyIndex_Check(part.ptr()) != 0;
    }
  }
  const bool is_one_number =
      scalars + integers == key.size() && key.size() == array.ndim() && array.dtype().is_number();
  return scalars > 0 && !is_one_number;
}

Subscripts subscripts_to_read(const Array& array, nb::handle key) {
  const nb::tuple parts = PyTuple_Check(key.ptr()) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
  if (!places_a_view(array, parts)) return subscripts_from(parts, array.device());
  nb::list on_host;
  for (const nb::handle part : parts)
    on_host.append(is_scalar_position(part) ? nb::object(nb::int_(part)) : nb::borrow(part));
  return subscripts_from(nb::tuple(on_host), array.device());
}

Array subscripted(const Array& array, nb::handle key) {
  if (nb::isinstance<nb::str>(key)) return field_of(array, key);
  Subscripts subscripts = subscripts_to_read(array, key);
  const Unlocked launching;
  return getitem(array, std::move(subscripts));
}

nb::object get(nb::handle self, nb::handle key) {
  const Array result = subscripted(from_python<Output>(self), key);
  if (result.ndim() > most_axes) fail<IndexError>("an array has at most {} axes, not {}", most_axes, result.ndim());
  const bool is_element = result.ndim() == 0 && (nb::isinstance<nb::str>(key) ? is_scalar(self) : !has_ellipsis(key));
  return is_element ? scalar_if_no_axes(to_python(detached(result))) : to_python(result);
}

/// As in NumPy, values are converted to the array's type whatever that loses.
Source values_for(const Array& target, nb::handle object) {
  const DType dtype = target.dtype();
  if (PyFloat_CheckExact(object.ptr()) && dtype.is_floating()) return from_python<Scalar>(object);
  if (PyLong_CheckExact(object.ptr()) && dtype.is_integer()) return from_python<Scalar>(object);
  std::optional<Source> values = take_temporary(object);
  if (!values) {
    const bool is_ready = unboxed<Array>(object) != nullptr;
    values = source_from(
        is_ready ? nb::borrow(object) : imported<"treadle._operands", "to_values">()(object, to_python(dtype)),
        target.device());
  }
  if (values->dtype() == dtype) return std::move(*values);
  const Unlocked fusing;
  return std::move(*values).astype(dtype);
}

void set(const Boxed<Array>& self, nb::handle key, nb::handle object) {
  const bool is_field = nb::isinstance<nb::str>(key);
  const Array target = is_field ? field_of(self.value, key) : self.value;
  Subscripts subscripts = subscripts_from(is_field ? nb::handle(Py_Ellipsis) : key, target.device());
  Source values = values_for(target, object);
  const Unlocked launching;
  setitem(target, std::move(subscripts), std::move(values));
}

void add_to(const Boxed<Array>& self, nb::handle key, nb::handle object) {
  Subscripts subscripts = subscripts_from(key, self.value.device());
  Source values = source_from(object, self.value.device());
  const Unlocked launching;
  add_at(self.value, std::move(subscripts), std::move(values));
}

}  // namespace

Subscripts subscripts_from(nb::handle key, Device device) {
  std::vector<Subscripts::Entry> entries;
  if (!PyTuple_Check(key.ptr())) {
    entries.push_back(entry_from(key, device));
  } else {
    for (const nb::handle part : key) entries.push_back(entry_from(part, device));
  }
  return {std::move(entries)};
}

void bind_subscripts(ArrayClass& type) {
  type.def("__getitem__", &get, nb::arg().none(),
           nb::sig("def __getitem__(self, key: object, /) -> treadle._array.Array"));
  type.def("__setitem__", &set, nb::arg().none(), nb::arg().none());
  type.def("_add_at", &add_to, nb::arg().none(), nb::arg().none());
}

}  // namespace treadle::python
