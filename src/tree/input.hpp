#pragma once

#include "treadle/tree/tree.hpp"

namespace treadle::tree {

/// The checked particles of both sets as one, sources first, and the root around them.
struct Input {
  Input(const Array& sources, const Options& options);

  int64_t size() const { return points.shape(0); }
  int dimensions() const { return static_cast<int>(points.shape(1)); }
  DType dtype() const { return points.dtype(); }
  Device device() const { return points.device(); }

  const Options& options;
  int64_t source_count = 0;
  /// All are contiguous. Radii and int64 weights are empty if neither set has any.
  Array points, radii, weights;
  std::array<double, 3> low{};
  double root_extent = 1;
  /// What the options and the type allow.
  int max_level = 0;
};

}  // namespace treadle::tree
