#include "lang/operations.hpp"

#include "lang/access.hpp"
#include "lang/complex_functions.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail {
namespace {

using Do = Operation;

std::string_view symbol_of(Operation operation) {
#define TREADLE_OPERATOR(symbol, name) #symbol,
#define TREADLE_FUNCTION(name) "",
  static constexpr std::string_view symbols[] = {TREADLE_OPERATIONS(TREADLE_OPERATOR, TREADLE_FUNCTION)};
#undef TREADLE_OPERATOR
#undef TREADLE_FUNCTION
  return symbols[static_cast<int>(operation)];
}

/// Traces one operation whose operands are numbers of the right types.
class Lowering {
 public:
  Lowering(Operation operation, std::span<const Value> operands, DType result, Location where)
      : operation_(operation),
        operands_(operands),
        a_(operands.front()),
        b_(operands.back()),
        result_(result),
        where_(where),
        trace_(Trace::current(where)) {}

  Value run() {
    if (operation_ == Do::logical_not) return a_ == number(0);
    if (a_.dtype().kind() == Kind::complex || b_.dtype().kind() == Kind::complex) return on_complex();
    switch (operation_) {
      case Do::real:
      case Do::conj: return a_;
      case Do::imag: return number(0);
      case Do::abs2: return a_ * a_;
      default: return a_.dtype().kind() == Kind::real ? on_reals() : on_integers();
    }
  }

 private:
  Value number(const Scalar& value) { return constant(a_.dtype(), value, where_); }

  Value c_operator(std::string_view symbol, std::span<const Value> operands) {
    return trace_.add(
        {.op = operands.size() == 1 ? Op::prefix : Op::infix, .type = result_, .text = std::string(symbol)}, operands,
        where_);
  }
  Value c_operator() { return c_operator(symbol_of(operation_), operands_); }
  Value builtin(std::string name) {
    return trace_.add({.op = Op::builtin, .type = result_, .text = std::move(name)}, operands_, where_);
  }

  Value on_reals() {
    switch (operation_) {
      case Do::abs: return builtin("fabs");
      case Do::angle: return atan2(number(0), a_);
      case Do::remainder: return builtin("fmod");
      // NOLINTBEGIN(misc-redundant-expression): isnan would need the maths prelude
      case Do::minimum: return where((a_ < b_) | (a_ != a_), a_, b_);
      case Do::maximum: return where((a_ > b_) | (a_ != a_), a_, b_);
      // NOLINTEND(misc-redundant-expression)
      case Do::mod: {
        const Value rest = fmod(a_, b_);
        return where(rest == 0, copysign(number(0), b_), where(differ_in_sign(rest), rest + b_, rest));
      }
      case Do::floor_divide: {
        // Going through the exact remainder keeps the quotient consistent with mod.
        const Value rest = fmod(a_, b_), whole = (a_ - rest) / b_ - cast((rest != 0) & differ_in_sign(rest), result_);
        const Value nearest = floor(whole) + cast(whole - floor(whole) > number(0.5), result_);
        return where(b_ == 0, a_ / b_, where(whole == 0, copysign(number(0), a_ / b_), nearest));
      }
      default: return operation_ <= Do::logical_not ? c_operator() : builtin(std::string(name_of(operation_)));
    }
  }

  Value differ_in_sign(const Value& rest) { return (rest < 0) != (b_ < 0); }

  Value on_integers() {
    const bool is_signed = a_.dtype().kind() == Kind::signed_integer, is_bool = a_.dtype() == bool_;
    switch (operation_) {
      case Do::add: return is_bool ? a_ | b_ : c_operator();
      // C would multiply uint16 as int, whose overflow it leaves undefined, as it does the negation of the lowest int.
      case Do::multiply: return is_bool ? a_ & b_ : result_ == uint16 ? as_unsigned() : c_operator();
      case Do::negative: return is_signed && result_.size() >= 4 ? as_unsigned() : c_operator();
      case Do::left_shift:
      case Do::right_shift: return shift();
      case Do::invert: return is_bool ? !a_ : c_operator();
      case Do::divide: return divide_integers("/");
      case Do::remainder:
      case Do::fmod: return divide_integers("%");
      case Do::floor_divide: return is_signed ? a_ / b_ - cast(rounds_up(a_ % b_), result_) : a_ / b_;
      case Do::mod: {
        const Value rest = a_ % b_;
        return is_signed ? where(rounds_up(rest), rest + b_, rest) : rest;
      }
      case Do::abs: return is_signed ? where(a_ < 0, -a_, a_) : a_;
      case Do::minimum:
      case Do::fmin: return where(a_ < b_, a_, b_);
      case Do::maximum:
      case Do::fmax: return where(a_ > b_, a_, b_);
      case Do::floor:
      case Do::ceil:
      case Do::trunc: return a_;
      case Do::isnan:
      case Do::isinf:
      case Do::isfinite: return constant(bool_, operation_ == Do::isfinite, where_);
      case Do::pow: return integer_power();
      default: return operation_ <= Do::logical_not ? c_operator() : builtin(std::string(name_of(operation_)));
    }
  }

