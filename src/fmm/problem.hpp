#pragma once

#include <functional>

#include "fmm/pairs.hpp"

// What plans and the direct sum share: the checks of their inputs, and the way from weights to fields.
namespace treadle::detail::multipole {

struct Problem {
  /// Checks all that does not concern accuracy. `label` names the operation in errors.
  Problem(const char* label, const fmm::Kernel& kernel, const Array& sources, const fmm::Options& options);

  /// Checks the weights, and returns their leading axes.
  Shape leading_axes(const fmm::Weights& weights) const;

  /// Takes weights of shape (sources, channels, lanes), and gives results of shape (targets, channels, lanes).
  using Summation = std::function<Array(const Batch& batch, const Array& weights)>;
  /// Runs a summation for a few weight vectors at a time.
  fmm::Fields solve(const fmm::Weights& weights, const Summation& sum) const;

  int derivatives() const { return has_dipoles + has_gradient; }

  const char* label;
  fmm::Kernel kernel;
  std::optional<fmm::NearField> near;
  bool has_dipoles, has_gradient;
  Device device;
  DType real;
  int dimensions;
  int64_t source_count, target_count;
};

/// The options of a call that has its weights at hand.
fmm::Options options_for(const fmm::Weights& weights, fmm::Options options);

fmm::Fields sum_directly(const Problem& problem, const Array& sources, const Array& targets,
                         const fmm::Weights& weights);

}  // namespace treadle::detail::multipole
