#pragma once

#include "treadle/array/source.hpp"

// Searching and counting, with NumPy's meanings. Counts and positions are int64. Where NumPy works in float64, a device
// without that type uses float32. On a GPU, floating-point weights are added in no fixed order.
namespace treadle {

/// Whether a value goes before or after those that equal it.
enum class Side : uint8_t { left, right };

/// Where each value would go in `sorted`, which has one axis and is in the order that `sort` gives.
Array searchsorted(Source sorted, Source values, Side side = Side::left);
void searchsorted(Source sorted, Source values, const Sink& positions, Side side = Side::left);

/// What bincount adds up, and into how many bins.
struct BincountOptions {
  /// What each value adds to its bin instead of 1. The sums are float64, or complex128.
  std::optional<Source> weights;
  /// The fewest bins, if there is no `length`.
  int64_t minlength = 0;
  /// The number of bins. The call then does not wait for the device, and a value outside them raises an IndexError at
  /// the next synchronisation.
  std::optional<int64_t> length;
};

/// How often each of 0, 1, 2, ... occurs among integers of any shape, up to the largest of them.
Array bincount(Source values, const BincountOptions& options = {});

/// Where the bins of a histogram lie, and what they add up.
struct HistogramOptions {
  /// The outer edges of equal bins. Without it, the call waits for the device to find the least and greatest values.
  std::optional<std::pair<double, double>> range;
  /// What each value adds to its bin instead of 1. The counts take their type.
  std::optional<Source> weights;
  /// Divides the counts by their sum and by the widths of the bins.
  bool density = false;
};

/// A count for each bin, and one edge more than there are bins.
struct Histogram {
  Array counts;
  /// Bin k holds the values from `edges[k]` up to `edges[k + 1]`. Only the last bin includes its upper edge.
  Array edges;
};

/// Counts values of any shape in equal bins. NaN and values outside the range are left out.
Histogram histogram(Source values, int64_t bins = 10, const HistogramOptions& options = {});
/// The same between edges that ascend. It waits for the device, to check them.
Histogram histogram(Source values, const Array& edges, const HistogramOptions& options = {});

}  // namespace treadle
