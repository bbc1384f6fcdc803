// Memory and streams that are shared by their addresses.

#include "exchange.hpp"

#include "interpreter.hpp"
#include "runtime/backend.hpp"

namespace treadle::python {
namespace {

bool is_aligned(const RawArray& raw) {
  if (element_count(raw.shape) == 0) return true;
  for (size_t axis = 0; axis < raw.strides.size(); ++axis) {
    if (raw.shape[axis] > 1 && raw.strides[axis] % raw.dtype.size() != 0) return false;
  }
  return reinterpret_cast<uintptr_t>(raw.data) % raw.dtype.alignment() == 0;
}

/// The same memory, with one more axis along the bytes of each element.
RawArray as_bytes(RawArray raw) {
  raw.shape.push_back(raw.dtype.size());
  if (!raw.strides.empty()) raw.strides.push_back(1);
  raw.dtype = uint8;
  return raw;
}

/// The first Array within nested lists and tuples.
nb::handle first_array(nb::handle object, int depth = 0) {
  if (!PyList_Check(object.ptr()) && !PyTuple_Check(object.ptr()))
    return unboxed<Array>(object) ? object : nb::handle();
  if (depth > most_axes) fail<ValueError>("asarray: the lists are nested more than {} deep", most_axes);
  for (Py_ssize_t k = 0; k < PySequence_Fast_GET_SIZE(object.ptr()); ++k) {
    PyObject* item = PySequence_Fast_GET_ITEM(object.ptr(), k);
    if (PyFloat_CheckExact(item) || PyLong_CheckExact(item)) continue;
    if (const nb::handle found = first_array(item, depth + 1)) return found;
  }
  return {};
}

}  // namespace

std::shared_ptr<const void> make_owner(const void* object, void (*release)(const void*)) {
  return {object, [release](const void* owned) {
            if (!is_python_running()) return;
            const nb::gil_scoped_acquire locked;
            if (!locked) return;
            const nb::error_scope pending_error;
            release(owned);
          }};
}

std::shared_ptr<const void> make_owner(nb::object object) {
  return make_owner(object.release().ptr(),
                    [](const void* owned) { Py_DECREF(static_cast<PyObject*>(const_cast<void*>(owned))); });
}

Array import_array(RawArray raw, std::shared_ptr<const void> owner, StreamNumber stream, bool may_copy) {
  if (!raw.dtype) fail<TypeError>("asarray: the array has no dtype");
  if (!raw.strides.empty() && raw.strides.size() != raw.shape.size()) {
    fail<ValueError>("asarray: the shape {} and the strides {} differ in length", raw.shape, raw.strides);
  }
  const auto handle = stream ? std::optional(reinterpret_cast<void*>(*stream)) : std::nullopt;
  const Unlocked importing;
  if (is_aligned(raw)) {
    for (int64_t& stride : raw.strides) stride /= raw.dtype.size();
    return borrow_memory(raw, std::move(owner), handle);
  }
  if (!may_copy) {
    fail<ValueError>(
        "cannot share this array of {}: its address must be a multiple of {}, and its strides of {}; allow a copy",
        raw.dtype, raw.dtype.alignment(), raw.dtype.size());
  }
  return borrow_memory(as_bytes(raw), std::move(owner), handle).copy().view(raw.dtype).reshape(raw.shape);
}

void bind_exchange(nb::module_& module) {
  nb::class_<Loan>(module, "Loan")
      .def(
          "__init__", [](Loan* self, const Output& array) { new (self) Loan(array); }, unlocked)
      .def_prop_ro("address", [](const Loan& loan) { return reinterpret_cast<uintptr_t>(loan.raw().data); })
      .def_prop_ro("is_writeable", [](const Loan& loan) { return loan.raw().is_writeable; })
      .def(
          "precede", [](const Loan& loan, uintptr_t stream) { loan.precede(reinterpret_cast<void*>(stream)); },
          unlocked);

  module.def(
      "borrow_memory",
      [](uintptr_t address, DType dtype, const Shape& shape, const Shape& strides, DeviceLike device, bool is_writeable,
         nb::object owner, StreamNumber stream, bool may_copy) {
        return import_array({reinterpret_cast<void*>(address), dtype, shape, strides, device, is_writeable},
                            make_owner(std::move(owner)), stream, may_copy);
      },
      "address"_a, "dtype"_a, "shape"_a, "strides"_a, "device"_a, "is_writeable"_a, "owner"_a, "stream"_a,
      "may_copy"_a);
  module.def("borrow_stream", [](uintptr_t stream, DeviceLike device, nb::object owner) {
    std::shared_ptr<const void> kept = make_owner(std::move(owner));
    const Unlocked borrowing;
    return borrow_stream(reinterpret_cast<void*>(stream), device, std::move(kept));
  });
  module.def(
      "cuda_device_holding",
      [](uintptr_t address) { return detail::cuda_device_holding(reinterpret_cast<void*>(address)); }, unlocked);
  module.def("first_array", [](nb::handle lists) {
    const nb::handle found = first_array(lists);
    return found ? nb::borrow(found) : nb::none();
  });
}

}  // namespace treadle::python
