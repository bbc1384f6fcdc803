#include "lang/complex_functions.hpp"

#include <numbers>

#include "lang/access.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail {
namespace {

using std::numbers::ln10, std::numbers::ln2, std::numbers::pi;

/// A complex number, on which each step keeps the signs of zeros: they choose the side of a branch cut.
struct Parts {
  Parts(const Value& x, const Value& y) : x(x), y(y) {}
  explicit Parts(const Value& z) : x(real(z)), y(imag(z)) {}

  Value whole() const { return complex(x, y); }
  Value number(double value) const { return constant(x.dtype(), value, Location()); }
  Parts swapped() const { return {y, x}; }
  Parts root() const { return Parts(sqrt(whole())); }
  /// Whether 1 is lost beside the square of the size.
  Value is_huge() const { return fmax(abs(x), abs(y)) > number(0x1p30); }

  Value x, y;
};

// The inverse sine and cosine take Kahan's forms, in the square roots of 1 - z and 1 + z.

/// The imaginary part of the inverse sine.
Value arc_height(const Parts& z, const Parts& below, const Parts& above) {
  const Value far = copysign(log(hypot(z.x / 2, z.y / 2)) + z.number(2 * ln2), z.y);
  return where(z.is_huge(), far, asinh(below.x * above.y - below.y * above.x));
}

Parts inverse_sine(const Parts& z) {
  const Parts below = Parts(1 - z.x, -z.y).root(), above = Parts(1 + z.x, z.y).root();
  return {atan2(z.x, where(z.is_huge(), abs(z.y), below.x * above.x - below.y * above.y)), arc_height(z, below, above)};
}

Parts inverse_cosine(const Parts& z) {
  const Parts below = Parts(1 - z.x, -z.y).root(), above = Parts(1 + z.x, z.y).root();
  return {where(z.is_huge(), atan2(abs(z.y), z.x), 2 * atan2(below.x, above.x)), -arc_height(z, below, above)};
}

Parts inverse_tanh(const Parts& z) {
  const Value x = abs(z.x), size = hypot(x / 2, z.y / 2), gap = hypot(1 - x, z.y);
  const Value near = where(gap < z.number(0.5), (log(hypot(1 + x, z.y)) - log(gap)) / 2, log1p(4 * x / gap / gap) / 4);
  const Value angle = atan2(2 * z.y, (1 - x) * (1 + x) - z.y * z.y) / 2;
  // Far out, it is 1 / z and a quarter turn.
  const auto over_square = [&](const Value& part) { return where(isinf(size), 0, part / size / size / 4); };
  const Value far_angle = copysign(z.number(pi / 2), z.y) - over_square(z.y);
  return {copysign(where(z.is_huge(), over_square(x), near), z.x), where(z.is_huge() & !isnan(z.y), far_angle, angle)};
}

Parts logarithm(const Parts& z, double log_of_base) {
  const Parts natural(log(z.whole()));
  return {natural.x / z.number(log_of_base), natural.y / z.number(log_of_base)};
}

Parts log_of_one_plus(const Parts& z) {
  const Parts plain(log(complex(1 + z.x, z.y)));
  const Value is_small = abs(z.whole()) < z.number(0.5);
  return {where(is_small, log1p(z.x * (2 + z.x) + z.y * z.y) / 2, plain.x), plain.y};
}

Parts exp_less_one(const Parts& z) {
  const Parts plain(exp(z.whole()));
  const Value half_sine = sin(z.y / 2);
  return {where(abs(z.x) < 1, expm1(z.x) * cos(z.y) - 2 * half_sine * half_sine, plain.x - 1), plain.y};
}

}  // namespace

std::optional<Value> complex_function(Operation operation, const Value& z) {
  const Parts parts(z);
  switch (operation) {
    case Operation::exp2: return exp(z * parts.number(ln2));
    case Operation::expm1: return exp_less_one(parts).whole();
    case Operation::log2: return logarithm(parts, ln2).whole();
    case Operation::log10: return logarithm(parts, ln10).whole();
    case Operation::log1p: return log_of_one_plus(parts).whole();
    case Operation::asin: return inverse_sine(parts).whole();
    case Operation::acos: return inverse_cosine(parts).whole();
    case Operation::atan: return inverse_tanh(parts.swapped()).swapped().whole();
    case Operation::asinh: return inverse_sine(parts.swapped()).swapped().whole();
    case Operation::acosh: {
      const Parts arc = inverse_cosine(parts);
      return complex(abs(arc.y), copysign(arc.x, parts.y));
    }
    case Operation::atanh: return inverse_tanh(parts).whole();
    case Operation::rint: return complex(rint(parts.x), rint(parts.y));
    default: return std::nullopt;
  }
}

}  // namespace treadle::detail
