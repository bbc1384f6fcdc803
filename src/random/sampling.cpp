#include "random/sampling.hpp"

#include <numbers>

#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

using Parameters = std::span<const Value>;
using std::numbers::pi;

int words_in(DType dtype) {
  if (!dtype) fail<TypeError>("Generator: dtype is no type");
  return real_type(dtype).size() == 8 ? 2 : 1;
}

/// The coefficients come lowest first.
Value polynomial(const Value& x, std::span<const double> coefficients) {
  return coefficients.size() == 1 ? Value(coefficients[0])
                                  : polynomial(x, coefficients.subspan(1)) * x + coefficients[0];
}

/// A radius, and the cosine and sine of an angle.
struct Polar {
  Value radius, cosine, sine;
};

/// The point at the angle 2π unit_real(bits). The quadrant comes from the bits, which leaves only a short series.
/// Half a turn goes into the sign of the radius.
Polar turned_by(const Value& radius, const Value& bits) {
  const int width = static_cast<int>(8 * bits.dtype().size());
  const uint64_t eighth = uint64_t{1} << (width - 3);
  const Value shifted = bits + eighth, turns = unit_real(shifted & (2 * eighth - 1)) - 0.125;

  std::vector<double> even_and_odd[2];
  double term = 1;
  for (int k = 0; k < (width == 32 ? 10 : 17); ++k) {
    even_and_odd[k % 2].push_back(term);
    term *= (k % 2 == 0 ? 2 : -2) * pi / (k + 1);
  }
  const Value square = turns * turns, is_odd = (shifted & 2 * eighth) != 0;
  const Value cosine = polynomial(square, even_and_odd[0]), sine = polynomial(square, even_and_odd[1]) * turns;
  return {bit_cast(bit_cast(radius, bits.dtype()) ^ (shifted & 4 * eighth), radius.dtype()),
          where(is_odd, -sine, cosine), where(is_odd, cosine, sine)};
}

/// √(-2 ln u), for a uniform u. In float32 it has no special cases, which are half the cost of a device's own
/// functions.
Value normal_radius(const Value& bits) {
  if (bits.dtype() == uint64) return sqrt(-2 * log(unit_real(bits)));
  // All 32 bits carry the tails to 6.76, where 23 would stop at 5.77.
  const Value unit = bit_cast(fma(cast(bits, float32), 0x1p-32, 0x1p-33), int32);
  // With u = 2^e (1 + f) and 1 + f from √½ to √2, this interpolates -2 ln(1 + f) / f at Chebyshev points.
  static constexpr double coefficients[] = {-2,        0.99999994, -0.6666666, 0.5000156,   -0.40002468,
                                            0.3325329, -0.2840971, 0.2625511,  -0.25445345, 0.15347283};
  const Value exponent = (unit - 0x3F3504F3) & -0x800000, f = bit_cast(unit - exponent, float32) - 1;
  const Value square = polynomial(f, coefficients) * f + cast(exponent, float32) * (-0x1p-22 * std::numbers::ln2);
  return square * rsqrt(square + 0x1p-100);
}

Sample sample_uniform(Parameters parameters, const Words& bits) {
  const Value &low = parameters[0], &width = parameters[1], &least = parameters[2], &greatest = parameters[3];
  // With fmin and fmax, GCC does not vectorise this.
  const Value value = fma(unit_real(bits[0]), width, low), raised = where(value > least, value, least);
  return {{where(raised < greatest, raised, greatest)}};
}

/// mul_hi of two uint64s from their halves, since no vector instruction gives it.
Value high_product_by_halves(const Value& a, const Value& b) {
  const uint64_t half = 0xFFFFFFFF;
  const Value lower = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
  return (a >> 32) * (b >> 32) + (lower >> 32) + (((a & half) * (b >> 32) + (lower & half)) >> 32);
}

