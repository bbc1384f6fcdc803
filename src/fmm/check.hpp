#pragma once

#include "fmm/problem.hpp"

// The orders of expansions suit points that fill their boxes. Others, as on the corners of boxes, may need more. So
// each new plan is held against the direct sum at some of its targets.
namespace treadle::detail::multipole {

/// Weights of random signs, the same each time: dipoles if the problem has them, and else charges that
/// add up to 0.
fmm::Weights trial_weights(const Problem& problem);

/// An estimate of the largest relative error among the fields of all weight vectors that are finite.
double sampled_error(const Problem& problem, const tree::Tree& tree, const Array& sources, const Array& targets,
                     const fmm::Weights& weights, const fmm::Fields& fields);

}  // namespace treadle::detail::multipole
