#include "fmm/radial.hpp"

#include <limits>
#include <numbers>

#include "lang/trace.hpp"

namespace treadle::detail::multipole {
namespace {

/// exp(2πi turns), by Taylor's series at a quarter of the angle. Unlike calls of sin and cos, it has no slow path, and
/// leaves the registers of a loop alone.
Parts turn_by(const Value& turns) {
  const Value x = (turns - rint(turns)) * (std::numbers::pi / 2), square = x * x;
  const int terms = x.dtype() == float32 ? 5 : 9;
  const auto series = [&](int first_power) {
    Value sum;
    for (int k = terms - 1; k >= 0; --k) {
      const double coefficient = (k % 2 == 0 ? 1 : -1) / std::tgamma(2 * k + first_power + 1);
      sum = sum.dtype() ? sum * square + coefficient : Value(coefficient);
    }
    return sum;
  };
  Parts root{series(0), series(1) * x};
  for (int doubling = 0; doubling < 2; ++doubling) root = {1 - 2 * root.im * root.im, 2 * root.im * root.re};
  return root;
}

Value rough_rsqrt(const Value& x) {
  return Trace::current(Location())
      .add({.op = Op::builtin, .type = float64, .text = "tr_rough_rsqrt"}, {x}, Location());
}

}  // namespace

Radial::Radial(Call& call, const KernelState& kernel, int dimensions, DType real, int derivatives)
    : kernel_(kernel),
      dimensions_(dimensions),
      derivatives_(derivatives),
      is_tiled_(call.device().capabilities().prefers_tiles) {
  const std::complex<double> k = kernel.wavenumber;
  call.mix(Key().add(static_cast<int>(kernel.family)).add(dimensions).add(derivatives).add(k.imag() != 0));
  call.mix(real.id());
  if (kernel.family == Family::helmholtz) {
    frequency_ = call.scalar(Scalar(k.real()).astype(real));
    turns_ = call.scalar(Scalar(k.real() / (2 * std::numbers::pi)).astype(real));
    damping_ = call.scalar(Scalar(k.imag()).astype(real));
    if (dimensions == 2) hankel_.emplace(call, k, real);
  }
  for (int order = 0; kernel.family == Family::formula && order <= derivatives; ++order)
    formulas_.push_back(call.bind(*kernel.formulas[order][real == float64], {.in_space = false, .inputs = {&real, 1}}));
}

double Radial::constant() const {
  if (kernel_.family == Family::formula || hankel_) return 1;
  return (dimensions_ == 2 ? -0.25 : 0.25) / std::numbers::pi;
}

/// In float64, a library's roots take several times as long as all else in a pair. Here a guess is refined by Taylor's
/// series for 1 / √(1 - e), which leaves a guess of 0 as it is. A GPU guesses 20 bits. On a CPU, halving the exponent
/// is within 3.5%, and a first step makes that as good.
Value Radial::inverse_root(const Value& square, const Value& is_zero) const {
  const auto unless_zero = [&](const Value& root) { return is_zero.dtype() ? where(is_zero, 0, root) : root; };
  if (square.dtype() == float32) return unless_zero(rsqrt(square));
  Value root =
      unless_zero(is_tiled_ ? rough_rsqrt(square)
                            : bit_cast(uint64_t{0x5fe6eb50c7b537a9} - (bit_cast(square, uint64) >> 1), float64));
  const auto refine = [&](const auto& series) {
    const Value error = 1 - square * root * root;
    root = root + root * error * series(error);
  };
  if (!is_tiled_) refine([](const Value& error) { return 0.5 + error * (0.3763 + error * 0.3137); });
  refine([](const Value& error) { return 0.5 + error * 0.375; });
  return root;
}

/// Whether a square is below the normal numbers. A GPU has integer units to spare for that.
Value Radial::vanishes(const Value& square) const {
  if (square.dtype() == float32) return square < std::numeric_limits<float>::min();
  if (!is_tiled_) return square < std::numeric_limits<double>::min();
  return cast(bit_cast(square, uint64) >> 32, uint32) < 1 << 20;
}

Parts Radial::wave(const Value& distance) const {
  const Parts phase = turn_by(turns_() * distance);
  return kernel_.wavenumber.imag() == 0 ? phase : phase * exp(-damping_() * distance);
}

std::array<Parts, 3> Radial::helmholtz(const Value& square, const Value& inverse) const {
  const Value distance = square * inverse;
  const Parts ik{-damping_(), frequency_()};
  std::array<Parts, 2> terms;
  if (hankel_) {
    terms = (*hankel_)(square, inverse, [&] { return wave(distance); });
  } else {
    terms[0] = wave(distance) * inverse;
    terms[1] = terms[0] * ((ik + Parts{-inverse}) * inverse);
  }
  // The second derivative follows from the equation itself.
  return {terms[0], terms[1], terms[0] * (ik * ik) + terms[1] * Value(-dimensions_)};
}

std::array<Parts, 3> Radial::formula(const Value& square, const Value& inverse) const {
  // Rounding once keeps a formula's own thresholds where the user put them.
  const Value distance = sqrt(square);
  std::array<Parts, 3> terms;
  for (int order = 0; order <= derivatives_; ++order) {
    const Value value = formulas_[order]({}, {distance});
    const bool is_complex = value.dtype().kind() == Kind::complex;
    terms[order] = {cast(is_complex ? real(value) : value, square.dtype()),
                    is_complex ? cast(imag(value), square.dtype()) : Value()};
  }
  if (derivatives_ > 0) terms[1] = terms[1] * inverse;
  if (derivatives_ > 1) terms[2] = terms[2] + -terms[1];
  return terms;
}

Terms Radial::operator()(const Value& square, bool may_vanish, const Value& unit) const {
  const Value is_zero = may_vanish ? vanishes(square) : Value();
  const auto unless_vanishing = [&](const Value& value, int instead) {
    return may_vanish ? where(is_zero, instead, value) : value;
  };
  if (kernel_.is_homogeneous(dimensions_)) {
    const Value inverse = inverse_root(square, is_zero), cube = inverse * inverse * inverse;
    return {{Parts{inverse}, Parts{-cube}, Parts{3 * cube}}, inverse};
  }
  const Value safe = unless_vanishing(square, 1), inverse = inverse_root(safe);
  if (kernel_.is_logarithm(dimensions_)) {
    const Value slope = unless_vanishing(2 / safe, 0);
    return {{Parts{log(unit.dtype() ? safe * (1 / (unit * unit)) : safe)}, Parts{slope}, Parts{-2 * slope}}, inverse};
  }
  Terms terms{kernel_.family == Family::helmholtz ? helmholtz(safe, inverse) : formula(safe, inverse), inverse};
  for (int order = 0; may_vanish && order <= derivatives_; ++order)
    terms.of_order[order] = choose(is_zero, Parts{0}, terms.of_order[order]);
  return terms;
}

}  // namespace treadle::detail::multipole