/// Lemire, "Fast random integer generation in an interval" (2019). A count of 0 stands for the full range.
Sample sample_integer(Parameters parameters, const Words& bits, DType dtype, bool in_lanes) {
  const Value &low = parameters[0], &count = parameters[1], &surplus = parameters[2];
  const Value high = in_lanes && dtype.size() == 8 ? high_product_by_halves(bits[0], count) : mul_hi(bits[0], count);
  return {{cast(low + where(count == 0, bits[0], high), dtype)}, bits[0] * count >= surplus};
}

/// The method of Box and Muller.
Sample sample_normal(Parameters parameters, const Words& bits, DType dtype) {
  const Value &first_mean = parameters[0], &second_mean = parameters[1], &deviation = parameters[2];
  const Polar point = turned_by(deviation * normal_radius(bits[0]), bits[1]);
  const Value first = fma(point.radius, point.cosine, first_mean), second = fma(point.radius, point.sine, second_mean);
  return {dtype.kind() == Kind::complex ? Words{complex(first, second)} : Words{first, second}};
}

/// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000). Their bound is written as the rest
/// of the series of log(1 + y), which does not cancel for a large shape.
Sample sample_gamma(Parameters parameters, const Words& bits, bool in_lanes) {
  const Value &d = parameters[0], &c = parameters[1], &scale = parameters[2], &exponent = parameters[3];
  const Polar point = turned_by(c * normal_radius(bits[0]), bits[1]);
  const Value y = point.radius * point.cosine, root = 1 + y;
  const Value bound = d * (3 * (log1p(y) - y) + y * y * (1.5 - y));
  Var value = d * root * root * root;
  const auto lower_shape = [&] { value *= pow(unit_real(bits[3]), exponent); };
  if (!in_lanes) {
    if_(exponent > 0, lower_shape);
  } else if (exponent.dtype()) {
    lower_shape();
  }
  return {{value * scale}, (root > 0) & (log(unit_real(bits[2])) < bound)};
}

/// Best and Fisher, "Efficient simulation of the von Mises distribution" (1979). Their wrapped Cauchy variable is
/// kept as the tangent of half its angle, since a cosine would lose the small angles of a large kappa.
Sample sample_vonmises(Parameters parameters, const Words& bits) {
  const Value &mu = parameters[0], &spread = parameters[1], &least = parameters[2], &growth = parameters[3];
  const Polar point = turned_by(spread, bits[0]);
  const Value cauchy = point.sine / point.cosine, tangent = spread * cauchy;
  const Value c = least + growth * cauchy * cauchy / (1 + tangent * tangent), angle = mu + 2 * atan(tangent);
  return {{where(abs(angle) > pi, angle - copysign(2 * pi, angle), angle)}, log(c / unit_real(bits[1])) + 1 >= c};
}

}  // namespace

Value unit_real(const Value& bits) {
  if (bits.dtype() == uint32) return bit_cast(bits >> 9 | 0x3F800000, float32) - (1 - 0x1p-24);
  return bit_cast(bits >> 12 | 0x3FF0000000000000, float64) - (1 - 0x1p-53);
}

SampleSize::SampleSize(Family family, DType dtype)
    : words(words_in(dtype)), takes_whole_blocks(family == Family::gamma || family == Family::vonmises) {
  words *= family == Family::gamma ? 4 : family == Family::normal || family == Family::vonmises ? 2 : 1;
  if (family == Family::normal && dtype.kind() == Kind::real) values = 2;
}

Sample sample(Family family, DType dtype, std::span<const Value> parameters, std::span<const Value> words,
              bool in_lanes) {
  Words bits;
  for (size_t k = 0; k < words.size(); k += words_in(dtype)) {
    bits.push_back(words_in(dtype) == 1 ? words[k] : cast(words[k], uint64) | cast(words[k + 1], uint64) << 32);
  }
  switch (family) {
    case Family::uniform: return sample_uniform(parameters, bits);
    case Family::integers: return sample_integer(parameters, bits, dtype, in_lanes);
    case Family::normal: return sample_normal(parameters, bits, dtype);
    case Family::gamma: return sample_gamma(parameters, bits, in_lanes);
    default: return sample_vonmises(parameters, bits);
  }
}

}  // namespace treadle::detail
