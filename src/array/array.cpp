#include "treadle/array/array.hpp"

#include "array/exchange.hpp"
#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle {

using detail::Code;
using detail::fail;
using detail::Stored;
using detail::stored;

void Array::refuse_nothing() {
  fail<ValueError>("this Array holds nothing: it was never given a value, or was moved from");
}

DType Array::dtype() const { return code()->dtype; }

const Shape& Array::shape() const { return code()->shape; }

int64_t Array::shape(int axis) const { return shape()[detail::checked_axis(axis, shape(), "shape")]; }

int64_t Array::size() const { return code()->size; }

Strides Array::strides() const {
  return code()->form == Code::Form::lazy ? detail::row_major_strides(shape())
                                          : static_cast<const Stored&>(*code_).strides;
}

bool Array::is_contiguous() const {
  return code()->form == Code::Form::lazy || static_cast<const Stored&>(*code_).is_contiguous;
}

bool Array::is_writeable() const {
  return code()->form == Code::Form::lazy || static_cast<const Stored&>(*code_).is_writeable;
}

Device Array::device() const { return detail::device_of(*code()); }

void Array::assign(Source source) const {
  detail::CodePointer from = std::move(source).code();
  if (from->form == Code::Form::expression && static_cast<const detail::Expression&>(*from).take_shortcut(*this))
    return;
  // As in NumPy, the source may have more axes, if they lead and have an extent of 1.
  if (const int surplus = static_cast<int>(from->shape.size()) - ndim(); surplus > 0) {
    const Array raised = at(std::vector<Subscript>(surplus, newaxis));
    if (detail::broadcast_shapes(from->shape, raised.shape()) == raised.shape()) {
      return raised.assign(Source(std::move(from)));
    }
  }
  treadle::evaluate(Source(std::move(from)), *this);
}

Array Array::copy(Layout order) const {
  if (order == Layout::fortran) return transpose().copy().transpose();
  Array result = empty(shape(), dtype(), device());
  result.assign(*this);
  return result;
}

Array Array::to_device(Device device) const {
  if (device == this->device()) return *this;
  const detail::StoredPointer from = stored(is_contiguous() ? code() : copy().code());
  Array result = empty(shape(), dtype(), device);
  stored(result.code())->storage->buffer.copy_from(from->storage->buffer, from->end - from->begin, from->offset);
  return result;
}

const Array& Array::evaluate() const {
  stored(code());
  return *this;
}

void Array::read(void* to) const {
  const detail::StoredPointer from = stored(is_contiguous() ? code() : copy().code());
  from->storage->buffer.read(to, from->end - from->begin, from->offset);
}

Scalar Array::item() const {
  if (size() != 1) fail<ValueError>("item: the array has the shape {}; it must have one element", shape());
  std::vector<std::byte> bytes(dtype().size());
  read(bytes.data());
  return {dtype(), bytes.data()};
}

Buffer& Array::buffer() const {
  const std::shared_ptr<detail::Storage>& storage = stored(code())->storage;
  if (is_foreign(*storage)) fail<ValueError>("buffer: this array borrows its memory; get its address from a Loan");
  share(storage);
  return storage->buffer;
}

int64_t Array::offset_bytes() const { return stored(code())->offset; }

void Array::require_dtype(DType dtype) const {
  if (dtype != this->dtype())
    fail<TypeError>("to_vector: the array is of {}, not {}; convert it with astype", this->dtype(), dtype);
}

Array empty(const Shape& shape, DType dtype, Device device) {
  if (!dtype || dtype.kind() == Kind::array) {
    fail<TypeError>("an array cannot be of {}; use a number, vector or struct, and add an axis for a fixed array",
                    dtype);
  }
  int64_t bytes = 0;
  if (__builtin_mul_overflow(element_count(shape), dtype.size(), &bytes)) {
    fail<MemoryError>("an array of {} with the shape {} would take more than 2^63 bytes", dtype, shape);
  }
  return Array(std::make_shared<const Stored>(std::make_shared<detail::Storage>(bytes, device), 0, dtype, shape,
                                              detail::row_major_strides(shape)));
}

Array zeros(const Shape& shape, DType dtype, Device device) {
  Array result = empty(shape, dtype, device);
  stored(result.code())->storage->buffer.zero();
  return result;
}

Array full(const Shape& shape, const Scalar& value, DType dtype, Device device) {
  Array result = empty(shape, dtype, device);
  result.assign(value);
  return result;
}

Array arange(const Range& range, DType dtype, Device device) {
  Array result = empty(range.size(), dtype, device);
  result.assign(Source(range.size(), [&](Value i) { return cast(range.start + i * range.step, dtype); }));
  return result;
}

Array asarray(const void* elements, const Shape& shape, DType dtype, Device device) {
  Array result = empty(shape, dtype, device);
  Buffer& buffer = stored(result.code())->storage->buffer;
  buffer.write(elements, buffer.size());
  return result;
}

}  // namespace treadle
