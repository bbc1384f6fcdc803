#pragma once

#include "treadle/lang/value.hpp"

namespace treadle {

// Of one argument: abs, abs2, real, imag, conj, angle, sqrt, rsqrt, cbrt, exp, exp2, expm1, log, log2, log10, log1p,
// sin, cos, tan, sinpi, cospi, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, tgamma, lgamma,
// floor, ceil, trunc, rint, isnan, isinf, isfinite and signbit.
// Of two: minimum, maximum, fmin, fmax, pow, atan2, hypot, fmod, copysign, nextafter, floor_divide and mod.
//
// These have the names and meanings of NumPy or else of C, and act on each lane of a vector. `abs2` is |x|²; `minimum`
// and `maximum` pass NaN on, and `fmin` and `fmax` drop it; `floor_divide` and `mod` are Python's `//` and `%`.
#define TREADLE_FUNCTION(name) \
  inline Value name(const Operand& x) { return detail::apply(detail::Operation::name, {&x}); }
TREADLE_UNARY_FUNCTIONS(TREADLE_FUNCTION)
/// The number of set bits, and of leading zero bits, of an integer of 32 or 64 bits.
TREADLE_FUNCTION(popcount)
TREADLE_FUNCTION(clz)
#undef TREADLE_FUNCTION

#define TREADLE_FUNCTION(name) \
  inline Value name(const Operand& a, const Operand& b) { return detail::apply(detail::Operation::name, {&a, &b}); }
TREADLE_BINARY_FUNCTIONS(TREADLE_FUNCTION)
/// The upper half of the product of two integers of 32 or 64 bits.
TREADLE_FUNCTION(mul_hi)
#undef TREADLE_FUNCTION

/// a * b + c, rounded once.
inline Value fma(const Operand& a, const Operand& b, const Operand& c) {
  return detail::apply(detail::Operation::fma, {&a, &b, &c});
}

/// A complex number from its parts.
Value complex(const Operand& real, const Operand& imag);
/// radius · e^(i angle).
Value polar(const Operand& radius, const Operand& angle);

}  // namespace treadle