  Value as_unsigned() {
    const DType bits = result_.size() == 8 ? uint64 : uint32;
    SmallVector<Value, 2> operands;
    for (const Value& operand : operands_) operands.push_back(convert(operand, bits, where_));
    return convert(lower(operation_, operands, bits, where_), result_, where_);
  }

  /// Devices differ on counts that are negative or too large. As in NumPy, those shift every bit out.
  Value shift() {
    const int bits = static_cast<int>(8 * result_.size());
    const int64_t fixed = trace_.fixed_integer(b_).value_or(-1);
    if (fixed >= 0 && fixed < bits) return c_operator();
    const Value is_short = cast(b_, integer_type(false, result_.size())) < constant(uint8, bits, where_);
    const Value safe[] = {a_, b_ & number(bits - 1)};
    const bool keeps_sign = operation_ == Do::right_shift && result_.kind() == Kind::signed_integer;
    return where(is_short, c_operator(symbol_of(operation_), safe), keeps_sign ? a_ >> number(bits - 1) : number(0));
  }

  Value rounds_up(const Value& rest) { return (rest != 0) & differ_in_sign(rest); }

  /// A CPU traps on a divisor of 0, and on the lowest integer over -1, so neither reaches the division.
  Value divide_integers(std::string_view symbol) {
    if (trace_.fixed_integer(b_).value_or(0) > 0) return c_operator(symbol, operands_);
    const bool is_signed = a_.dtype().kind() == Kind::signed_integer;
    const Value traps = is_signed ? (b_ == 0) | (b_ == -1) : b_ == 0;
    const Value safe[] = {a_, where(traps, number(1), b_)};
    const Value result = c_operator(symbol, safe);
    return symbol == "%" ? result : where(b_ == 0, number(0), is_signed ? where(traps, -a_, result) : result);
  }

  /// A negative exponent truncates towards zero, as 1 / a^-b does.
  Value integer_power() {
    const DType bits = integer_type(false, result_.size());
    Var power(constant(bits, 1, where_)), base = cast(a_, bits), exponent = cast(b_, bits);
    while_([&] { return exponent != 0; },
           [&] {
             power = where((exponent & 1) != 0, power * base, power);
             base *= base;
             exponent >>= 1;
           });
    return where((b_ < 0) & (abs(a_) != 1), number(0), cast(power, result_));
  }

  Value on_complex() {
    const auto re = [&](const Value& z) { return part(z, 0, where_); };
    const auto im = [&](const Value& z) { return part(z, 1, where_); };
    switch (operation_) {
      case Do::real: return re(a_);
      case Do::imag: return im(a_);
      case Do::equal: return (re(a_) == re(b_)) & (im(a_) == im(b_));
      case Do::not_equal: return (re(a_) != re(b_)) | (im(a_) != im(b_));
      case Do::isnan: return isnan(re(a_)) | isnan(im(a_));
      case Do::isinf: return isinf(re(a_)) | isinf(im(a_));
      case Do::isfinite: return isfinite(re(a_)) & isfinite(im(a_));
      case Do::add: return complex_builtin("add");
      case Do::subtract: return a_.dtype() == b_.dtype() ? complex_builtin("sub") : a_ + -b_;
      case Do::multiply: return complex_builtin("mul");
      case Do::negative: return complex_builtin("neg");
      case Do::abs2: return complex_builtin("abs_squared");
      case Do::angle: return complex_builtin("argument");
      default: {
        const std::optional<Value> traced = complex_function(operation_, a_);
        return traced ? *traced : complex_builtin(name_of(operation_));
      }
    }
  }

