#include "array/expression.hpp"

#include "array/fusion.hpp"
#include "array/recording.hpp"
#include "core/spin_lock.hpp"
#include "runtime/interrupt.hpp"
#include "treadle/array/source.hpp"

namespace treadle::detail {

void Constant::bind(Call& call, const Binding& /*binding*/) const { call.use_scalar(value); }

Value Constant::emit(Cursor& cursor, const Index& /*index*/, std::span<const Value> /*inputs*/) const {
  return cursor.scalar();
}

Lazy::Lazy(CodePointer expression, Device device, Weight weight)
    : Code(Form::lazy, expression->dtype, expression->shape, expression->size),
      device(device),
      weight(weight),
      recording_(Recording::current_serial()),
      expression_(std::move(expression)) {}

void Lazy::bind(Call& call, const Binding& binding) const { call.use_code(current()).bind(call, binding); }

Value Lazy::emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const {
  return cursor.code().emit(cursor, index, inputs);
}

CodePointer Lazy::current() const {
  if (recording_ != Recording::current_serial()) [[unlikely]]
    return evaluate();
  const std::lock_guard lock(SpinLock::of(this));
  return expression_;
}

StoredPointer Lazy::evaluate() const {
  const auto evaluating = lock_interruptibly(evaluation_mutex_);
  if (!is_evaluated()) {
    Recording* maker = Recording::with_serial(recording_);
    const Recording::Scope scope(maker);
    // What outlives its recording has no values, but must not keep its operands from being written.
    const bool is_stray = recording_ != 0 && maker == nullptr;
    const Array result =
        is_stray ? stand_in(dtype, shape, row_major_strides(shape), 0, device) : empty(shape, dtype, device);
    if (!is_stray) result.assign(Source(expression_));
    CodePointer code = result.code();
    const std::lock_guard lock(SpinLock::of(this));
    expression_.swap(code);
    is_evaluated_.store(true, std::memory_order_release);
  }
  return std::static_pointer_cast<const Stored>(expression_);
}

Device device_of(const Code& array) {
  return array.form == Code::Form::lazy ? static_cast<const Lazy&>(array).device
                                        : static_cast<const Stored&>(array).device();
}

Device device_for(std::string_view operation, const Code& a, const Code& b) {
  if (is_array(a) && is_array(b) && device_of(a) == device_of(b)) return device_of(a);
  Call call(operation, a.shape);
  call.source(a);
  call.source(b, b.shape);
  return call.device();
}

CodePointer unwrap(CodePointer code) {
  return code->form == Code::Form::lazy ? static_cast<const Lazy&>(*code).current() : std::move(code);
}

int64_t argument_bytes(const Code& code, size_t rank) { return weight_of(code).argument_bytes(rank); }

}  // namespace treadle::detail
