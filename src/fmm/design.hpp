#pragma once

#include "fmm/accuracy.hpp"
#include "fmm/fit.hpp"
#include "treadle/core/error.hpp"

namespace treadle::detail::multipole {

/// One level's operators, on the host.
struct Design {
  int order;
  Fit fit;
  /// For each class of offsets, the matrix from charges on one inner surface to potentials on another is
  /// spreadsᵀ · gathers, with as few rows in each as the accuracy allows.
  std::vector<Dense> spreads, gathers;
};

struct OutOfReach : ValueError {
  using ValueError::ValueError;
};

/// Raises the order until a test of the nearest translation is within the tolerance, or throws OutOfReach with the
/// best that it reached. A `depth` other than 0 also tests the gradient of a source 2^depth half-widths away.
Design design_level(const Problem& problem, const Accuracy& accuracy, double half_width, int depth);

Sampler sampler_for(const Problem& problem);
Surface surface_for(const Problem& problem, int order);

}  // namespace treadle::detail::multipole
