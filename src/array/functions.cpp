// The elementwise functions that compute.

#include "treadle/array/functions.hpp"

#include <cmath>
#include <numbers>

#include "array/formula.hpp"
#include "lang/access.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {

using detail::apply;
using detail::common_type;
using detail::Formula;
using detail::real_type_for;
using detail::require_kinds;
using detail::Values;
using std::numbers::pi;

namespace {

/// A function that gives the type in which it takes its operands, which it consumes.
Array unary(std::string_view name, DType dtype, Array& x, Formula formula) {
  return apply(name, dtype, {{std::move(x), dtype}}, formula);
}

Array binary(std::string_view name, DType dtype, ArrayOperand& a, ArrayOperand& b, Formula formula) {
  return apply(name, dtype, {{std::move(a), dtype}, {std::move(b), dtype}}, formula);
}

/// Booleans count as int8, and the lanes of vectors as numbers.
DType arithmetic_type(std::string_view name, DType dtype) {
  require_kinds(name, dtype, Kind::boolean, Kind::vector);
  return dtype == bool_ ? int8 : dtype;
}

DType integer_type_for(std::string_view name, const ArrayOperand& a, const ArrayOperand& b) {
  return require_kinds(name, common_type(name, {&a, &b}), Kind::unsigned_integer, Kind::signed_integer);
}

Value real_sign(const Value& x) { return where(x > 0, 1, where(x == 0, 0, where(x < 0, cast(-1, x.dtype()), x))); }

Value complex_sign(const Value& z) {
  const Value size = abs(z), x = real(z), y = imag(z);
  const Value along_axis = where(isinf(x), complex(real_sign(x), 0), complex(0, real_sign(y)));
  return where(size == 0, 0, where(isinf(x) != isinf(y), along_axis, z / size));
}

/// |x| as an unsigned integer of 32 or 64 bits, which also holds that of the lowest signed one.
Value magnitude(const Value& x) {
  const Value bits = cast(x, x.dtype().size() == 8 ? uint64 : uint32);
  return where(x < 0, -bits, bits);
}

Value common_divisor(const Value& first, const Value& second) {
  Var a = magnitude(first), b = magnitude(second);
  while_([&] { return b != 0; },
         [&] {
           const Value rest = a % b;
           a = b;
           b = rest;
         });
  return a;
}

/// Takes a real apart by its bits.
std::pair<Value, Value> mantissa_and_exponent(const Value& x) {
  const bool is_double = x.dtype() == float64;
  const DType word = is_double ? int64 : int32;
  const int digits = is_double ? 52 : 23, bias = is_double ? 1022 : 126;
  const Value is_subnormal = abs(x) < std::ldexp(1.0, -bias);
  const Value bits = bit_cast(where(is_subnormal, x * std::ldexp(1.0, digits), x), word);
  const Value exponent = ((bits >> digits) & (2 * bias + 3)) - bias;
  const Value is_plain = (x != 0) & isfinite(x);
  return {where(is_plain, bit_cast(bits - (exponent << digits), x.dtype()), x),
          where(is_plain, where(is_subnormal, exponent - digits, exponent), 0)};
}

Value scale_by_power_of_two(Values x) {
  // Beyond this, every finite number overflows or vanishes.
  const Value exponent = cast(minimum(x[1], 1 << 16), int64), bounded = cast(maximum(exponent, -(1 << 16)), int32);
  return detail::Trace::current(Location())
      .add({.op = detail::Op::builtin, .type = x[0].dtype(), .text = "ldexp"}, {x[0], bounded}, Location());
}

Array from_parts(const ArrayOperand& real, const ArrayOperand& imag) {
  const DType part = real_type_for("complex", common_type("complex", {&real, &imag}));
  return apply("complex", detail::complex_type(part), {{real, part}, {imag, part}},
               [](Values x) { return complex(x[0], x[1]); });
}

}  // namespace

Array sign(Array x) {
  const DType dtype = require_kinds("sign", x.dtype(), Kind::unsigned_integer, Kind::complex);
  if (dtype.kind() == Kind::complex) return unary("sign", dtype, x, [](Values v) { return complex_sign(v[0]); });
  return unary("sign", dtype, x, [](Values v) { return real_sign(v[0]); });
}

Array square(Array x) {
  return unary("square", arithmetic_type("square", x.dtype()), x,
               [](Values v) { return detail::wrapping_product(v[0], v[0]); });
}

