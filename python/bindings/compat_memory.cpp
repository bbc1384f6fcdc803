// For treadle.compat.pyopencl: memory without a type, as OpenCL has it, and arrays that are placed in it by bytes.

#include "compat_memory.hpp"

#include <nanobind/ndarray.h>

#include "array.hpp"

namespace treadle::python {
namespace {

using detail::Stored;
using detail::StoredPointer;

Array whole_storage(const Output& array) {
  const auto storage = detail::stored(array.code())->storage;
  return Array(std::make_shared<const Stored>(storage, 0, uint8, Shape{storage->buffer.size()}, Strides{1}));
}

/// Whether all elements lie within `room` bytes. The sums cannot overflow, since each term is tested against the room.
bool fits(const Shape& shape, const Strides& strides, int64_t element_size, int64_t offset, int64_t room) {
  if (offset < 0 || offset > room) return false;
  int64_t before = offset, after = room - offset - element_size;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t steps = shape[axis] - 1, stride = strides[axis];
    if (steps == 0) continue;
    if (stride > after / steps || stride < -(before / steps)) return false;
    (stride < 0 ? before : after) -= std::abs(stride) * steps;
  }
  return after >= 0;
}

Array placed(const Output& bytes, DType dtype, const Shape& shape, const std::vector<int64_t>& byte_strides,
             int64_t offset) {
  const StoredPointer memory = detail::stored(bytes.code());
  if (!memory->is_contiguous || !dtype || dtype.kind() == Kind::array) {
    fail<TypeError>("an array of {} cannot be placed in this memory", dtype);
  }
  if (byte_strides.size() != shape.size()) {
    fail<ValueError>("the shape {} needs {} strides, not {}", shape, shape.size(), byte_strides.size());
  }
  if (element_count(shape) == 0) return empty(shape, dtype, memory->device());

  Strides strides(byte_strides.begin(), byte_strides.end());
  const int64_t room = memory->end - memory->begin;
  if (!fits(shape, strides, dtype.size(), offset, room)) {
    fail<ValueError>("an array of {} with the shape {}, strides {} and offset {} does not fit in a buffer of {} bytes",
                     dtype, shape, strides, offset, room);
  }
  if (std::ranges::any_of(strides, [&](int64_t stride) { return stride % dtype.size() != 0; })) {
    fail<ValueError>("an array of {} needs strides that are multiples of {}, not {}", dtype, dtype.size(), strides);
  }
  for (int64_t& stride : strides) stride /= dtype.size();
  return retyped(*memory, offset, dtype, shape, std::move(strides));
}

void zero_bytes(const Output& bytes) {
  const StoredPointer memory = detail::stored(bytes.code());
  if (!memory->is_contiguous || memory->end - memory->begin != memory->storage->buffer.size()) return bytes.assign(0);
  memory->storage->evaluate_readers();
  memory->storage->buffer.zero();
}

void write_bytes(const Output& bytes, const nb::ndarray<const uint8_t, nb::c_contig, nb::device::cpu>& host) {
  const Unlocked copying;
  const StoredPointer memory = detail::stored(bytes.code());
  const int64_t size = memory->size * memory->dtype.size();
  if (!memory->is_contiguous || size != host.nbytes()) {
    fail<ValueError>("{} bytes from the host do not fill dense memory of {}", host.nbytes(), size);
  }
  if (!memory->is_writeable) detail::refuse_write("enqueue_copy", *memory);
  memory->storage->evaluate_readers();
  memory->storage->buffer.write(host.data(), size, memory->offset);
}

}  // namespace

Array retyped(const Stored& memory, int64_t offset, DType dtype, const Shape& shape, Strides strides) {
  const int64_t start = memory.offset + offset;
  if (start % dtype.alignment() != 0) {
    fail<ValueError>("memory at the offset {} is not aligned for {}, which needs a multiple of {}", start, dtype,
                     dtype.alignment());
  }
  return Array(
      std::make_shared<const Stored>(memory.storage, start, dtype, shape, std::move(strides), memory.is_writeable));
}

void bind_compat_memory(nb::module_& module) {
  module.def("whole_storage", &whole_storage, unlocked, "All bytes of the memory that an array is a view of.");
  module.def(
      "storage_offset", [](const Output& array) { return detail::stored(array.code())->offset; }, unlocked,
      "Where in that memory its first element is.");
  module.def(
      "share_storage",
      [](const Output& a, const Output& b) {
        return detail::stored(a.code())->storage == detail::stored(b.code())->storage;
      },
      unlocked);
  module.def("write_bytes", &write_bytes);
  module.def("zero_bytes", &zero_bytes, unlocked, "Needs no kernel if they are all of their memory.");
  module.def("placed", &placed, unlocked, "A view of bytes, with a dtype, a shape, strides and an offset.");
}

}  // namespace treadle::python
