#include "fmm/hankel.hpp"

#include <bit>
#include <numbers>

#include "core/promotion.hpp"

namespace treadle::detail::multipole {
namespace {

using Wide = std::complex<long double>;
using fourier::Numbers;

constexpr long double wide_pi = std::numbers::pi_v<long double>;

/// The polynomials, in the order of the table.
enum { value_plain, value_logarithm, slope_plain, slope_logarithm, value_far, slope_far };

/// The two terms of the near form cancel where k is strongly damped, so that gets a smaller radius.
Hankel::Fit fit_for(std::complex<double> k, DType real) {
  const bool is_damped = k.imag() > 0.3 * std::abs(k);
  if (real == float32) return is_damped ? Hankel::Fit{2, 6, 9} : Hankel::Fit{4, 8, 7};
  return is_damped ? Hankel::Fit{2, 10, 25} : Hankel::Fit{4, 12, 17};
}

/// The coefficients, by powers of 2t - 1, of the polynomial that equals `f` at the Chebyshev points of [0, 1].
Numbers interpolate(int terms, const std::function<Wide(long double)>& f) {
  const auto angle = [&](int point) { return wide_pi * (point + 0.5L) / terms; };
  Numbers values, powers(terms);
  for (int point = 0; point < terms; ++point) values.push_back(f((1 + std::cos(angle(point))) / 2));
  std::vector<long double> chebyshev(terms + 1), previous(terms + 1);
  chebyshev[0] = previous[1] = 1;
  for (int degree = 0; degree < terms; ++degree) {
    Wide weight;
    for (int point = 0; point < terms; ++point) weight += values[point] * std::cos(degree * angle(point));
    for (int k = 0; k <= degree; ++k) powers[k] += weight * (chebyshev[k] * (degree == 0 ? 1 : 2) / terms);
    for (int k = 0; k <= terms; ++k) previous[k] = (k > 0 ? 2 * chebyshev[k - 1] : 0) - previous[k];
    chebyshev.swap(previous);
  }
  return powers;
}

/// The four near polynomials at t, by the power series of J₀ and Y₀. `z` is kR, and the slopes are dG/dt.
std::array<Wide, 4> near_series(Wide z, long double t) {
  constexpr int terms = 30;
  std::array<Wide, 4> sums;
  Wide term = 1, logarithm = std::log(z / 2.0L) + std::numbers::egamma_v<long double>;
  for (int m = 0; m < terms; ++m) {
    const Wide plain = term * (Wide(0, 0.25) - logarithm / (2 * wide_pi)), logarithmic = -term / (4 * wide_pi);
    const long double power = m;
    sums[value_plain] += plain;
    sums[value_logarithm] += logarithmic;
    if (m > 0) sums[slope_plain] += (power * plain + logarithmic) / t;
    sums[slope_logarithm] += power * logarithmic / t;
    term *= -z * z * t / (4 * (power + 1) * (power + 1));
    logarithm -= 1 / (power + 1);
  }
  return sums;
}

/// H_n(z/u) exp(-iz/u) / √u for n = 0 or 1, by the trapezoidal rule on Hankel's integral.
Wide far_integral(int n, Wide z, long double u) {
  constexpr long double step = 0.125;
  Wide sum;
  for (int point = 0; point < 56; ++point) {
    const long double square = std::pow((point + 0.5L) * step, 2);
    const Wide root = std::sqrt(1.0L + Wide(0, square * u / 2) / z);
    sum += std::exp(-square) * (n == 0 ? 1.0L / root : 2 * square * root);
  }
  return sum * std::polar(2 * step * std::sqrt(2 / std::abs(z)) / wide_pi, -(std::arg(z) + (n + 0.5L) * wide_pi) / 2);
}

Numbers hankel_table(std::complex<double> k, const Hankel::Fit& fit) {
  const Wide z = Wide(k) * static_cast<long double>(fit.split) / std::abs(Wide(k));
  Numbers table;
  const auto add = [&](const Numbers& more) { table.insert(table.end(), more.begin(), more.end()); };
  for (int number = value_plain; number < value_far; ++number)
    add(interpolate(fit.near_terms, [&](long double t) { return near_series(z, t)[number]; }));
  add(interpolate(fit.far_terms, [&](long double u) { return Wide(0, 0.25) * far_integral(0, z, u); }));
  add(interpolate(fit.far_terms, [&](long double u) { return Wide(0, -0.25) * z * far_integral(1, z, u); }));
  return table;
}

}  // namespace

Hankel::Hankel(Call& call, std::complex<double> k, DType real)
    : fit_(fit_for(k, real)), is_k_real_(k.imag() == 0), may_branch_(call.device().capabilities().prefers_tiles) {
  const Key key = Key().add("hankel").add(std::bit_cast<uint64_t>(std::arg(k))).add(fit_.far_terms);
  table_ = {call, key, complex_type(real), [&] { return hankel_table(k, fit_); }};
  radius_ = call.scalar(Scalar(fit_.split / std::abs(k)).astype(real));
  inverse_radius_ = call.scalar(Scalar(std::abs(k) / fit_.split).astype(real));
  call.mix(2 * fit_.far_terms + is_k_real_);
}

Parts Hankel::polynomial(int number, const Value& x) const {
  const int terms = number < value_far ? fit_.near_terms : fit_.far_terms;
  const int first = std::min<int>(number, value_far) * fit_.near_terms + (number == slope_far ? terms : 0);
  const bool is_real = is_k_real_ && (number == value_logarithm || number == slope_logarithm);
  const View table = table_.parts();
  const auto coefficient = [&](int power) {
    return Parts{table[2 * (first + power)], is_real ? Value() : table[2 * (first + power) + 1]};
  };
  Parts sum = coefficient(terms - 1);
  for (int power = terms - 2; power >= 0; --power) sum = sum * x + coefficient(power);
  return sum;
}

std::array<Parts, 2> Hankel::near(const Value& t, const Value& inverse) const {
  const Value x = 2 * t - 1, logarithm = log(t);
  const Parts slope = polynomial(slope_plain, x) + polynomial(slope_logarithm, x) * logarithm;
  return {polynomial(value_plain, x) + polynomial(value_logarithm, x) * logarithm,
          slope * (2 * inverse_radius_() * inverse_radius_()) + Parts{inverse * inverse * (-0.5 / std::numbers::pi)}};
}

std::array<Parts, 2> Hankel::far(const Value& inverse, const Parts& wave) const {
  const Value u = radius_() * inverse, x = 2 * u - 1;
  const Parts envelope = wave * sqrt(u);
  return {envelope * polynomial(value_far, x), envelope * polynomial(slope_far, x) * (inverse * inverse_radius_())};
}

std::array<Parts, 2> Hankel::operator()(const Value& square, const Value& inverse,
                                        const std::function<Parts()>& wave) const {
  const Value t = square * (inverse_radius_() * inverse_radius_());
  if (!may_branch_) {
    const std::array<Parts, 2> inside = near(t, inverse), outside = far(inverse, wave());
    return {choose(t <= 1, inside[0], outside[0]), choose(t <= 1, inside[1], outside[1])};
  }
  const Var results(DType::array(t.dtype(), 4));
  const auto keep = [&](const std::array<Parts, 2>& terms) {
    for (const int k : {0, 1}) results[2 * k] = terms[k].re, results[2 * k + 1] = terms[k].im;
  };
  if_(t <= 1, [&] { keep(near(t, inverse)); }).else_([&] { keep(far(inverse, wave())); });
  return {Parts{results[0], results[1]}, Parts{results[2], results[3]}};
}

}  // namespace treadle::detail::multipole
