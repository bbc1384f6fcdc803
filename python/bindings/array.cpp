// The base of treadle.Array: what it is, and how its elements reach the host and come from it.

#include "array.hpp"

namespace treadle::python {
namespace {

/// The bytes of a dense NumPy array, which stay in place while this lives.
class HostBytes {
 public:
  HostBytes(nb::handle array, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &buffer_, flags) != 0) throw nb::python_error();
  }
  HostBytes(const HostBytes&) = delete;
  HostBytes& operator=(const HostBytes&) = delete;
  ~HostBytes() { PyBuffer_Release(&buffer_); }

  void* holding(const Shape& shape, DType dtype) const {
    if (!dtype || buffer_.len % dtype.size() != 0 || buffer_.len / dtype.size() != element_count(shape)) {
      fail<ValueError>("{} bytes on the host are no array of {} with the shape {}", buffer_.len, dtype, shape);
    }
    return buffer_.buf;
  }

 private:
  Py_buffer buffer_{};
};

Array upload(nb::handle host, const Shape& shape, DType dtype, DeviceLike device) {
  const HostBytes bytes(host, PyBUF_SIMPLE);
  const Unlocked copying;
  return asarray(bytes.holding(shape, dtype), shape, dtype, device);
}

void download(const Output& array, nb::handle host) {
  const HostBytes bytes(host, PyBUF_WRITABLE);
  const Unlocked copying;
  array.read(bytes.holding(array.shape(), array.dtype()));
}

Strides byte_strides(const Array& array) {
  Strides strides = array.strides();
  for (int64_t& stride : strides) stride *= array.dtype().size();
  return strides;
}

}  // namespace

Array array_from(nb::handle object, std::optional<Device> device) {
  if (const Array* array = unboxed<Array>(object)) return *array;
  return from_python<Output>(imported<"treadle._operands", "to_array">()(object, to_python(device)));
}

nb::object Convert<Array>::to(const Array& array) { return boxed_as(imported<"treadle._array", "Array">(), array); }

Output Convert<Output>::from(nb::handle object) {
  if (const Array* array = unboxed<Array>(object)) return {*array};
  return from(imported<"treadle._imported", "to_output">()(object));
}

ArrayOperand operand_from(nb::handle object, std::optional<Device> device) {
  if (const Array* array = unboxed<Array>(object)) return *array;
  if (std::optional<Scalar> scalar = as_scalar(object)) return std::move(*scalar);
  return array_from(object, device);
}

Source source_from(nb::handle object, std::optional<Device> device) {
  if (const Array* array = unboxed<Array>(object)) return *array;
  if (const Source* source = unboxed<Source>(object)) return *source;
  if (const std::optional<Scalar> scalar = as_scalar(object)) return *scalar;
  const nb::object made = imported<"treadle._operands", "to_source">()(object, to_python(device));
  if (const Source* source = unboxed<Source>(made)) return *source;
  return from_python<Output>(made);
}

void bind_array(nb::module_& module) {
  using Self = const Boxed<Array>&;
  nb::class_<Boxed<Source>>(module, "Source")
      .def_static("of", [](const Source& source) { return source; })
      .def_prop_ro("dtype", [](const Boxed<Source>& source) { return source.value.dtype(); })
      .def_prop_ro("shape", [](const Boxed<Source>& source) { return source.value.shape(); })
      .def_prop_ro("size", [](const Boxed<Source>& source) { return source.value.size(); })
      .def(
          "astype", [](const Boxed<Source>& source, DType dtype) { return source.value.astype(dtype); }, unlocked);

  ArrayClass type(module, "ArrayBase", nb::is_weak_referenceable());
  type.def_prop_ro(
          "dtype", [](Self self) { return self.value.dtype(); }, "The type of the elements.")
      .def_prop_ro(
          "shape", [](Self self) { return self.value.shape(); }, "The extent of each axis.")
      .def_prop_ro(
          "strides", [](Self self) { return byte_strides(self.value); }, "The step along each axis, in bytes.")
      .def_prop_ro(
          "ndim", [](Self self) { return self.value.ndim(); }, "The number of axes.")
      .def_prop_ro(
          "size", [](Self self) { return self.value.size(); }, "The number of elements.")
      .def_prop_ro(
          "device", [](Self self) { return self.value.device(); }, "Where the elements are.");
  bind_operators(type);
  bind_subscripts(type);

  module.def("upload", &upload);
  module.def("download", &download);
  module.def(
      "evaluate", [](const Output& array) { array.evaluate(); }, unlocked);
  module.def(
      "assign", [](const Output& to, Source from) { to.assign(std::move(from)); }, unlocked);
  module.def(
      "astype", [](Array array, DType dtype) { return std::move(array).astype(dtype); }, unlocked);
  module.def(
      "copy", [](const Array& array, bool is_fortran) { return array.copy(is_fortran ? Layout::fortran : Layout::c); },
      unlocked);
  module.def(
      "to_device", [](const Array& array, DeviceLike device) { return array.to_device(device); }, unlocked);
  module.def("is_contiguous", [](const Output& array) { return array.is_contiguous(); });
  module.def("is_writeable", [](const Output& array) { return array.is_writeable(); });
}

}  // namespace treadle::python
