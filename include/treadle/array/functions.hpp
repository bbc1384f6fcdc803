#pragma once

#include <optional>
#include <utility>

#include "treadle/array/arithmetic.hpp"

// Elementwise functions beyond those that traced values share. They are lazy, and have NumPy's types and meanings.
namespace treadle {

/// `a` where `criterion` is above 0, else `b`.
Array if_positive(Array criterion, ArrayOperand a, ArrayOperand b);
/// minimum(maximum(x, low), high). `{}` leaves a side open.
Array clip(Array x, std::optional<ArrayOperand> low, std::optional<ArrayOperand> high);
/// 0 below 0, `at_zero` at 0, and 1 above.
Array heaviside(ArrayOperand x, ArrayOperand at_zero);
/// Replaces NaN and the infinities; those, by default, with the largest finite numbers.
Array nan_to_num(Array x, double nan = 0, std::optional<double> posinf = {}, std::optional<double> neginf = {});

/// Booleans, for which any number but 0 counts as true.
Array logical_and(ArrayOperand a, ArrayOperand b);
Array logical_or(ArrayOperand a, ArrayOperand b);
Array logical_xor(ArrayOperand a, ArrayOperand b);
inline Array logical_not(Array x) { return !std::move(x); }

/// How near isclose needs two numbers to be, and whether NaN is close to NaN.
struct Tolerance {
  double rtol = 1e-5, atol = 1e-8;
  bool equal_nan = false;
};
/// Whether |a - b| <= atol + rtol * |b|. An infinity is close only to itself.
Array isclose(ArrayOperand a, ArrayOperand b, const Tolerance& tolerance = {});

/// -1, 0, 1 or NaN; for a complex number, z / |z|.
Array sign(Array x);
/// x * x.
Array square(Array x);
/// 1 / x in the type of x, so that integers truncate.
Array reciprocal(Array x);
/// Rounds to a multiple of 10^-decimals, and halves to the even one.
Array round(Array x, int decimals = 0);
/// sin(pi x) / (pi x), and 1 at 0.
Array sinc(Array x);
/// log(e^a + e^b), without overflow.
Array logaddexp(ArrayOperand a, ArrayOperand b);
/// Between degrees and radians.
Array deg2rad(Array x);
Array rad2deg(Array x);

/// The mantissa, whose size is in [0.5, 1), and the int32 exponent. 0, NaN and the infinities have the exponent 0.
std::pair<Array, Array> frexp(Array x);
/// mantissa * 2^exponent.
Array ldexp(ArrayOperand mantissa, ArrayOperand exponent);
/// The fraction and the whole part, each with the sign of x.
std::pair<Array, Array> modf(Array x);

/// The greatest common divisor and the least common multiple of |a| and |b|.
Array gcd(ArrayOperand a, ArrayOperand b);
Array lcm(ArrayOperand a, ArrayOperand b);
/// The number of set bits in |x|, as uint8.
Array bitwise_count(Array x);

/// Complex numbers from their parts, of which one at least is an array.
Array complex(ArrayOperand real, Array imag);
Array complex(Array real, const Scalar& imag);

}  // namespace treadle
