#include "algorithms/axes/order.hpp"

#include "array/call.hpp"
#include "array/expression.hpp"
#include "core/layout.hpp"

namespace treadle::detail {
namespace {

bool is_ascending(const AxisList& order) { return std::is_sorted(order.begin(), order.end()); }

class Transposed final : public Code {
 public:
  Transposed(CodePointer code, const Shape& own_shape, const AxisList& order)
      : Code(Form::other, code->dtype, permuted(own_shape, order)),
        code_(std::move(code)),
        own_shape_(own_shape),
        extents_(shape),
        steps_(permuted(row_major_strides(own_shape), order)) {
    merge_axes(extents_, std::span(&steps_, 1));
  }

  void bind(Call& call, const Binding& binding) const override {
    call.mix(extents_.size() << 8 | 'T');
    for (size_t axis = extents_.size(); axis-- > 0;) call.use_integer(extents_[axis]), call.use_integer(steps_[axis]);
    call.use_over(*code_, {.is_sink = binding.is_sink, .inputs = binding.inputs}, own_shape_);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    Value rest = index.flat, own = cast(0, int64);
    for (size_t axis = extents_.size(); axis-- > 0;) {
      const Value extent = cursor.scalar(), step = cursor.scalar(), quotient = axis > 0 ? rest / extent : Value(0);
      own = own + (rest - quotient * extent) * step;
      rest = quotient;
    }
    return cursor.emit_at(*code_, own, inputs);
  }

  bool uses_input(size_t position) const override { return code_->uses_input(position); }

 private:
  CodePointer code_;
  Shape own_shape_, extents_;
  /// How far the code's own flat index moves along each of the merged extents.
  Strides steps_;
};

class Reshaped final : public Code {
 public:
  Reshaped(CodePointer code, const Shape& shape) : Code(Form::other, code->dtype, shape), code_(std::move(code)) {}

  void bind(Call& call, const Binding& binding) const override {
    if (binding.in_space) require_call_shape(*this, call);
    call.mix(tag_of(*this));
    call.use_over(*code_, {.is_sink = binding.is_sink, .inputs = binding.inputs}, code_->shape);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    return cursor.emit_at(*code_, index.flat, inputs);
  }

 private:
  CodePointer code_;
};

}  // namespace

AxisList memory_order(const Code& code) {
  AxisList order = all_axes_of(code.shape);
  if (is_in_memory_order(code)) return order;
  const Strides& strides = static_cast<const Stored&>(code).strides;
  // An axis that stays on one element goes first, so that the last one moves through memory.
  const auto weight = [&](int axis) {
    return code.shape[axis] == 1 || strides[axis] == 0 ? INT64_MAX : std::abs(strides[axis]);
  };
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return weight(a) > weight(b); });
  return order;
}

Shape permuted(const Shape& shape, const AxisList& order) {
  Shape result;
  for (const int axis : order) result.push_back(shape[axis]);
  return result;
}

CodePointer transposed(CodePointer code, const Shape& shape, const AxisList& order) {
  if (is_ascending(order)) return code;
  if (code->form != Code::Form::stored || !(code->shape == shape)) {
    return std::make_shared<const Transposed>(std::move(code), shape, order);
  }
  return Array(std::move(code)).transpose({order.begin(), order.end()}).code();
}

CodePointer reshaped(CodePointer code, const Shape& shape) {
  if (code->shape == shape) return code;
  if (code->form == Code::Form::stored && stored(code)->is_contiguous) return Array(code).reshape(shape).code();
  return std::make_shared<const Reshaped>(std::move(code), shape);
}

CodePointer in_own_space(const CodePointer& code) { return std::make_shared<const Reshaped>(code, code->shape); }

Array empty_in_order(const Shape& shape, const AxisList& order, DType dtype, Device device) {
  if (is_ascending(order)) return empty(shape, dtype, device);
  std::vector<int> inverse(order.size());
  for (int place = 0; place < order.size(); ++place) inverse[order[place]] = place;
  return empty(permuted(shape, order), dtype, device).transpose(inverse);
}

}  // namespace treadle::detail
