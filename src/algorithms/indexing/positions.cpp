#include "algorithms/indexing/positions.hpp"

#include "algorithms/faults.hpp"
#include "array/expression.hpp"
#include "array/views.hpp"
#include "core/layout.hpp"
#include "lang/access.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Lets code that needs an index space be reached at any flat index of its own shape.
class InOwnSpace final : public Code {
 public:
  explicit InOwnSpace(CodePointer code) : Code(Form::other, code->dtype, code->shape), code_(std::move(code)) {}

  void bind(Call& call, const Binding& /*binding*/) const override { call.use_over(*code_, {}, shape); }
  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    return cursor.emit_at(*code_, index.flat);
  }

 private:
  CodePointer code_;
};

/// Reads or writes elements at Positions. A bad index reads as zero, and writes nothing.
class Redirected final : public Code {
 public:
  Redirected(CodePointer elements, CodePointer positions)
      : Code(Form::other, elements->dtype, positions->shape),
        elements_(std::move(elements)),
        positions_(std::move(positions)) {}

  void bind(Call& call, const Binding& binding) const override {
    call.use_code(binding.in_space ? positions_ : std::make_shared<const InOwnSpace>(positions_)).bind(call, {});
    call.use_over(*elements_, {.is_sink = binding.is_sink, .inputs = binding.inputs}, elements_->shape);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const Value position = cursor.code().emit(cursor, index, {});
    Var value(dtype);
    if_(position >= 0, [&] {
      const Value element = cursor.emit_at(*elements_, position, inputs);
      if (element.dtype()) value = element;
    });
    return value;
  }

 private:
  CodePointer elements_, positions_;
};

bool is_array(const Code& code) { return code.form == Code::Form::stored || code.form == Code::Form::lazy; }

}  // namespace

Positions::Positions(std::string_view operation, Device device, Walk walk)
    : Code(Form::other, int64, walk.shape),
      operation(operation),
      device(device),
      grid_(std::make_shared<Storage>(0, device), 0, uint8, shape, std::move(walk.steps)),
      first_(walk.first),
      indexed_(std::move(walk.indexed)) {
  for (const IndexedAxis& axis : indexed_) {
    if (axis.extent == 0 && size > 0) {
      fail<IndexError>("{}: the indices of shape {} point into an axis of length 0", operation, axis.indices->shape);
    }
  }
}

void Positions::bind(Call& call, const Binding& /*binding*/) const {
  call.mix(Key().add("positions").add(indexed_.size()));
  call.use_array(grid_, {.pass = Pass::element});
  call.use_integer(first_);
  Faults::bind(call, Faults::bad_index, operation);
  for (const IndexedAxis& axis : indexed_) {
    axis.indices->bind(call, {});
    call.use_integer(axis.extent);
    call.mix(axis.step == 1);
    if (axis.step != 1) call.use_integer(axis.step);
  }
}

Value Positions::emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const {
  const Value offset = cast(cursor.offset(index), int64);
  Value position = offset + cursor.scalar(), is_valid = true;
  const Faults faults(cursor);
  for (const IndexedAxis& axis : indexed_) {
    const Value chosen = axis.indices->emit(cursor, index, {});
    const Faults::Position along = faults.locate(chosen, cursor.scalar());
    const Value at = where(along.is_valid, along.at, 0);
    position = position + (axis.step == 1 ? at : at * cursor.scalar());
    is_valid = is_valid & along.is_valid;
  }
  return where(is_valid, position, -1);
}

Source gathered(CodePointer values, PositionsPointer positions) {
  return Source(std::make_shared<const Redirected>(std::move(values), std::move(positions)));
}

Sink scattered(const Array& array, PositionsPointer positions) {
  StoredPointer target = stored(array.code());
  if (!target->is_writeable) refuse_write(positions->operation, *target);
  return Sink(std::make_shared<const Redirected>(std::move(target), std::move(positions)));
}

Array read_at(CodePointer values, const PositionsPointer& positions) {
  Array result = empty(positions->shape, values->dtype, positions->device);
  copy(gathered(std::move(values), positions), result);
  return result;
}

void write_at(const Array& array, const PositionsPointer& positions, Source values) {
  const Sink sink = scattered(array, positions);
  copy(Source(fitted(positions->operation, std::move(values), array.dtype(), positions->shape, array.device())), sink);
}

Array materialized(CodePointer code, Device device) {
  if (is_array(*code)) return Array(stored(code));
  Array result = empty(code->shape, code->dtype, device);
  copy(Source(std::move(code)), result);
  return result;
}

// Lambdas and snippets cannot broadcast, and storing an expression spares computing it again for each repeat.
CodePointer spread_over(CodePointer code, const Shape& shape, Device device, int trailing) {
  if (code->shape == shape || code->form == Code::Form::constant) return code;
  Window window(materialized(std::move(code), device));
  for (int k = 0; k < trailing; ++k) window.insert_axis(static_cast<int>(window.shape.size()), 1, 0);
  while (window.shape.size() > shape.size()) window.remove_axis(0);
  return window.array().code();
}

CodePointer fitted(std::string_view operation, Source values, DType dtype, const Shape& shape, Device device) {
  CodePointer code = std::move(values).code();
  if (code->form == Code::Form::constant) {
    const auto describe = [&] { return fmt::format("{}: the array", operation); };
    return std::make_shared<const Constant>(
        convert_argument(static_cast<const Constant&>(*code).value, dtype, describe));
  }
  if (!keeps_kind(code->dtype, dtype)) {
    fail<TypeError>("{}: an array of {} cannot take values of {}; convert them with astype", operation, dtype,
                    code->dtype);
  }
  // As in NumPy, the values may have more axes, if those lead and have an extent of 1.
  Shape padded;
  padded.resize(code->shape.size() - std::min(code->shape.size(), shape.size()), 1);
  padded.append(shape.begin(), shape.end());
  if (broadcast_shapes(code->shape, padded) != padded) {
    fail<ValueError>("{}: values of shape {} do not broadcast to the indexed shape {}", operation, code->shape, shape);
  }
  return spread_over(std::move(code), shape, device);
}

Device device_for(std::string_view operation, const Code& a, const Code& b) {
  if (is_array(a) && is_array(b) && device_of(a) == device_of(b)) return device_of(a);
  Call call(operation, a.shape);
  call.source(a);
  call.source(b, b.shape);
  return call.device();
}

void require_indices(std::string_view operation, const Code& indices) {
  if (indices.dtype.is_integer()) return;
  fail<TypeError>("{}: the indices are of {}, but must be integers; {}", operation, indices.dtype,
                  indices.dtype == bool_ ? "a mask goes to getitem or setitem" : "convert them with astype");
}

}  // namespace treadle::detail
