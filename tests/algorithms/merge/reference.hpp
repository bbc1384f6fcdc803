#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "algorithms/sort/merger.hpp"
#include "support/inputs.hpp"

// Calls that are expected to fail have no result to use.
#pragma GCC diagnostic ignored "-Wunused-result"

namespace treadle::test {

inline int64_t tile_of(DType dtype) { return detail::MergeTiling("test", Device::current(), dtype).size(); }

using Indices = std::vector<int64_t>;

/// The order of the sorts: NaN comes last in both directions.
template <class T>
struct Numerically {
  bool operator()(T a, T b) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
    }
    return descending ? b < a : a < b;
  }

  bool descending = false;
};

/// The flat indices that sort each segment stably.
template <class T, class Less>
Indices order_in_segments(const std::vector<T>& keys, const Indices& offsets, Less less) {
  Indices order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  const T* const data = keys.data();
  for (size_t k = 1; k < offsets.size(); ++k) {
    std::stable_sort(order.data() + offsets[k - 1], order.data() + offsets[k],
                     [&](int64_t a, int64_t b) { return less(data[a], data[b]); });
  }
  return order;
}

/// The same for the lines along the middle axis of a shape of three.
template <class T, class Less>
Indices order_in_lines(const std::vector<T>& keys, const Shape& shape, Less less) {
  const int64_t length = shape[1], inner = shape[2];
  Indices order(keys.size()), line(length);
  const T* const data = keys.data();
  for (int64_t number = 0; number < shape[0] * inner; ++number) {
    const int64_t first = number / inner * length * inner + number % inner;
    for (int64_t k = 0; k < length; ++k) line[k] = first + k * inner;
    std::stable_sort(line.data(), line.data() + length, [&](int64_t a, int64_t b) { return less(data[a], data[b]); });
    for (int64_t k = 0; k < length; ++k) order[first + k * inner] = line[k];
  }
  return order;
}

inline Indices positions_in_lines(Indices order, const Shape& shape) {
  const int64_t length = shape[1], inner = shape[2];
  for (int64_t& index : order) index = index / inner % length;
  return order;
}

template <class T>
std::vector<T> taken(const std::vector<T>& values, const Indices& order) {
  std::vector<T> result(order.size());
  for (size_t k = 0; k < order.size(); ++k) result[k] = values[order[k]];
  return result;
}

/// Keys with ties, with neighbours that differ in only their lowest or highest bits, and with a type's extremes. Reals
/// have both zeros and several NaNs, unless they are `tame`.
template <class T>
std::vector<T> awkward_keys(int64_t count, unsigned seed = 1, bool tame = false) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special = {Limits::max(), Limits::lowest(), Limits::min(), 0, 1};
  if constexpr (std::is_floating_point_v<T>) {
    special.insert(special.end(), {Limits::infinity(), -Limits::infinity(), Limits::denorm_min()});
    if (!tame) special.insert(special.end(), {T(-0.0), Limits::quiet_NaN(), -Limits::quiet_NaN(), T(std::nan("7"))});
  }
  std::mt19937_64 generator(seed);
  std::vector<T> keys(count);
  for (T& key : keys) {
    uint64_t bits = generator();
    const uint64_t kind = generator() % 4;
    if (kind == 0) bits &= 3 | uint64_t{7} << (8 * sizeof(T) - 3);
    std::memcpy(&key, &bits, sizeof key);
    if (kind == 1 || std::isnan(key)) key = special[generator() % special.size()];
    if (tame && key == 0) key = 0;
  }
  return keys;
}

}  // namespace treadle::test
