#pragma once

#include "treadle/pde/equation.hpp"

namespace treadle::pde {

/// How long a guess relaxes, and what it keeps.
struct GroundStateOptions {
  /// The longest imaginary time, and the steps that it takes.
  double time = 0;
  int64_t steps = 0;
  /// ∫ |ψ|² of each component. By default, those of the guess.
  std::vector<double> populations;
  /// It stops once 32 steps change neither the energy nor a chemical potential by more than this share. The default is
  /// 1e-6 in single precision and 1e-11 in double. With 0, it takes all steps.
  std::optional<double> tol;
};

/// A relaxed state, in the shape of the guess.
struct GroundState {
  Array state;
  /// For each trajectory, and for each of its components, as far as the state has those axes.
  Array energy, chemical_potential;
  int64_t steps = 0;
  /// Whether the tolerance was met.
  bool has_converged = false;
};

/// Relaxes a guess in imaginary time, where the equation reads i dψ/dt = H ψ at t = 0. Each component keeps its
/// population. Throws ValueError if the equation has a diffusion, or if the steps are too long to be stable.
GroundState ground_state(const Array& guess, const Equation& equation, const GroundStateOptions& options);

}  // namespace treadle::pde
