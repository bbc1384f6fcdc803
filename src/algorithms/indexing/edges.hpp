#pragma once

#include <optional>
#include <vector>

#include "treadle/array/array.hpp"

// The edges of a histogram's bins, on the host.
namespace treadle::detail {

struct EqualBins {
  Array edges;
  /// What takes `value - edges[0]` to within a half of the number of the nearest edge, if that can be relied on.
  std::optional<Scalar> scale;
};

/// Below this, adding 2^23 to a float32 rounds it to an integer in its low bits.
inline constexpr int64_t most_scaled_bins = 1 << 22;

/// NumPy's edges, bit for bit: worked out in the type `working`, and then rounded to `dtype`. Both are real.
/// Throws ValueError if the range is not finite, descends, or is too narrow for distinct edges.
EqualBins equal_bins(double first, double last, int64_t bins, DType working, DType dtype, Device device);

/// Throws ValueError unless the edges lie along one axis and never descend.
void check_edges(const Array& edges);

}  // namespace treadle::detail
