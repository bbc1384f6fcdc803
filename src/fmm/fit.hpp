#pragma once

#include "fmm/sampler.hpp"
#include "fmm/surface.hpp"

namespace treadle::detail::multipole {

/// The pseudo-inverse of the matrix from the inner surface to the outer one, as right · leftᵀ. Multiplied out, the two
/// would lose most digits. Both are square, and filled up with columns of zeros.
struct Fit {
  /// The charges on the inner surface for each column of potentials on the outer one.
  Dense charges(const Dense& potentials) const { return right * (transposed(left) * potentials); }

  Dense left, right;
};

/// It drops what would be rounding in `real`.
Fit fit_surface(const Sampler& sample, const Surface& surface, double half_width, DType real);

}  // namespace treadle::detail::multipole
