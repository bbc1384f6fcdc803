#pragma once

#include "fmm/hankel.hpp"
#include "fmm/kernel.hpp"

namespace treadle::detail::multipole {

/// A kernel at one distance, from which its derivatives in space follow.
struct Terms {
  /// G, G'/r and G'' - G'/r, without Radial::constant. Those of derivatives that were not asked for are empty.
  std::array<Parts, 3> of_order;
  /// 1/r.
  Value inverse;
};

/// A kernel as a part of a call.
class Radial {
 public:
  /// It gives the terms for up to `derivatives` derivatives.
  Radial(Call& call, const KernelState& kernel, int dimensions, DType real, int derivatives);

  /// While tracing: the terms at a squared distance. They are zeros where that is 0, if it `may_vanish`.
  /// A `unit` of length makes the logarithm that of r / unit.
  Terms operator()(const Value& square, bool may_vanish, const Value& unit = {}) const;

  /// The factor that the terms leave out, so that it is applied once to each sum.
  double constant() const;
  /// Whether a pair takes only a few instructions.
  bool is_light() const { return kernel_.family == Family::laplace; }

 private:
  Value inverse_root(const Value& square, const Value& is_zero = {}) const;
  Value vanishes(const Value& square) const;
  Parts wave(const Value& distance) const;
  std::array<Parts, 3> helmholtz(const Value& square, const Value& inverse) const;
  std::array<Parts, 3> formula(const Value& square, const Value& inverse) const;

  const KernelState& kernel_;
  int dimensions_, derivatives_;
  bool is_tiled_;
  /// Re k, in radians and in turns, and Im k.
  Call::ScalarArgument frequency_{}, turns_{}, damping_{};
  std::optional<Hankel> hankel_;
  std::vector<Port> formulas_;
};

}  // namespace treadle::detail::multipole
