#pragma once

#include "fft/tables.hpp"
#include "fmm/parts.hpp"

namespace treadle::detail::multipole {

/// G = (i/4) H₀⁽¹⁾(kr) and G'/r on the device, from polynomials in real variables that are fitted for one k.
///
/// Up to a radius R, with t = (r/R)², each is A(t) + B(t) ln t and a pole. Beyond it, with u = R/r, each is
/// exp(ikr) √u P(u).
class Hankel {
 public:
  Hankel(Call& call, std::complex<double> k, DType real);

  /// While tracing: G and G'/r, from r², 1/r and what makes exp(ikr).
  std::array<Parts, 2> operator()(const Value& square, const Value& inverse, const std::function<Parts()>& wave) const;

  /// |k| R, and the terms of the polynomials on either side of R.
  struct Fit {
    double split;
    int near_terms, far_terms;
  };

 private:
  Parts polynomial(int number, const Value& x) const;
  std::array<Parts, 2> near(const Value& t, const Value& inverse) const;
  std::array<Parts, 2> far(const Value& inverse, const Parts& wave) const;

  Fit fit_;
  bool is_k_real_, may_branch_;
  fourier::Table table_;
  Call::ScalarArgument radius_{}, inverse_radius_{};
};

}  // namespace treadle::detail::multipole
