// The language's operators do nearly all the work. This chooses the types in which they meet.

#include "plan/computations/typed.hpp"

#include <cstdio>

#include "lang/access.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/plan/typed.hpp"

namespace treadle {

void (*detail::warn_of_lost_imaginary_part)(const std::string&) = [](const std::string& message) {
  std::fprintf(stderr, "treadle: warning: %s\n", message.c_str());
};

namespace computations::typed {
namespace {

using detail::real_type;
using detail::Rules;
using Operands = const std::vector<Operand>&;

bool is_complex(DType dtype) { return dtype.kind() == Kind::complex; }

/// The type in which operands are combined.
DType working_type(std::string_view name, Operands operands, DType result) {
  if (operands.empty()) detail::fail<TypeError>("typed {}: it needs an operand", name);
  const bool is_chosen_floating = result && result.is_floating();
  std::optional<detail::Typed> common;
  if (is_chosen_floating) common = {real_type(result)};
  for (const Operand& operand : operands) {
    const detail::Typed own = detail::typed(operand.value);
    for (const DType dtype : {own.dtype, result ? result : own.dtype}) {
      if (!dtype || !dtype.is_number()) detail::misuse(operand.where, "typed {}: {} is no number", name, dtype);
    }
    if (own.dtype.is_floating() || !is_chosen_floating) common = promote(common.value_or(own), own, Rules::arrays);
  }
  const DType dtype = common.value_or(detail::Typed()).dtype;
  return result && !dtype.is_floating() ? promote(detail::Typed{dtype}, {result}, Rules::kernels).dtype : dtype;
}

DType floating_working_type(std::string_view name, Operands operands, DType result) {
  return detail::floating_type(working_type(name, operands, result), Rules::arrays);
}

/// Converts to the precision of the working type. A real stays real.
Operand lift(const Operand& x, DType work) {
  return {treadle::cast(x, is_complex(x.value.dtype()) ? work : real_type(work)), x.where};
}

Value finish(const Value& value, DType result, DType otherwise, const Operand& first) {
  return typed::cast({value, first.where}, result ? result : otherwise);
}

Value fold(std::string_view name, Operands operands, DType result, Value (*combine)(const Operand&, const Operand&)) {
  const DType work = working_type(name, operands, result);
  Value total = lift(operands[0], work).value;
  for (size_t k = 1; k < operands.size(); ++k) total = combine({total, operands[0].where}, lift(operands[k], work));
  return finish(total, result, work, operands[0]);
}

/// Smith's method. The operator multiplies by a reciprocal, as NumPy does, and so misses quotients that are exact.
Value complex_quotient(const Operand& a, const Operand& b) {
  const Value is_wide = abs(real(b)) >= abs(imag(b));
  const Value top = treadle::cast(a, b.value.dtype()), one = treadle::cast(1, real_type(top.dtype()));
  // The sums below could overflow in the last binade.
  const Value largest = maximum(maximum(abs(real(top)), abs(imag(top))), maximum(abs(real(b)), abs(imag(b))));
  const Value shrink = where(isinf(largest + largest), one / 2, one);
  const auto ordered = [&](const Operand& z) {
    return std::array{where(is_wide, real(z), imag(z)) * shrink, where(is_wide, imag(z), real(z)) * shrink};
  };
  const auto [first, second] = ordered(top);
  const auto [large, small] = ordered(b);
  const Value ratio = where(small == 0, small, small / large), scale = large + small * ratio;
  const Value along = (first + second * ratio) / scale, across = (second - first * ratio) / scale;
  return complex(along, where(is_wide, across, -across));
}

Value unit_at(const Operand& angle) {
  if (!is_complex(angle.value.dtype())) return complex(cos(angle), sin(angle));
  return treadle::exp(complex(-imag(angle), real(angle)));
}

}  // namespace

Value add(Operands terms, DType result) { return fold("add", terms, result, operator+); }

Value mul(Operands factors, DType result) { return fold("mul", factors, result, operator*); }

Value div(const Operand& a, const Operand& b, DType result) {
  DType work = working_type("div", {a, b}, result);
  if (!result && !work.is_floating()) work = float64;
  const Operand top = lift(a, work), bottom = lift(b, work);
  return finish(is_complex(b.value.dtype()) ? complex_quotient(top, bottom) : top / bottom, result, work, a);
}

Value pow(const Operand& base, const Operand& exponent, DType result) {
  DType work = working_type("pow", {base, exponent}, result);
  if (result && is_complex(result)) work = detail::complex_type(real_type(work));
  // A whole exponent that is written out becomes multiplications.
  const detail::Typed own = detail::typed(exponent.value);
  const Operand power = own.weak && own.dtype.is_integer() ? exponent : lift(exponent, work);
  return finish(treadle::pow({treadle::cast(base, work), base.where}, power), result, work, base);
}

Value cast(const Operand& x, DType result) {
  working_type("cast", {x}, result);
  if (result && is_complex(x.value.dtype()) && !is_complex(result) && result != bool_) {
    detail::warn_of_lost_imaginary_part(fmt::format("{}:{}: converting {} to {} drops the imaginary part", x.where.file,
                                                    x.where.line, x.value.dtype(), result));
  }
  return treadle::cast(x, result);
}

Value conj(const Operand& x, DType result) {
  const DType work = working_type("conj", {x}, result);
  return finish(treadle::conj(lift(x, work)), result, work, x);
}

Value norm(const Operand& x, DType result) {
  const DType work = working_type("norm", {x}, result);
  return finish(abs2(lift(x, work)), result, real_type(work), x);
}

Value exp(const Operand& x, DType result) {
  const DType work = floating_working_type("exp", {x}, result);
  return finish(treadle::exp(lift(x, work)), result, work, x);
}

Value polar(const Operand& radius, const Operand& angle, DType result) {
  const DType work = floating_working_type("polar", {radius, angle}, result);
  const Value value = lift(radius, work) * unit_at(lift(angle, work));
  return finish(value, result, value.dtype(), radius);
}

Value polar_unit(const Operand& angle, DType result) {
  const Value value = unit_at(lift(angle, floating_working_type("polar_unit", {angle}, result)));
  return finish(value, result, value.dtype(), angle);
}

}  // namespace computations::typed
}  // namespace treadle
