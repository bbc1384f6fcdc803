#pragma once

#include "fmm/problem.hpp"

// What a tolerance or an order asks of the expansions, and what is out of reach.
namespace treadle::detail::multipole {

struct Accuracy {
  /// Throws ValueError for what no tree would put within reach.
  /// A `margin` below 1 asks that much more of the expansions.
  Accuracy(const Problem& problem, const fmm::Options& options, double margin = 1);

  /// The order that was asked for, or else the first to try, for boxes of some size. Throws ValueError, with the limit,
  /// if the wavenumber is too large for them.
  int first_order(const Problem& problem, double half_width) const;
  /// The highest at any level.
  static int highest_order(const Problem& problem);

  /// The relative error that the nearest translation may have in a field of so many derivatives.
  double allowance(int derivatives) const;
  /// Whether small boxes must be tested for the gradient of a distant source.
  static bool fears_depth(const Problem& problem);
  int deepest_level(const Problem& problem) const;

  /// 0 if an order was asked for.
  double tol = 0;
  double margin;
  /// For boxes that are small beside the wavelength.
  int base_order;
  /// Whether the sources are the targets, so that near pairs make up much of each field.
  bool is_shared;
  bool is_planar;
};

}  // namespace treadle::detail::multipole
