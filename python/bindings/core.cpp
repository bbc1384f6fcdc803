// Errors, scalars and shapes.

#include "core.hpp"

#include <limits>

#include "core/finer_errors.hpp"

namespace treadle::python {
namespace {

Scalar weak_integer(nb::handle object) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0) return value;
  const uint64_t large = PyLong_AsUnsignedLongLong(object.ptr());
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  throw std::overflow_error("a Python integer must fit 64 bits; convert it with float()");
}

Scalar numpy_scalar(nb::handle object) {
  const DType dtype = from_python<DType>(object.attr("dtype"));
  const nb::object layout = to_python(dtype);
  // A struct may be packed on the host.
  const nb::object laid_out = dtype.is_number() ? nb::borrow(object) : object.attr("astype")(layout);
  const auto bytes = nb::cast<nb::bytes>(laid_out.attr("tobytes")());
  if (bytes.size() != dtype.size()) fail<TypeError>("this {} does not have the size of {}", type_of(object), dtype);
  return {dtype, bytes.data()};
}

/// Beyond 64 bits, the ends of a slice are clipped.
std::optional<int64_t> slice_part(PyObject* part) {
  if (part == Py_None) return std::nullopt;
  const int64_t value = PyNumber_AsSsize_t(part, nullptr);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return std::max(value, -std::numeric_limits<int64_t>::max());
}

void raise(nb::handle type, std::string_view text) {
  // A message may quote bytes from a file or a compiler.
  const nb::object message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
  if (message) PyErr_SetObject(type.ptr(), message.ptr());
}

template <class Thrown>
void translate(PyObject* type) {
  const auto translator = [](const std::exception_ptr& thrown, void* python_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const detail::AxisError& error) {
      raise(imported<"numpy.exceptions", "AxisError">(), error.what());
    } catch (const detail::OverflowError& error) {
      raise(PyExc_OverflowError, error.what());
    } catch (const Thrown& error) {
      raise(static_cast<PyObject*>(python_type), error.what());
    }
  };
  nb::register_exception_translator(translator, type);
}

template <class Thrown>
void define_error(nb::module_& module, const char* name, PyObject* base, const char* description) {
  const std::string full_name = fmt::format("{}.{}", nb::cast<std::string>(module.attr("__name__")), name);
  PyObject* type = PyErr_NewExceptionWithDoc(full_name.c_str(), description, base, nullptr);
  module.attr(name) = nb::handle(type);
  translate<Thrown>(type);
}

}  // namespace

int64_t integer_from(nb::handle object, const char* what) {
  if (PyIndex_Check(object.ptr()) == 0) fail<TypeError>("{} must be an integer, not {}", what, type_of(object));
  const int64_t value = PyNumber_AsSsize_t(object.ptr(), PyExc_OverflowError);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

std::optional<Scalar> as_scalar(nb::handle object) {
  PyObject* number = object.ptr();
  if (PyFloat_CheckExact(number)) return PyFloat_AS_DOUBLE(number);
  if (PyBool_Check(number)) return number == Py_True;
  if (PyLong_Check(number)) return weak_integer(object);
  // NumPy's float64 and complex128 derive from Python's numbers.
  if (PyObject_TypeCheck(number, reinterpret_cast<PyTypeObject*>(imported<"numpy", "generic">().ptr()))) {
    return numpy_scalar(object);
  }
  if (PyFloat_Check(number)) return PyFloat_AS_DOUBLE(number);
  if (PyComplex_Check(number)) return std::complex(PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number));
  if (const Scalar* stand_in = unboxed<Scalar>(object)) return *stand_in;
  return std::nullopt;
}

Scalar Convert<Scalar>::from(nb::handle object) {
  if (std::optional<Scalar> scalar = as_scalar(object)) return std::move(*scalar);
  fail<TypeError>("a number or a NumPy scalar is needed here, not {}", type_of(object));
}

nb::object Convert<Scalar>::to(const Scalar& scalar) {
  if (!scalar.dtype()) return nb::none();
  if (scalar.is_stand_in()) return boxed_as(imported<"treadle._stand_ins", "StandIn">(), scalar);
  const nb::bytearray bytes(scalar.data(), scalar.dtype().size());
  return imported<"numpy", "frombuffer">()(bytes, to_python(scalar.dtype()))[nb::int_(0)];
}

Shape Convert<Shape>::from(nb::handle object) {
  const char* what = "an extent or axis";
  const bool is_list = PyTuple_Check(object.ptr()) || PyList_Check(object.ptr()) ||
                       (PySequence_Check(object.ptr()) != 0 && !PyUnicode_Check(object.ptr()) &&
                        !PyBytes_Check(object.ptr()) && !nb::getattr(object, "ndim", nb::none()).equal(nb::int_(0)));
  if (!is_list) return integer_from(object, what);
  Shape shape;
  for (const nb::handle extent : object) {
    if (shape.size() == most_axes) fail<ValueError>("an array has at most {} axes", most_axes);
    shape.push_back(integer_from(extent, what));
  }
  return shape;
}

nb::object Convert<Shape>::to(const Shape& shape) {
  nb::list extents;
  for (const int64_t extent : shape) extents.append(extent);
  return nb::tuple(extents);
}

Axes Convert<Axes>::from(nb::handle object) {
  if (object.is_none()) return {};
  std::vector<int> axes;
  for (const int64_t axis : from_python<Shape>(object)) {
    if (axis != static_cast<int>(axis)) fail<detail::AxisError>("there is no axis {}", axis);
    axes.push_back(static_cast<int>(axis));
  }
  return axes;
}

Range Convert<Range>::from(nb::handle object) {
  const char* what = "a range's end";
  if (!PyRange_Check(object.ptr())) return integer_from(object, what);
  return {integer_from(object.attr("start"), what), integer_from(object.attr("stop"), what),
          integer_from(object.attr("step"), what)};
}

Slice Convert<Slice>::from(nb::handle object) {
  if (!PySlice_Check(object.ptr())) fail<TypeError>("a slice is needed here, not {}", type_of(object));
  const auto* slice = reinterpret_cast<PySliceObject*>(object.ptr());
  return {slice_part(slice->start), slice_part(slice->stop), slice_part(slice->step).value_or(1)};
}

void bind_errors(nb::module_& module) {
  translate<Error>(PyExc_RuntimeError);
  translate<TypeError>(PyExc_TypeError);
  translate<ValueError>(PyExc_ValueError);
  translate<IndexError>(PyExc_IndexError);
  translate<MemoryError>(PyExc_MemoryError);
  define_error<CompileError>(module, "CompileError", PyExc_RuntimeError, "C code that does not compile.");
  define_error<DeviceError>(module, "DeviceError", PyExc_RuntimeError,
                            "A device, driver, compiler or device feature is missing, or a kernel failed.");
  define_error<FileError>(module, "FileError", PyExc_OSError,
                          "A file that cannot be read or written, or is malformed.");
}

}  // namespace treadle::python
