#include "treadle/array/ufunc.hpp"

#include <list>

#include "array/call.hpp"
#include "array/formula.hpp"
#include "array/fusion.hpp"
#include "array/lambda.hpp"
#include "core/spin_lock.hpp"
#include "lang/snippet.hpp"
#include "runtime/fork_safe_mutex.hpp"

namespace treadle {
namespace detail {

class UfuncState {
 public:
  UfuncState(Callable lambda, std::string name, std::vector<DType> declared = {})
      : lambda(std::move(lambda)), name(std::move(name)), declared(std::move(declared)) {}

  const TracedLambda& traced_for(std::span<const DType> types) const {
    const std::lock_guard<std::mutex> tracing(mutex_);
    for (const auto& [known, traced] : instances_) {
      if (std::ranges::equal(types, known)) return traced;
    }
    TracedLambda traced = trace_lambda(lambda, name.c_str(), types);
    if (!traced.code->dtype) misuse(lambda.where, "{} must return a value", name);
    // A lazy array must not fail long after it is made, so binding refuses writes to captured arrays now.
    Call(name, {}).bind(*traced.code, {.in_space = false});
    const std::lock_guard delays_forks(SpinLock::of(this));
    return instances_.emplace_back(std::vector(types.begin(), types.end()), std::move(traced)).second;
  }

  const Callable lambda;
  const std::string name;
  /// The types of a snippet's parameters.
  const std::vector<DType> declared;

 private:
  mutable ForkResetMutex mutex_;
  mutable std::list<std::pair<std::vector<DType>, TracedLambda>> instances_;
};

namespace {

class AppliedUfunc final : public Expression {
 public:
  /// The first `arity` operands are passed to the function; the rest are the arrays that it captured.
  AppliedUfunc(CodePointer function, size_t arity, const Outline& outline, Operands&& operands)
      : Expression(function->dtype, outline, std::move(operands)), function_(std::move(function)), arity_(arity) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(tag_of(*this) + arity_);
    call.forbid_contraction();
    for (size_t k = 0; k < arity_; ++k) operands[k]->bind(call, {.in_space = binding.in_space});
    function_->bind(call, {.in_space = false});
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    std::vector<Value> values;
    for (size_t k = 0; k < arity_; ++k) values.push_back(operands[k]->emit(cursor, index, {}));
    return function_->emit(cursor, index, values);
  }

 private:
  CodePointer function_;
  size_t arity_;
};

/// The type in which a lambda gets a C++ number. Its kind stays, so that a count beside real arrays is an integer.
DType type_for_number(const Scalar& number, std::span<const ArrayOperand> operands) {
  const DType own = number.dtype();
  DType peers;
  for (const ArrayOperand& operand : operands) {
    const DType other = operand.code ? real_type(lane_type(operand.code->dtype)) : bool_;
    if (own.is_floating() ? other.is_floating() : own.is_integer() && other.is_integer()) {
      peers = peers ? result_type(peers, other) : other;
    }
  }
  if (!peers || peers.is_integer() != own.is_integer() || !fits(number, peers)) return own;
  return own.kind() == Kind::complex ? complex_type(peers) : peers;
}

std::shared_ptr<const UfuncState> state_for(const Snippet& snippet) {
  const SnippetState& state = *snippet.state();
  if (!state.result) fail<TypeError>("Ufunc: {} has no value; give the Snippet a result type", state.label);
  std::vector<DType> declared;
  for (const Declared& parameter : state.parameters) {
    if (parameter.is_array) {
      fail<TypeError>("Ufunc: '{}' of {} is a pointer; declare it as one element", parameter.name, state.label);
    }
    declared.push_back(parameter.dtype);
  }
  Callable lambda;
  lambda.takes_view.resize(declared.size());
  lambda.body = [snippet](std::span<const Traced> values) { return snippet.call({values.begin(), values.end()}); };
  return std::make_shared<const UfuncState>(std::move(lambda), state.label, std::move(declared));
}

}  // namespace
}  // namespace detail

Ufunc::Ufunc(detail::Callable lambda, std::string name)
    : state_(std::make_shared<const detail::UfuncState>(std::move(lambda), std::move(name))) {}

Ufunc::Ufunc(const Snippet& snippet) : state_(detail::state_for(snippet)) {}

Array Ufunc::call(std::span<const ArrayOperand> operands) const {
  const std::string& name = state_->name;
  const size_t arity = state_->lambda.takes_view.size();
  if (operands.size() != arity || arity == 0) {
    detail::fail<TypeError>("{}: it takes {} operands, but got {}{}", name, arity, operands.size(),
                            arity == 0 ? "; a Ufunc needs one at least" : "");
  }
  detail::Operands codes;
  detail::SmallVector<DType, 4> types;
  for (size_t k = 0; k < arity; ++k) {
    const detail::Typed own = detail::type_of(operands[k], name);
    const DType as_scalar = !state_->declared.empty() ? state_->declared[k]
                            : own.weak                ? detail::type_for_number(operands[k].scalar, operands)
                                                      : own.dtype;
    types.push_back(codes.emplace_back(detail::code_of(operands[k], as_scalar, name))->dtype);
  }

  const detail::TracedLambda& traced = state_->traced_for(types);
  detail::Weight own{.nodes = 1, .scalar_bytes = traced.scalar_bytes};
  // A captured array brings a pointer, an offset, and an extent and a stride for each axis.
  for (const detail::StoredPointer& array : traced.arrays) own.scalar_bytes += 16 * (1 + array->shape.size());
  for (const ArrayOperand& operand : operands) {
    if (!operand.code || traced.arrays.empty()) continue;
    const Device device = detail::device_of(*operand.code), captured = traced.arrays[0]->device();
    if (device != captured) detail::refuse_mixed_devices(name, device, captured);
  }
  const detail::Outline outline = detail::gather(name, codes, own);
  codes.append(traced.arrays.begin(), traced.arrays.end());
  return detail::defer(std::make_shared<const detail::AppliedUfunc>(traced.code, arity, outline, std::move(codes)));
}

}  // namespace treadle
