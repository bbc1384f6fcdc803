// concatenate and stack. Both see the result as a matrix, of which each part fills some columns.

#include "array/call.hpp"
#include "array/divisor.hpp"
#include "array/formula.hpp"
#include "array/settings.hpp"
#include "core/finer_errors.hpp"
#include "core/layout.hpp"
#include "treadle/array/manipulation.hpp"

namespace treadle {
namespace detail {
namespace {

/// A part of up to this many bytes costs less to copy than to launch a kernel for.
constexpr int64_t small_bytes_on_gpu = 256 << 10, small_bytes_on_cpu = 1 << 10;
/// A GPU wastes most of each memory transaction on rows shorter than this.
constexpr int64_t short_row_bytes = 64;
constexpr size_t most_parts_in_a_kernel = 16;

using Parts = std::span<const Code* const>;

/// Neighbouring parts as one matrix.
class Joined final : public Code {
 public:
  Joined(Parts parts, DType dtype, const Shape& matrix) : Code(Form::other, dtype, matrix), parts_(parts) {}

  void bind(Call& call, const Binding& /*binding*/) const override {
    call.mix(tag_of(*this) + parts_.size());
    call.mix(dtype.id());
    call.use_integer(shape[1]);
    Divisor::bind(call, shape[1]);
    for (const Code* part : parts_) {
      call.use_integer(part->size / shape[0]);
      call.use_over(*part, {}, part->shape);
    }
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    const Divisor::Division place = Divisor::divide(cursor, index.flat, cursor.scalar());
    const Value& row = place.quotient;
    Value column = place.remainder;
    Var element(dtype);
    for (const Code* part : parts_) {
      const Value width = cursor.scalar();
      if_(cast(column, uint64) < cast(width, uint64),
          [&] { element = cast(cursor.emit_at(*part, row * width + column), dtype); });
      column = column - width;
    }
    return element;
  }

 private:
  Parts parts_;
};

bool is_dense(const Code& code) {
  return code.form == Code::Form::stored && static_cast<const Stored&>(code).is_contiguous;
}

/// How many of the first parts share a launch. They must be alike, or a long list would need a kernel for each mixture.
size_t count_joined(Parts parts, const Array& matrix) {
  const bool is_gpu = matrix.device().capabilities().prefers_tiles;
  const Code& first = *parts[0];
  size_t count = 0;
  for (int64_t bytes = 0; count < std::min(parts.size(), most_parts_in_a_kernel); ++count) {
    const Code& part = *parts[count];
    const int64_t size = part.size * matrix.dtype().size();
    const bool is_slight =
        is_gpu ? size <= small_bytes_on_gpu || size / matrix.shape(0) < short_row_bytes : size <= small_bytes_on_cpu;
    // The arguments of a lambda or snippet are not known.
    if (!is_slight || part.form == Code::Form::other) break;
    if (part.form != first.form || part.dtype != first.dtype || is_dense(part) != is_dense(first)) break;
    const size_t rank = is_dense(part) ? 0 : part.shape.size();
    bytes += argument_bytes(part, rank) + 24 * rank + 8;
    if (bytes > settings().fusion_bytes) break;
  }
  return std::max<size_t>(count, 1);
}

Device common_device(std::string_view name, const std::vector<Source>& parts) {
  std::optional<Device> device;
  for (const Source& part : parts) {
    if (!is_array(*part.code())) continue;
    const Device own = device_of(*part.code());
    if (device && own != *device) refuse_mixed_devices(name, *device, own);
    device = own;
  }
  if (device) return *device;
  // Only a Source with arrays has another device than the current one.
  for (const Source& part : parts) {
    if (const Device own = device_for(*part.code()); own != Device::current()) return own;
  }
  return Device::current();
}

Array join(std::string_view name, const std::vector<Source>& sources, const Shape& shape, int axis) {
  std::vector<Typed> types;
  std::vector<const Code*> filled;
  for (const Source& source : sources) {
    types.push_back({source.dtype()});
    if (source.size() > 0) filled.push_back(source.code().get());
  }
  Array result = empty(shape, common_type(name, types), common_device(name, sources));
  if (filled.empty()) return result;

  const int64_t rows = element_count(Shape(shape.begin(), shape.begin() + axis));
  const Array matrix = result.reshape({rows, -1});
  int64_t column = 0;
  for (Parts rest = filled; !rest.empty();) {
    const Parts parts = rest.first(count_joined(rest, matrix));
    const int64_t begin = column;
    for (const Code* part : parts) column += part->size / rows;
    const Array target = matrix.slice({begin, column}, 1);
    if (parts.size() == 1) {
      target.reshape(parts[0]->shape).assign(Source(borrow(*parts[0])));
    } else {
      const Joined joined(parts, result.dtype(), target.shape());
      target.assign(Source(borrow(joined)));
    }
    rest = rest.subspan(parts.size());
  }
  return result;
}

}  // namespace
}  // namespace detail

Array concatenate(const std::vector<Source>& parts, int axis) {
  if (parts.empty()) detail::fail<ValueError>("concatenate: it needs one part at least");
  Shape shape = parts[0].shape();
  axis = detail::checked_axis(axis, shape, "concatenate");
  int64_t extent = 0;
  for (const Source& part : parts) {
    if (part.shape().size() == shape.size()) shape[axis] = part.shape()[axis];
    if (part.shape() != shape) {
      detail::fail<ValueError>("concatenate: part {} has the shape {} and part 0 has {}; only axis {} may differ",
                               &part - parts.data(), part.shape(), parts[0].shape(), axis);
    }
    if (__builtin_add_overflow(extent, shape[axis], &extent)) {
      detail::fail<ValueError>("concatenate: axis {} would be longer than 2^63 - 1", axis);
    }
  }
  shape[axis] = extent;
  return detail::join("concatenate", parts, shape, axis);
}

Array stack(const std::vector<Source>& parts, int axis) {
  if (parts.empty()) detail::fail<ValueError>("stack: it needs one part at least");
  for (const Source& part : parts) {
    if (part.shape() == parts[0].shape()) continue;
    detail::fail<ValueError>("stack: part {} has the shape {} and part 0 has {}; they must be equal",
                             &part - parts.data(), part.shape(), parts[0].shape());
  }
  Shape shape = parts[0].shape();
  const int rank = static_cast<int>(shape.size()) + 1;
  if (axis < -rank || axis >= rank) detail::fail<detail::AxisError>("stack: there is no axis {} among {}", axis, rank);
  axis = (axis + rank) % rank;
  shape.push_back(static_cast<int64_t>(parts.size()));
  std::rotate(shape.begin() + axis, shape.end() - 1, shape.end());
  return detail::join("stack", parts, shape, axis);
}

}  // namespace treadle