  /// The prelude marks a real operand with an `r` on its side of the name.
  Value complex_builtin(std::string_view name) {
    const auto mark = [](const Value& operand) { return operand.dtype().kind() == Kind::real ? "r" : ""; };
    return builtin(fmt::format("c{}_{}{}{}", real_type(a_.dtype()).c_name(), mark(a_), name, mark(b_)));
  }

  Operation operation_;
  std::span<const Value> operands_;
  const Value &a_, &b_;
  DType result_;
  Location where_;
  Trace& trace_;
};

Value power_by_squaring(const Value& base, int64_t exponent) {
  if (exponent == 1) return base;
  const Value root = power_by_squaring(base, exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * base;
}

/// Real operands stay real beside complex ones, which saves work and keeps infinities from turning into NaN.
bool mixes_real_and_complex(Operation operation) { return operation <= Do::divide || operation == Do::pow; }

/// No type holds both uint64 and a signed integer, so a negative operand decides the comparison by itself.
std::optional<Value> compare_across_signs(Operation operation, const Value& a, const Value& b, Location where) {
  if (operation < Do::equal || operation > Do::greater_equal) return std::nullopt;
  const auto is_signed = [](const Value& x) { return x.dtype().kind() == Kind::signed_integer; };
  if (!(is_signed(a) && b.dtype() == uint64) && !(is_signed(b) && a.dtype() == uint64)) return std::nullopt;
  const Value& signed_one = is_signed(a) ? a : b;
  const Value operands[] = {convert(a, uint64, where), convert(b, uint64, where)};
  const Value compared = lower(operation, operands, bool_, where);
  if (Trace::current(where).fixed_integer(signed_one).value_or(-1) >= 0) return compared;
  const bool asks_less = operation == Do::less || operation == Do::less_equal;
  const bool holds_if_negative = operation == Do::not_equal || (operation != Do::equal && asks_less == is_signed(a));
  return holds_if_negative ? (signed_one < 0) | compared : (signed_one >= 0) & compared;
}

}  // namespace

Value lower(Operation operation, std::span<const Value> operands, DType result, Location where) {
  if (result.kind() != Kind::vector) return Lowering(operation, operands, result, where).run();
  std::vector<Value> lanes;
  for (int lane = 0; lane < result.count(); ++lane) {
    std::vector<Value> parts;
    for (const Value& operand : operands) parts.push_back(part(operand, lane, where));
    lanes.push_back(lower(operation, parts, result.element(), where));
  }
  return assemble(result, lanes, where);
}

Value apply(Operation operation, std::initializer_list<const Operand*> operands) {
  const Location where = operands.begin()[0]->where;
  Trace& trace = Trace::current(where);
  SmallVector<TypedOperand, 3> types;
  for (const Operand* operand : operands) {
    if (!operand->value.dtype()) trace.materialize(operand->value, where);
    types.push_back({operand->value.dtype(), Trace::literal(operand->value)});
  }
  if (const auto compared =
          compare_across_signs(operation, operands.begin()[0]->value, operands.end()[-1]->value, where)) {
    return *compared;
  }
  Signature signature;
  try {
    signature = resolve(operation, types, Rules::kernels);
  } catch (const Error& error) {
    misuse(where, "{}", error.what());
  }

  SmallVector<Value, 3> converted;
  for (const Operand* operand : operands) {
    const bool stays_real = mixes_real_and_complex(operation) && operand->value.dtype().kind() < Kind::complex;
    converted.push_back(
        convert(operand->value, stays_real ? real_type(signature.operands) : signature.operands, where));
  }
  // Unrolled index arithmetic is full of these, which would only clutter the generated code.
  if (signature.result.is_integer() && (operation == Do::add || operation == Do::multiply) &&
      trace.fixed_integer(operands.begin()[1]->value) == (operation == Do::add ? 0 : 1)) {
    return converted[0];
  }
  if (operation == Do::pow) {
    const int64_t exponent = trace.fixed_integer(operands.begin()[1]->value).value_or(0);
    if (exponent >= 1 && exponent <= 16) return power_by_squaring(converted[0], exponent);
  }
  return lower(operation, converted, signature.result, where);
}

}  // namespace treadle::detail
