#include "algorithms/operator.hpp"

#include <limits>

#include "array/expression.hpp"
#include "array/lambda.hpp"
#include "lang/access.hpp"
#include "lang/operations.hpp"

namespace treadle {
namespace detail {
namespace {

std::string without_blanks(std::string text) {
  std::erase(text, ' ');
  return text;
}

bool is_bitwise(Operation operation) {
  return operation == Operation::bitwise_and || operation == Operation::bitwise_or ||
         operation == Operation::bitwise_xor;
}

CodePointer neutral_code(const Source& neutral) {
  if (neutral.size() != 1)
    fail<ValueError>("Operator: the neutral value has the shape {}; it must have one element", neutral.shape());
  return neutral.code();
}

}  // namespace

BoundOperator::BoundOperator(Call& call, const Operator& op, DType dtype)
    : dtype(dtype), is_commutative(op.is_commutative_), op_(op) {
  call.mix(dtype.id() << 8 | static_cast<int>(op.built_in_) << 2 | (op.combine_ != nullptr) << 1 | is_commutative);
  if (!op.combine_) {
    if (dtype == bool_ && op.built_in_ == Operation::add) {
      fail<TypeError>("{}: booleans cannot hold their sum; convert them with astype, or use maximum()", call.label());
    }
    const TypedOperand operands[] = {{dtype}, {dtype}};
    resolve(op.built_in_, operands, Rules::kernels);
    return;
  }
  const DType inputs[] = {dtype, dtype, bool_};
  combine_ = call.bind(*op.combine_, {.in_space = false, .inputs = inputs});
  if (op.neutral_->form == Code::Form::constant) {
    neutral_value_ = convert_argument(static_cast<const Constant&>(*op.neutral_).value, dtype,
                                      [&] { return fmt::format("{}: the neutral value", call.label()); });
    neutral_argument_ = call.scalar(neutral_value_);
  } else {
    neutral_ = call.bind(*op.neutral_, {.in_space = false});
  }
}

Value BoundOperator::across(const Value& a, const Value& b, const Value& is_boundary) const {
  const Location here;
  const Operand first(a), second(b);
  Value result =
      op_.combine_ ? combine_({}, {a, b, is_boundary}) : cast(apply(op_.built_in_, {&first, &second}), dtype);
  if (!result.dtype() || !keeps_kind(result.dtype(), dtype)) {
    fail<TypeError>("{}: the operator must give {}, not {}", combine_.call->label(), dtype, result.dtype());
  }
  result = convert(result, dtype, here);
  const bool restarts_itself = op_.combine_ && op_.combine_->uses_input(2);
  return restarts_itself || Trace::literal(is_boundary) != nullptr ? result : where(is_boundary, b, result);
}

Value BoundOperator::neutral() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (neutral_.code != nullptr) {
    return convert_implicitly(neutral_({cast(0, int64)}), dtype, Loss::precision, "the neutral value", Location());
  }
  if (op_.combine_) return neutral_argument_();
  switch (op_.built_in_) {
    case Operation::add:
    case Operation::bitwise_or:
    case Operation::bitwise_xor: return cast(0, dtype);
    case Operation::bitwise_and: return cast(-1, dtype);
    case Operation::multiply: return cast(1, dtype);
    // Conversion saturates, which gives each integer type's limits.
    case Operation::minimum: return cast(infinity, dtype);
    default: return dtype == bool_ ? cast(0, dtype) : cast(-infinity, dtype);
  }
}

CodePointer BoundOperator::widened(Source values, const Operator& op, const Sink& sink) {
  const DType dtype = working_type(values.dtype(), op, sink);
  return std::move(values).astype(dtype).code();
}

DType BoundOperator::working_type(DType values, const Operator& op, const Sink& sink) {
  const Code& target = *sink.code();
  if (op.combine_ || is_bitwise(op.built_in_)) return values;
  const bool is_wider = target.form == Code::Form::stored && target.dtype != values && widens(values, target.dtype);
  return is_wider ? target.dtype : values;
}

DType sum_type(DType dtype) {
  if (dtype.kind() > Kind::signed_integer) return dtype;
  return dtype.kind() == Kind::unsigned_integer ? uint64 : int64;
}

OperatorSnippets::OperatorSnippets(DType dtype, const Declaration& parameters, const std::string& combine,
                                   const std::string& neutral, const std::shared_ptr<const CUnit>& preamble,
                                   const std::string& label) {
  if (!dtype) fail<TypeError>("{}: it needs a dtype", label);
  // OpenCL C has no operators or literals for complex numbers, so the default sum is spelled out for them.
  const bool is_complex = dtype.kind() == Kind::complex;
  const auto complex_call = [&](const char* call) { return fmt::format("c{}_{}", dtype.element().c_name(), call); };
  this->combine = std::make_shared<const SnippetState>(
      dtype, parameters, is_complex && without_blanks(combine) == "a+b" ? complex_call("add(a, b)") : combine, preamble,
      label, "the operator", std::initializer_list<std::string_view>{"a", "b"});
  this->neutral = std::make_shared<const SnippetState>(
      dtype, parameters, is_complex && without_blanks(neutral) == "0" ? complex_call("new(0, 0)") : neutral, preamble,
      label, "the neutral value");
}

}  // namespace detail

Operator::Operator(detail::Callable lambda, Source neutral) : neutral_(detail::neutral_code(neutral)) {
  if (lambda.takes_view.size() != 2) {
    detail::misuse(lambda.where, "the lambda of an Operator takes two values, not {}", lambda.takes_view.size());
  }
  combine_ = detail::consumer(std::move(lambda), "the lambda of an Operator", false);
}

Operator::Operator(const Snippet& snippet, std::vector<Argument> arguments, Source neutral)
    : Operator(std::make_shared<const detail::BoundSnippet>(snippet.state(), arguments, false, nullptr,
                                                            detail::BoundSnippet::operator_inputs),
               detail::neutral_code(neutral)) {}

}  // namespace treadle