Array reciprocal(Array x) {
  return unary("reciprocal", arithmetic_type("reciprocal", x.dtype()), x, [](Values v) { return 1 / v[0]; });
}

Array round(Array x, int decimals) {
  const DType dtype = require_kinds("round", x.dtype(), Kind::boolean, Kind::complex);
  if (dtype.is_integer() && decimals >= 0) return std::move(x).astype(dtype);
  if (decimals == 0) return rint(std::move(x));
  // NumPy's steps, for its bits.
  const DType working = dtype.is_floating() ? dtype : float64;
  double scale = 1;
  for (int k = 0; k < std::abs(std::max(decimals, -400)) && std::isfinite(scale); ++k) scale *= 10;
  const Formula finer = [](Values v) { return rint(v[0] * v[1]) / v[1]; };
  const Formula coarser = [](Values v) { return rint(v[0] / v[1]) * v[1]; };
  return apply("round", dtype, {{std::move(x), working}, {scale, detail::real_type(working)}},
               decimals > 0 ? finer : coarser);
}

Array sinc(Array x) {
  const DType dtype = require_kinds("sinc", x.dtype(), Kind::boolean, Kind::complex);
  return unary("sinc", dtype.is_floating() ? dtype : float64, x, [](Values v) {
    const Value angle = pi * v[0];
    return where(angle == 0, 1, sin(angle) / angle);
  });
}

Array logaddexp(ArrayOperand a, ArrayOperand b) {
  return binary("logaddexp", real_type_for("logaddexp", common_type("logaddexp", {&a, &b})), a, b, [](Values x) {
    return maximum(x[0], x[1]) + where(x[0] == x[1], std::numbers::ln2, log1p(exp(-abs(x[0] - x[1]))));
  });
}

Array deg2rad(Array x) {
  return unary("deg2rad", real_type_for("deg2rad", x.dtype()), x,
               [](Values v) { return v[0] * (cast(pi, v[0].dtype()) / 180); });
}

Array rad2deg(Array x) {
  return unary("rad2deg", real_type_for("rad2deg", x.dtype()), x,
               [](Values v) { return v[0] * (180 / cast(pi, v[0].dtype())); });
}

std::pair<Array, Array> frexp(Array x) {
  const DType dtype = real_type_for("frexp", x.dtype());
  Array mantissa = apply("frexp", dtype, {{x, dtype}}, [](Values v) { return mantissa_and_exponent(v[0]).first; });
  return {std::move(mantissa),
          apply("frexp", int32, {{std::move(x), dtype}}, [](Values v) { return mantissa_and_exponent(v[0]).second; })};
}

Array ldexp(ArrayOperand mantissa, ArrayOperand exponent) {
  const DType dtype = real_type_for("ldexp", common_type("ldexp", {&mantissa}));
  const DType count = require_kinds("ldexp", common_type("ldexp", {&exponent}), Kind::boolean, Kind::signed_integer);
  return apply("ldexp", dtype, {{std::move(mantissa), dtype}, {std::move(exponent), count == uint64 ? uint64 : int64}},
               scale_by_power_of_two);
}

std::pair<Array, Array> modf(Array x) {
  const DType dtype = real_type_for("modf", x.dtype());
  return {apply("modf", dtype, {{x, dtype}},
                [](Values v) { return copysign(where(isinf(v[0]), 0, v[0] - trunc(v[0])), v[0]); }),
          unary("modf", dtype, x, [](Values v) { return trunc(v[0]); })};
}

Array gcd(ArrayOperand a, ArrayOperand b) {
  return binary("gcd", integer_type_for("gcd", a, b), a, b, [](Values x) { return common_divisor(x[0], x[1]); });
}

Array lcm(ArrayOperand a, ArrayOperand b) {
  return binary("lcm", integer_type_for("lcm", a, b), a, b,
                [](Values x) { return magnitude(x[0]) / common_divisor(x[0], x[1]) * magnitude(x[1]); });
}

Array bitwise_count(Array x) {
  const DType dtype = require_kinds("bitwise_count", x.dtype(), Kind::boolean, Kind::signed_integer);
  return apply("bitwise_count", uint8, {{std::move(x), dtype}}, [](Values v) { return popcount(magnitude(v[0])); });
}

Array complex(ArrayOperand real, Array imag) { return from_parts(real, std::move(imag)); }

Array complex(Array real, const Scalar& imag) { return from_parts(std::move(real), imag); }

}  // namespace treadle
