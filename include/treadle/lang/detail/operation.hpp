#pragma once

#include <cstdint>

// The elementwise operations, which traced values and arrays share. X is applied to each.
// clang-format off

#define TREADLE_BINARY_OPERATORS(X)                                     \
  X(+, add) X(-, subtract) X(*, multiply) X(/, divide) X(%, remainder)  \
  X(&, bitwise_and) X(|, bitwise_or) X(^, bitwise_xor) X(<<, left_shift) X(>>, right_shift)

#define TREADLE_COMPARISONS(X) \
  X(==, equal) X(!=, not_equal) X(<, less) X(<=, less_equal) X(>, greater) X(>=, greater_equal)

#define TREADLE_UNARY_OPERATORS(X) X(-, negative) X(~, invert) X(!, logical_not)

#define TREADLE_UNARY_FUNCTIONS(X)                                                      \
  X(abs) X(abs2) X(real) X(imag) X(conj) X(angle)                                       \
  X(sqrt) X(rsqrt) X(cbrt) X(exp) X(exp2) X(expm1) X(log) X(log2) X(log10) X(log1p)     \
  X(sin) X(cos) X(tan) X(sinpi) X(cospi) X(asin) X(acos) X(atan)                        \
  X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(erf) X(erfc) X(tgamma) X(lgamma) \
  X(floor) X(ceil) X(trunc) X(rint) X(isnan) X(isinf) X(isfinite) X(signbit)

#define TREADLE_BINARY_FUNCTIONS(X)                              \
  X(minimum) X(maximum) X(fmin) X(fmax) X(pow) X(atan2) X(hypot) \
  X(fmod) X(copysign) X(nextafter) X(floor_divide) X(mod)

/// All of them, in the order of Operation. The last few are for traced values alone.
#define TREADLE_OPERATIONS(OPERATOR, FUNCTION)                                                       \
  TREADLE_BINARY_OPERATORS(OPERATOR) TREADLE_COMPARISONS(OPERATOR) TREADLE_UNARY_OPERATORS(OPERATOR) \
  TREADLE_UNARY_FUNCTIONS(FUNCTION) TREADLE_BINARY_FUNCTIONS(FUNCTION)                               \
  FUNCTION(fma) FUNCTION(popcount) FUNCTION(clz) FUNCTION(mul_hi)

// clang-format on

namespace treadle::detail {

#define TREADLE_OPERATOR(symbol, name) name,
#define TREADLE_FUNCTION(name) name,
enum class Operation : uint8_t { TREADLE_OPERATIONS(TREADLE_OPERATOR, TREADLE_FUNCTION) };
#undef TREADLE_OPERATOR
#undef TREADLE_FUNCTION

}  // namespace treadle::detail
