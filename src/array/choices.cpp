// The elementwise functions that test and choose.

#include <cfloat>

#include "array/formula.hpp"
#include "treadle/array/functions.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {

using detail::apply;
using detail::common_type;
using detail::fail;
using detail::require_kinds;
using detail::Values;

namespace {

Array logical(std::string_view name, ArrayOperand a, ArrayOperand b, detail::Formula formula) {
  require_kinds(name, common_type(name, {&a, &b}), Kind::boolean, Kind::complex);
  return apply(name, bool_, {{std::move(a), bool_}, {std::move(b), bool_}}, formula);
}

/// Whether a bound is a plain integer beyond that end of an integer type's range, where it cannot clip anything.
bool lies_beyond(const std::optional<ArrayOperand>& bound, DType dtype, bool is_low) {
  return bound && !bound->code && bound->scalar.is_weak() && !detail::fits(bound->scalar, dtype) &&
         (bound->scalar.as<double>() < 0) == is_low;
}

/// The operands are x and what replaces NaN, infinity and its negative.
Value finite_part(const Value& x, Values operands) {
  return where(isnan(x), operands[1], where(isinf(x), where(x > 0, operands[2], operands[3]), x));
}

}  // namespace

Array where(Array condition, ArrayOperand a, ArrayOperand b) {
  const DType dtype = common_type("where", {&a, &b});
  if (dtype.kind() == Kind::array || !condition.dtype().is_number()) {
    fail<TypeError>("where: {} cannot choose between values of {}", condition.dtype(), dtype);
  }
  return apply("where", dtype, {{std::move(condition), bool_}, {std::move(a), dtype}, {std::move(b), dtype}},
               [](Values x) { return where(x[0], x[1], x[2]); });
}

Array if_positive(Array criterion, ArrayOperand a, ArrayOperand b) {
  const DType tested = require_kinds("if_positive", criterion.dtype(), Kind::boolean, Kind::real);
  const DType dtype = common_type("if_positive", {&a, &b});
  return apply("if_positive", dtype, {{std::move(criterion), tested}, {std::move(a), dtype}, {std::move(b), dtype}},
               [](Values x) { return where(x[0] > 0, x[1], x[2]); });
}

Array clip(Array x, std::optional<ArrayOperand> low, std::optional<ArrayOperand> high) {
  const DType own = x.dtype();
  if (lies_beyond(low, own, true)) low.reset();
  if (lies_beyond(high, own, false)) high.reset();
  if (!low && !high) return std::move(x).astype(own);
  if (!high) return maximum(std::move(x), std::move(*low));
  if (!low) return minimum(std::move(x), std::move(*high));
  const ArrayOperand value(std::move(x));
  const DType dtype = common_type("clip", {&value, &*low, &*high});
  require_kinds("clip", detail::lane_type(dtype), Kind::boolean, Kind::real);
  // Of two zeros, minimum and maximum give the second.
  return apply("clip", dtype, {{value, dtype}, {std::move(*low), dtype}, {std::move(*high), dtype}},
               [](Values v) { return minimum(v[2], maximum(v[1], v[0])); });
}

Array heaviside(ArrayOperand x, ArrayOperand at_zero) {
  const DType dtype = detail::real_type_for("heaviside", common_type("heaviside", {&x, &at_zero}));
  return apply("heaviside", dtype, {{std::move(x), dtype}, {std::move(at_zero), dtype}},
               [](Values v) { return where(v[0] > 0, 1, where(v[0] < 0, 0, where(v[0] == 0, v[1], v[0]))); });
}

Array nan_to_num(Array x, double nan, std::optional<double> posinf, std::optional<double> neginf) {
  const DType dtype = require_kinds("nan_to_num", x.dtype(), Kind::boolean, Kind::complex);
  if (!dtype.is_floating()) return std::move(x).astype(dtype);
  const DType part = detail::real_type(dtype);
  const double largest = part == float32 ? FLT_MAX : DBL_MAX;
  return apply(
      "nan_to_num", dtype,
      {{std::move(x), dtype}, {nan, part}, {posinf.value_or(largest), part}, {neginf.value_or(-largest), part}},
      [](Values v) {
        if (v[0].dtype().kind() == Kind::real) return finite_part(v[0], v);
        return complex(finite_part(real(v[0]), v), finite_part(imag(v[0]), v));
      });
}

Array logical_and(ArrayOperand a, ArrayOperand b) {
  return logical("logical_and", std::move(a), std::move(b), [](Values x) { return x[0] & x[1]; });
}

Array logical_or(ArrayOperand a, ArrayOperand b) {
  return logical("logical_or", std::move(a), std::move(b), [](Values x) { return x[0] | x[1]; });
}

Array logical_xor(ArrayOperand a, ArrayOperand b) {
  return logical("logical_xor", std::move(a), std::move(b), [](Values x) { return x[0] != x[1]; });
}

Array isclose(ArrayOperand a, ArrayOperand b, const Tolerance& tolerance) {
  DType dtype = require_kinds("isclose", common_type("isclose", {&a, &b}), Kind::boolean, Kind::complex);
  if (!dtype.is_floating()) dtype = float64;
  const DType part = detail::real_type(dtype);
  return apply("isclose", bool_,
               {{std::move(a), dtype},
                {std::move(b), dtype},
                {tolerance.rtol, part},
                {tolerance.atol, part},
                {tolerance.equal_nan, bool_}},
               [](Values x) {
                 const Value is_near = abs(x[0] - x[1]) <= x[3] + x[2] * abs(x[1]);
                 return (is_near & isfinite(x[1])) | (x[0] == x[1]) | (x[4] & isnan(x[0]) & isnan(x[1]));
               });
}

}  // namespace treadle
