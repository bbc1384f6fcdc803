// DLPack's capsules, in both of their forms. treadle/_exported.py and _imported.py speak the protocol around them.

#include "exchange.hpp"

namespace treadle::python {
namespace {

struct Tensor {
  void* data;
  int32_t device_type, device_id;
  int32_t ndim;
  uint8_t type_code, bits;
  uint16_t lanes;
  /// The strides count elements, and may be null for row-major order.
  const int64_t *shape, *strides;
  uint64_t byte_offset;
};

struct LegacyTensor {
  static constexpr const char *name = "dltensor", *used_name = "used_dltensor";

  Tensor tensor;
  void* context;
  void (*deleter)(LegacyTensor*);
};

struct VersionedTensor {
  static constexpr const char *name = "dltensor_versioned", *used_name = "used_dltensor_versioned";
  static constexpr uint64_t read_only = 1, is_copied = 2;

  uint32_t major = 1, minor = 0;
  void* context = nullptr;
  void (*deleter)(VersionedTensor*) = nullptr;
  uint64_t flags = 0;
  Tensor tensor{};
};

template <class Managed>
constexpr bool is_versioned = std::is_same_v<Managed, VersionedTensor>;

uint8_t type_code(DType number) {
  switch (number.kind()) {
    case Kind::signed_integer: return 0;
    case Kind::unsigned_integer: return 1;
    case Kind::real: return 2;
    case Kind::complex: return 5;
    case Kind::boolean: return 6;
    default:
      throw nb::buffer_error(
          fmt::format("DLPack carries only numbers, not {}; pass the fields one by one", number).c_str());
  }
}

DType element_type(const Tensor& tensor) {
  for (const detail::TypeInfo& info : detail::number_types) {
    const DType number(&info);
    if (tensor.lanes == 1 && tensor.type_code == type_code(number) && tensor.bits == 8 * number.size()) return number;
  }
  fail<TypeError>(
      "from_dlpack: devices have no type for these elements (code {}, {} bits, {} lanes); convert them to bool, an "
      "integer, float32, float64, complex64 or complex128",
      tensor.type_code, tensor.bits, tensor.lanes);
}

template <class Managed>
void call_deleter(const void* tensor) {
  auto* managed = static_cast<Managed*>(const_cast<void*>(tensor));
  if (managed->deleter != nullptr) managed->deleter(managed);
}

template <class Managed>
struct Export {
  explicit Export(const Array& array) : loan(array) {}

  Loan loan;
  Managed managed{};
};

template <class Managed>
nb::object to_capsule(const Array& array, std::pair<int, int> device, StreamNumber stream, bool is_copied) {
  const uint8_t code = type_code(array.dtype());
  std::unique_ptr<Export<Managed>> lent;
  {
    const Unlocked computing;
    lent = std::make_unique<Export<Managed>>(array);
    if (stream) lent->loan.precede(reinterpret_cast<void*>(*stream));
  }
  const RawArray& raw = lent->loan.raw();
  Managed& managed = lent->managed;
  managed.tensor = {.data = raw.data,
                    .device_type = device.first,
                    .device_id = device.second,
                    .ndim = array.ndim(),
                    .type_code = code,
                    .bits = static_cast<uint8_t>(8 * raw.dtype.size()),
                    .lanes = 1,
                    .shape = raw.shape.begin(),
                    .strides = raw.strides.begin(),
                    .byte_offset = 0};
  managed.deleter = [](Managed* self) { delete static_cast<Export<Managed>*>(self->context); };
  if constexpr (is_versioned<Managed>) {
    managed.flags = (raw.is_writeable ? 0 : Managed::read_only) | (is_copied ? Managed::is_copied : 0);
  } else if (!raw.is_writeable) {
    throw nb::buffer_error("this array is read-only, which the consumer's old DLPack cannot say; pass a copy()");
  }

  // A consumer that takes the tensor renames the capsule.
  PyObject* capsule = PyCapsule_New(&managed, Managed::name, [](PyObject* self) {
    if (PyCapsule_IsValid(self, Managed::name) != 0) call_deleter<Managed>(PyCapsule_GetPointer(self, Managed::name));
  });
  if (capsule == nullptr) throw nb::python_error();
  managed.context = lent.release();
  return nb::steal(capsule);
}

/// What the producer said before it gave the capsule.
struct Origin {
  Device device;
  bool is_writeable;
  StreamNumber stream;
};

bool is_on(const Tensor& tensor, Device device) {
  constexpr int cpu = 1, cuda = 2, cuda_host = 3, cuda_managed = 13;
  if (tensor.device_type == cpu || tensor.device_type == cuda_host) return device.id() == "cpu";
  return (tensor.device_type == cuda || tensor.device_type == cuda_managed) &&
         device.id() == fmt::format("cuda:{}", tensor.device_id);
}

RawArray raw_array(const Tensor& tensor, const Origin& origin) {
  if (!is_on(tensor, origin.device) || tensor.ndim < 0 || tensor.ndim > most_axes) {
    fail<ValueError>("from_dlpack: a tensor of {} axes on the device ({}, {}) is no array on {}", tensor.ndim,
                     tensor.device_type, tensor.device_id, origin.device.id());
  }
  auto* first = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(tensor.data) + tensor.byte_offset);
  RawArray raw = {first, element_type(tensor), {}, {}, origin.device, origin.is_writeable};
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    raw.shape.push_back(tensor.shape[axis]);
    // This wraps, because some producers divide a negative stride in bytes as if it were unsigned.
    if (tensor.strides != nullptr)
      raw.strides.push_back(static_cast<uint64_t>(tensor.strides[axis]) * raw.dtype.size());
  }
  return raw;
}

template <class Managed>
Array from_capsule(nb::handle capsule, Origin origin, bool may_copy) {
  const auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::name));
  if constexpr (is_versioned<Managed>) {
    if (managed->major != 1) {
      throw nb::buffer_error(fmt::format("from_dlpack: DLPack {} is not supported; 1 is", managed->major).c_str());
    }
    origin.is_writeable &= (managed->flags & Managed::read_only) == 0;
  }
  RawArray raw = raw_array(managed->tensor, origin);
  PyCapsule_SetName(capsule.ptr(), Managed::used_name);
  return import_array(std::move(raw), make_owner(managed, call_deleter<Managed>), origin.stream, may_copy);
}

}  // namespace

void bind_dlpack(nb::module_& module) {
  module.def(
      "to_capsule",
      [](const Output& array, std::pair<int, int> device, StreamNumber stream, bool is_versioned, bool is_copied) {
        return (is_versioned ? to_capsule<VersionedTensor> : to_capsule<LegacyTensor>)(array, device, stream,
                                                                                       is_copied);
      },
      "array"_a, "device"_a, "stream"_a, "is_versioned"_a, "is_copied"_a);
  module.def(
      "from_capsule",
      [](nb::handle capsule, DeviceLike device, bool is_writeable, StreamNumber stream, bool may_copy) {
        const Origin origin = {device, is_writeable, stream};
        if (PyCapsule_IsValid(capsule.ptr(), VersionedTensor::name) != 0) {
          return from_capsule<VersionedTensor>(capsule, origin, may_copy);
        }
        if (PyCapsule_IsValid(capsule.ptr(), LegacyTensor::name) != 0) {
          return from_capsule<LegacyTensor>(capsule, origin, may_copy);
        }
        fail<TypeError>("from_dlpack: __dlpack__ gave {}, not an unused DLPack capsule", nb::repr(capsule).c_str());
      },
      "capsule"_a.none(), "device"_a, "is_writeable"_a, "stream"_a, "may_copy"_a);
}

}  // namespace treadle::python
