#include "plan/computations/reshaped.hpp"

#include "array/call.hpp"
#include "array/expression.hpp"

namespace treadle::detail {
namespace {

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

CodePointer reshaped(CodePointer code, const Shape& shape) {
  if (code->shape == shape) return code;
  if (code->form == Code::Form::stored && stored(code)->is_contiguous) return Array(code).reshape(shape).code();
  return std::make_shared<const Reshaped>(std::move(code), shape);
}

}  // namespace treadle::detail
