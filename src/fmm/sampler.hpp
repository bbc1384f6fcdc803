#pragma once

#include "fmm/dense.hpp"
#include "fmm/kernel.hpp"

namespace treadle::detail::multipole {

/// Makes a kernel's matrices by the code that also sums its pairs.
struct Sampler {
  /// The potentials that unit charges at `sources` make at `targets`, both with a point in each row. A complex number
  /// becomes the block (a, -b; -b, -a), so that the transpose is the matrix of the reverse direction.
  /// Throws ValueError if one is not finite.
  Dense operator()(const Dense& targets, const Dense& sources) const;
  /// The same for the fit of a box's expansion.
  Dense for_fit(Dense targets, Dense sources, double half_width) const;

  const char* label;
  const KernelState& kernel;
  int dimensions;
  Device device;
};

}  // namespace treadle::detail::multipole
