#include "algorithms/indexing/positions.hpp"

#include "algorithms/axes/order.hpp"
#include "algorithms/faults.hpp"
#include "algorithms/indexing/tuning.hpp"
#include "array/expression.hpp"
#include "array/views.hpp"
#include "core/layout.hpp"
#include "lang/access.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Reads or writes elements at Positions. A bad index reads as zero, and writes nothing.
class Redirected final : public Code {
 public:
  Redirected(CodePointer elements, CodePointer positions)
      : Code(Form::other, elements->dtype, positions->shape),
        elements_(std::move(elements)),
        positions_(std::move(positions)) {}

  void bind(Call& call, const Binding& binding) const override {
    call.use_code(binding.in_space ? positions_ : in_own_space(positions_)).bind(call, {.in_space = binding.in_space});
    call.use_over(*elements_, {.is_sink = binding.is_sink, .inputs = binding.inputs}, elements_->shape);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const Value position = cursor.code().emit(cursor, index, {});
    Var value(dtype);
    if_(position[1], [&] {
      const Value element = cursor.emit_at(*elements_, position[0], inputs);
      if (element.dtype()) value = element;
    });
    return value;
  }

 private:
  CodePointer elements_, positions_;
};

DType position_type() {
  static const DType dtype = tuple_type(std::array{int64, bool_});
  return dtype;
}

bool is_large_on_cpu(const Positions& positions) {
  return !positions.device.capabilities().prefers_tiles && positions.size >= indexing_tuning().least_part;
}

}  // namespace

Positions::Positions(std::string_view operation, Device device, Walk walk)
    : Code(Form::other, position_type(), walk.shape),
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
  call.mix(Key().add("positions").add(indexed_.size() << 1 | (starts_ != nullptr)));
  call.use_array(grid_, {.pass = Pass::element});
  call.use_integer(first_);
  if (starts_) return starts_->bind(call, {});
  Faults::bind(call, Faults::bad_index, operation);
  for (const IndexedAxis& axis : indexed_) {
    axis.indices->bind(call, {});
    call.use_integer(axis.extent);
    call.mix(axis.step == 1);
    if (axis.step != 1) call.use_integer(axis.step);
  }
}

Value Positions::emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const {
  const Value walked = cast(cursor.offset(index), int64), offset = walked + cursor.scalar();
  // The sums are unsigned, since those of bad indices may overflow.
  Value position = cast(offset, uint64), is_valid = true;
  if (starts_) {
    const Value start = starts_->emit(cursor, index, {});
    return tuple({cast(position + cast(start[0], uint64), int64), start[1]});
  }
  const Faults faults(cursor);
  for (const IndexedAxis& axis : indexed_) {
    const Value chosen = axis.indices->emit(cursor, index, {});
    const Faults::Position along = faults.locate(chosen, cursor.scalar());
    const Value at = cast(along.at, uint64);
    position = position + (axis.step == 1 ? at : at * cast(cursor.scalar(), uint64));
    is_valid = is_valid & along.is_valid;
  }
  return tuple({cast(position, int64), is_valid});
}

PositionsPointer Positions::settled(PositionsPointer positions) {
  const Device device = positions->device;
  if (!is_large_on_cpu(*positions)) return positions;
  Shape common;
  for (const IndexedAxis& axis : positions->indexed_) common = broadcast_shapes(common, axis.indices->shape).value();
  if (positions->size / element_count(common) < indexing_tuning().least_long_row) return positions;

  Walk indices_alone{.indexed = positions->indexed_};
  for (const int64_t extent : common) indices_alone.add_axis(extent, 0);
  const Walk rest{positions->shape, positions->grid_.strides, positions->first_};
  auto result = std::make_shared<Positions>(positions->operation, device, rest);
  result->starts_ =
      materialized(std::make_shared<const Positions>(positions->operation, device, indices_alone), device).code();
  return result;
}

PositionsPointer Positions::of_short_rows(int64_t count) const {
  const int64_t width = shape.empty() ? 0 : shape.back();
  if (width < 2 || width >= indexing_tuning().least_long_row || grid_.strides.back() != 1) return nullptr;
  Walk rows{shape, grid_.strides, first_, indexed_};
  rows.shape.back() = 1, rows.steps.back() = 0;
  bool is_whole = count % width == 0;
  const auto count_rows = [&](int64_t& elements) { is_whole &= elements % width == 0, elements /= width; };
  count_rows(rows.first);
  for (int64_t& step : rows.steps) count_rows(step);
  for (IndexedAxis& axis : rows.indexed) {
    count_rows(axis.step);
    is_whole &= axis.indices->shape.empty() || axis.indices->shape.back() == 1;
  }
  return is_whole ? std::make_shared<const Positions>(operation, device, std::move(rows)) : nullptr;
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
  const bool is_dense = values->form == Code::Form::stored && static_cast<const Stored&>(*values).is_contiguous;
  // A CPU keeps far more cache misses in flight if a short row moves as one element.
  if (const PositionsPointer rows =
          is_dense && is_large_on_cpu(*positions) ? positions->of_short_rows(values->size) : nullptr) {
    const int64_t width = result.shape(-1);
    const DType row = tuple_type(std::vector(width, values->dtype));
    evaluate(gathered(Array(values).reshape({-1, width}).view(row).code(), rows), result.view(row));
  } else {
    evaluate(gathered(std::move(values), Positions::settled(positions)), result);
  }
  return result;
}

void write_at(const Array& array, const PositionsPointer& positions, Source values) {
  const Source checked(
      fitted(positions->operation, std::move(values), array.dtype(), positions->shape, array.device()));
  evaluate(checked, scattered(array, Positions::settled(positions)));
}

Array materialized(CodePointer code, Device device) {
  if (is_array(*code)) return Array(stored(code));
  Array result = empty(code->shape, code->dtype, device);
  evaluate(Source(std::move(code)), result);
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

void require_indices(std::string_view operation, const Code& indices) {
  if (indices.dtype.is_integer()) return;
  fail<TypeError>("{}: the indices are of {}, but must be integers; {}", operation, indices.dtype,
                  indices.dtype == bool_ ? "a mask goes to getitem or setitem" : "convert them with astype");
}

}  // namespace treadle::detail
