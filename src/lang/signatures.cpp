#include "core/fail.hpp"
#include "core/finer_errors.hpp"
#include "lang/operations.hpp"

namespace treadle::detail {
namespace {

using enum Operation;

/// The kinds of number that an operation takes, and what it first turns integers and booleans into.
struct Domain {
  Kind lowest, highest;
  bool needs_floating = false;
};

Domain domain_of(Operation operation) {
  switch (operation) {
    case add:
    case multiply:
    case equal:
    case not_equal:
    case logical_not:
    case abs:
    case real:
    case imag:
    case conj:
    case isnan:
    case isinf:
    case isfinite: return {Kind::boolean, Kind::complex};
    case subtract:
    case negative:
    case divide:
    case abs2:
    case pow: return {Kind::unsigned_integer, Kind::complex};
    case less:
    case less_equal:
    case greater:
    case greater_equal:
    case minimum:
    case maximum:
    case fmin:
    case fmax:
    case floor:
    case ceil:
    case trunc: return {Kind::boolean, Kind::real};
    case remainder:
    case fmod:
    case floor_divide:
    case mod: return {Kind::unsigned_integer, Kind::real};
    case bitwise_and:
    case bitwise_or:
    case bitwise_xor:
    case invert: return {Kind::boolean, Kind::signed_integer};
    case left_shift:
    case right_shift:
    case popcount:
    case clz:
    case mul_hi: return {Kind::unsigned_integer, Kind::signed_integer};
    case angle:
    case sqrt:
    case exp:
    case exp2:
    case expm1:
    case log:
    case log2:
    case log10:
    case log1p:
    case sin:
    case cos:
    case tan:
    case asin:
    case acos:
    case atan:
    case asinh:
    case acosh:
    case atanh:
    case rint:
    case sinh:
    case cosh:
    case tanh: return {Kind::real, Kind::complex, true};
    default: return {Kind::real, Kind::real, true};
  }
}

bool is_comparison(Operation operation) { return operation >= equal && operation <= greater_equal; }

DType result_of(Operation operation, DType operands) {
  if (is_comparison(operation) || operation == logical_not || (operation >= isnan && operation <= signbit))
    return bool_;
  const bool drops_imaginary =
      operation == abs || operation == abs2 || operation == real || operation == imag || operation == angle;
  return drops_imaginary ? real_type(operands) : operands;
}

[[noreturn]] void refuse(Operation operation, std::span<const TypedOperand> operands) {
  std::string types;
  for (const TypedOperand& operand : operands)
    types += fmt::format("{}{}", types.empty() ? "" : " and ", operand.dtype);
  fail<TypeError>("{}: it is not defined for {}", name_of(operation), types);
}

DType common_type(std::span<const TypedOperand> operands, Rules rules, bool literals_are_weak) {
  Typed common;
  for (const TypedOperand& operand : operands) {
    const Typed next{operand.dtype, literals_are_weak && operand.literal != nullptr && operand.literal->is_weak()};
    common = &operand == operands.data() ? next : promote(common, next, rules);
    if (!common.dtype) break;
  }
  return common.dtype;
}

}  // namespace

Signature resolve(Operation operation, std::span<const TypedOperand> operands, Rules rules) {
  // The commonest case by far, which a warm call should not pay the general rules for.
  const DType first = operands.front().dtype;
  if (operation <= divide && first == operands.back().dtype && first.is_floating()) return {first, first};

  DType type = common_type(operands, rules, true);
  if (!type) refuse(operation, operands);
  const bool is_shift = operation == left_shift || operation == right_shift;
  if (rules == Rules::kernels && is_shift && type.is_integer()) type = operands[0].dtype;

  const Domain domain = domain_of(operation);
  if (lane_type(type).kind() > domain.highest) refuse(operation, operands);
  if (rules == Rules::arrays && operation == divide) {
    if (type.kind() < Kind::real) type = float64;
  } else if (domain.needs_floating) {
    type = floating_type(type, rules);
  } else if (type == bool_ && rules == Rules::kernels && (domain.lowest > Kind::boolean || operation <= multiply)) {
    type = int32;
  } else if (type == bool_ && domain.lowest > Kind::boolean) {
    if (operation == subtract || operation == negative) refuse(operation, operands);
    type = int8;
  }

  for (const TypedOperand& operand : operands) {
    if (operand.literal == nullptr || fits(*operand.literal, type)) continue;
    if (!is_comparison(operation)) {
      fail<OverflowError>("{}: {} cannot hold {}; convert the other operand", name_of(operation), type,
                          to_string(*operand.literal));
    }
    type = common_type(operands, Rules::arrays, false);
  }
  const DType result = result_of(operation, type);
  const bool lacks_width = operation >= popcount && lane_type(type).size() < 4;
  if (lacks_width || (type.kind() == Kind::vector && result == bool_)) refuse(operation, operands);
  return {type, result};
}

std::string_view name_of(Operation operation) {
#define TREADLE_OPERATOR(symbol, name) #name,
#define TREADLE_FUNCTION(name) #name,
  static constexpr std::string_view names[] = {TREADLE_OPERATIONS(TREADLE_OPERATOR, TREADLE_FUNCTION)};
#undef TREADLE_OPERATOR
#undef TREADLE_FUNCTION
  return names[static_cast<int>(operation)];
}

}  // namespace treadle::detail
