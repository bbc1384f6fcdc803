// The operations that arrays share with traced values, and conversions.

#include "array/call.hpp"
#include "array/formula.hpp"
#include "array/fusion.hpp"
#include "core/symbols.hpp"
#include "lang/access.hpp"
#include "lang/operations.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {
namespace detail {
namespace {

/// C leaves signed overflow undefined. Array arithmetic wraps, as NumPy's does.
Value lower_exactly(Operation operation, std::span<const Value> operands, DType result) {
  const Location here;
  const bool may_overflow = operation <= Operation::multiply;
  if (!may_overflow || result.kind() != Kind::signed_integer) return lower(operation, operands, result, here);
  const DType bits = integer_type(false, result.size());
  std::vector<Value> wrapping;
  for (const Value& operand : operands) wrapping.push_back(cast(operand, bits));
  return cast(lower(operation, wrapping, bits, here), result);
}

/// Whether this compares a uint64 with a signed integer. Their common type is float64, which would round them.
bool compares_across_signs(Operation operation, DType a, DType b) {
  const auto is_signed = [](DType dtype) { return dtype.kind() == Kind::signed_integer; };
  return operation >= Operation::equal && operation <= Operation::greater_equal &&
         ((a == uint64 && is_signed(b)) || (b == uint64 && is_signed(a)));
}

Value compare_across_signs(Operation operation, const Value& a, const Value& b) {
  const Value a_is_negative = a < 0, b_is_negative = b < 0, either = a_is_negative | b_is_negative;
  // A negative operand is the smaller, so 0 and 1 can stand for the two.
  const Value operands[] = {where(either, cast(b_is_negative, uint64), cast(a, uint64)),
                            where(either, cast(a_is_negative, uint64), cast(b, uint64))};
  return lower(operation, operands, bool_, Location());
}

class Arithmetic final : public Expression {
 public:
  Arithmetic(Operation operation, Signature signature, const Outline& outline, Operands&& operands)
      : Expression(signature.result, outline, std::move(operands)),
        operation_(operation),
        operand_type_(signature.operands) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(operand_type_.id() << 16 | static_cast<int>(operation_) << 8);
    call.forbid_contraction();
    for (const CodePointer& operand : operands) operand->bind(call, {.in_space = binding.in_space});
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    std::vector<Value> values;
    for (const CodePointer& operand : operands) values.push_back(operand->emit(cursor, index, {}));
    if (operand_type_ == float64 && compares_across_signs(operation_, operands[0]->dtype, operands.back()->dtype)) {
      return compare_across_signs(operation_, values[0], values[1]);
    }
    for (Value& value : values) value = cast(value, operand_type_);
    return lower_exactly(operation_, values, dtype);
  }

 private:
  Operation operation_;
  DType operand_type_;
};

class Conversion final : public Expression {
 public:
  using Expression::Expression;

  void bind(Call& call, const Binding& binding) const override {
    call.mix(dtype.id() << 16 | 1);
    if (operands[0]->dtype.is_floating() && !dtype.is_floating()) call.forbid_contraction();
    operands[0]->bind(call, {.in_space = binding.in_space});
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    return cast(operands[0]->emit(cursor, index, {}), dtype);
  }
};

void require_conversion(DType from, DType to) {
  if (!to || !converts(from, to)) fail<TypeError>("astype: {} does not convert to {}", from, to);
}

TypedOperand typed_operand(const ArrayOperand& operand, std::string_view name) {
  return {type_of(operand, name).dtype, operand.code ? nullptr : &operand.scalar};
}

CodePointer take(ArrayOperand& operand, DType scalar_type) {
  if (operand.code) return std::move(operand.code);
  if (operand.scalar.dtype() == scalar_type) return std::make_shared<const Constant>(operand.scalar);
  return std::make_shared<const Constant>(operand.scalar.astype(scalar_type));
}

/// The powers that NumPy computes by exact operations, which are faster too; else null.
Formula simple_power(const Scalar& exponent, DType dtype) {
  if (exponent.dtype().kind() > Kind::real) return nullptr;
  const auto power = exponent.as<double>();
  if (power < 0 && lane_type(dtype).is_integer()) {
    fail<ValueError>("pow: {} cannot be raised to the negative power {}; convert it to reals", dtype, power);
  }
  if (power == 2) return [](Values x) { return wrapping_product(x[0], x[0]); };
  if (power == 0.5) return [](Values x) { return sqrt(x[0]); };
  if (power == -1) return [](Values x) { return 1 / x[0]; };
  return nullptr;
}

/// The same choice, for an exponent that only the replays of a plan know.
Value any_power(Values x) {
  const Value general = lower_exactly(Operation::pow, x, x[0].dtype());
  return where(x[1] == 2, wrapping_product(x[0], x[0]),
               where(x[1] == 0.5, sqrt(x[0]), where(x[1] == -1, 1 / x[0], general)));
}

}  // namespace

Value wrapping_product(const Value& a, const Value& b) {
  return lower_exactly(Operation::multiply, std::array{a, b}, a.dtype());
}

CodePointer converted(CodePointer code, DType dtype) {
  require_conversion(code->dtype, dtype);
  Operands operands = {std::move(code)};
  const Outline outline{operands[0]->shape, operands[0]->size, total_weight(operands, {.nodes = 1})};
  return std::make_shared<const Conversion>(dtype, outline, std::move(operands));
}

Array spread(const Array& array, const Shape& shape) {
  Operands operands = {array.code()};
  const Outline outline{shape, element_count(shape), gather("spread", operands).weight};
  return defer(std::make_shared<const Conversion>(array.dtype(), outline, std::move(operands)));
}

Array apply(Operation operation, std::initializer_list<ArrayOperand*> operands) {
  if (operation == Operation::remainder) operation = Operation::mod;
  const std::string_view name = name_of(operation);
  const TypedOperand types[] = {typed_operand(**operands.begin(), name), typed_operand(*operands.end()[-1], name)};
  const Signature signature = resolve(operation, {types, operands.size()}, Rules::arrays);
  if (operation == Operation::pow && types[1].literal != nullptr) {
    const Scalar exponent = *types[1].literal;
    const DType result = signature.result;
    if (!exponent.is_stand_in()) {
      if (const Formula power = simple_power(exponent, result))
        return apply(name, result, {{std::move(**operands.begin()), result}}, power);
    } else if (result.is_floating() && exponent.dtype().kind() <= Kind::real) {
      return apply(name, result, {{std::move(**operands.begin()), result}, {exponent, result}}, any_power);
    } else {
      // Each replay refuses what a call would.
      derive_from(exponent, [result](const Scalar& value) { return Scalar(simple_power(value, result) != nullptr); });
    }
  }

  Operands codes;
  const bool keeps_types =
      signature.operands == float64 && compares_across_signs(operation, types[0].dtype, types[1].dtype);
  for (ArrayOperand* operand : operands) {
    codes.emplace_back(take(*operand, keeps_types ? operand->scalar.dtype() : signature.operands));
  }
  const Outline outline = gather(name, codes);
  return defer(std::make_shared<const Arithmetic>(operation, signature, outline, std::move(codes)));
}

}  // namespace detail

Array Array::astype(DType dtype) const& { return Array(*this).astype(dtype); }

Array Array::astype(DType dtype) && {
  detail::require_conversion(this->dtype(), dtype);
  detail::Operands operands;
  operands.push_back(std::move(code_));
  const detail::Outline outline = detail::gather("astype", operands);
  return detail::defer(std::make_shared<const detail::Conversion>(dtype, outline, std::move(operands)));
}

}  // namespace treadle
