#pragma once

#include <complex>
#include <memory>
#include <optional>

#include "treadle/lang/detail/callable.hpp"

namespace treadle::detail::multipole {
struct KernelState;
}

// How a source acts on a target, as a function G of their distance r. Pairs with r = 0 contribute nothing.
namespace treadle::fmm {

/// A traced lambda from a distance to a real or complex number.
struct Formula {
  template <detail::Traceable Lambda>
  Formula(Lambda lambda, Location where = Location()) : lambda(std::move(lambda), where) {}
  explicit Formula(detail::Callable lambda) : lambda(std::move(lambda)) {}

  detail::Callable lambda;
};

/// One of the built-in kernels below, or one's own.
class Kernel {
 public:
  /// G(r) and its derivatives by r. Dipoles or gradients need the first, and both together the second. The numbers that
  /// the lambdas capture are read now; the arrays that they capture must not change.
  explicit Kernel(const Formula& value, const std::optional<Formula>& derivative = {},
                  const std::optional<Formula>& second_derivative = {});

  /// Whether G has complex values.
  bool is_complex() const;
  /// How many numbers make up one charge, and one potential. Kernels of one component have no axis for it.
  int source_components() const;
  int target_components() const;

  const detail::multipole::KernelState& state() const { return *state_; }

 protected:
  explicit Kernel(std::shared_ptr<const detail::multipole::KernelState> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<const detail::multipole::KernelState> state_;
};

/// -ln(r) / 2π in two dimensions, and 1 / 4πr in three.
struct Laplace : Kernel {
  Laplace();
};

/// (i/4) H₀⁽¹⁾(kr) in two dimensions, and exp(ikr) / 4πr in three.
struct Helmholtz : Kernel {
  /// The wavenumber's imaginary part must not be negative.
  explicit Helmholtz(std::complex<double> k);
};

}  // namespace treadle::fmm
