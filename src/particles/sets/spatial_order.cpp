#include <cmath>

#include "array/each.hpp"
#include "array/host_reals.hpp"
#include "array/passing.hpp"
#include "core/fail.hpp"
#include "particles/sets/choosing.hpp"
#include "particles/sets/morton.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/algorithms/sort.hpp"

namespace treadle {
namespace detail {
namespace {

constexpr std::string_view sort_label = "sort_in_space";

/// Along a Morton curve through the smallest cube that holds all points, with the real particles first.
Array morton_keys(std::string_view name, const Array& points, const Array& tags) {
  const Array lowest = min(points, {0}), highest = max(points, {0});
  const std::vector<double> low = download_reals(lowest), high = download_reals(highest);
  const auto ndim = static_cast<int>(low.size());
  double side = 0;
  for (int axis = 0; axis < ndim; ++axis) {
    if (!std::isfinite(low[axis]) || !std::isfinite(high[axis])) {
      fail<ValueError>("{}: \"{}\" runs from {} to {} along axis {}, but must be finite", sort_label, name, low[axis],
                       high[axis], axis);
    }
    side = std::max(side, high[axis] - low[axis]);
  }

  Array keys = empty(tags.size(), uint64, tags.device());
  Call call(sort_label, tags.shape());
  const auto x = pass_array(call, points, "points"), corner = pass_array(call, lowest, "corner");
  const auto tag = pass_array(call, tags, "tags"), key = pass_array(call, keys, "keys");
  const auto length = call.scalar(Scalar(side).astype(points.dtype()));
  call.mix(ndim);
  launch_each(call, "morton_keys", [&](const Value& i) {
    const uint32_t cells = 1U << morton_bits(ndim);
    Value bits = cast(tag()[i] != particles::Tag::real, uint64) << 63;
    for (int axis = 0; axis < ndim; ++axis) {
      const Value cell = cast((x()[i * ndim + axis] - corner()[axis]) / length() * cells, uint32);
      bits = bits | (spread_bits(cast(minimum(cell, cells - 1), uint64), ndim) << (ndim - 1 - axis));
    }
    key()[i] = bits;
  });
  return keys;
}

}  // namespace

/// Each step halves the runs of bits that are still together.
Value spread_bits(Value bits, int ndim) {
  for (int run = 16; run > 0; run /= 2) {
    uint64_t kept = 0;
    for (int k = 0; k < morton_bits(ndim); ++k) kept |= uint64_t{1} << (k / run * run * ndim + k % run);
    bits = (bits | (bits << (run * (ndim - 1)))) & kept;
  }
  return bits;
}

}  // namespace detail

Array particles::ParticleSet::sort_in_space(std::string_view position) {
  using detail::sort_label;
  const Array points = property(sort_label, position).values;
  detail::require_points(sort_label, fmt::format("\"{}\"", position), points);
  if (size_ == 0) return empty(0, int64, device_);
  Array map = argsort(detail::morton_keys(position, points, (*this)["tag"]));
  *this = gathered(sort_label, map, size_);
  return map;
}

}  // namespace treadle
