#include "algorithms/indexing/edges.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace treadle::detail {
namespace {

constexpr int64_t most_bins = int64_t{1} << 30;

template <class Working, class Edge>
std::vector<Edge> spaced(Working first, Working last, int64_t bins) {
  if (first == last) first -= Working(0.5), last += Working(0.5);
  const Working step = (last - first) / static_cast<Working>(bins);
  std::vector<Edge> edges(bins + 1, static_cast<Edge>(last));
  for (int64_t k = 0; k < bins; ++k) {
    // This keeps the compiler from fusing the product with the sum.
    const volatile Working distance = static_cast<Working>(k) * step;
    edges[k] = static_cast<Edge>(distance + first);
  }
  return edges;
}

/// Scaling never reverses the order of two values. So if it takes each edge close to its number, it takes a value
/// between two edges close to, or between, their numbers. The margin allows for a device that rounds less often.
template <class Edge>
std::optional<Scalar> scale_for(const std::vector<Edge>& edges) {
  const auto bins = static_cast<int64_t>(edges.size()) - 1;
  const Edge scale = static_cast<Edge>(bins) / (edges.back() - edges[0]);
  // A device may take subnormal numbers for zero.
  bool holds = bins <= most_scaled_bins && std::isnormal(scale) && std::isnormal(Edge(0.125) / scale);
  for (int64_t k = 0; holds && k <= bins; ++k) {
    holds = std::abs((edges[k] - edges[0]) * scale - static_cast<Edge>(k)) <= Edge(0.25);
  }
  return holds ? std::optional(Scalar::of(scale)) : std::nullopt;
}

template <class Working, class Edge>
EqualBins make_bins(double first, double last, int64_t bins, Device device) {
  const std::vector<Edge> edges = spaced<Working, Edge>(static_cast<Working>(first), static_cast<Working>(last), bins);
  if (std::ranges::adjacent_find(edges, [](Edge a, Edge b) { return !(a < b); }) != edges.end()) {
    fail<ValueError>("histogram: {} has no {} bins of equal width from {} to {}; use fewer bins or another range",
                     dtype_of<Edge>(), bins, first, last);
  }
  return {asarray(edges, device), scale_for(edges)};
}

}  // namespace

EqualBins equal_bins(double first, double last, int64_t bins, DType working, DType dtype, Device device) {
  if (bins < 1 || bins > most_bins) fail<ValueError>("histogram: there are {} bins, but must be 1 to 2^30", bins);
  if (!std::isfinite(first) || !std::isfinite(last) || first > last) {
    fail<ValueError>("histogram: the range is {} to {}; give one that is finite and ascends", first, last);
  }
  if (dtype == float64) return make_bins<double, double>(first, last, bins, device);
  return working == float64 ? make_bins<double, float>(first, last, bins, device)
                            : make_bins<float, float>(first, last, bins, device);
}

void check_edges(const Array& edges) {
  if (edges.ndim() != 1 || edges.size() < 1 || edges.size() - 1 > most_bins) {
    fail<ValueError>("histogram: the edges have the shape {}, but must be 1 to 2^30 + 1 along one axis", edges.shape());
  }
  const DType dtype = edges.dtype();
  std::vector<std::byte> bytes(edges.size() * dtype.size());
  edges.read(bytes.data());
  Scalar before(dtype, bytes.data());
  for (int64_t k = 1; k < edges.size(); ++k) {
    const Scalar edge(dtype, &bytes[k * dtype.size()]);
    if (!(before.as<double>() <= edge.as<double>())) {
      fail<ValueError>("histogram: edge {} is {}, after {}; the edges must ascend", k, to_string(edge),
                       to_string(before));
    }
    before = edge;
  }
}

}  // namespace treadle::detail
