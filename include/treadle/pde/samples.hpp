#pragma once

#include "treadle/pde/equation.hpp"

namespace treadle::pde {

/// Positions or wavenumbers.
enum class Domain : uint8_t { x, k };

/// The integral of a density over the grid, or over some of its axes.
struct Observable {
  /// A number or a tuple of them, of (psi, x, t); or, in the domain k, of (the transform of psi, k, t). That transform
  /// is ∫ ψ e^(-ikx) dx / √(2π) along each axis.
  Term density;
  Domain domain = Domain::x;
  /// The axes of the grid that are not integrated over.
  std::vector<int> kept_axes;
  /// Whether to store the value of each trajectory too.
  bool per_trajectory = false;
  /// Makes the steps adapt, so that the weak error stays within this.
  std::optional<double> tol;
};

/// What a run has recorded of an observable, in double precision where the device has it.
struct Samples {
  /// Over the trajectories. The axes are the times, the parts if the density is a tuple, and the kept axes.
  /// The standard error of a single trajectory is NaN.
  Array mean, standard_error;
  /// If it was asked for. Its second axis is the trajectories.
  std::optional<Array> values;
  /// How many the mean is over.
  int64_t trajectories = 0;
  /// For each time, if errors are estimated: the relative L2 difference from the run with doubled steps, of the mean
  /// and of the trajectory where it is largest.
  std::vector<double> weak_errors, strong_errors;
};

/// The samples of two batches of trajectories as one. Each error is the larger of the two.
Samples merge(const Samples& first, const Samples& second);

}  // namespace treadle::pde
