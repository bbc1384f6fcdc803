#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/sort/radix.hpp"
#include "support/inputs.hpp"

// Calls that are expected to fail have no result to use.
#pragma GCC diagnostic ignored "-Wunused-result"

namespace treadle::test {

/// The flat indices that sort each line stably, with NaN last. The lines have `length` elements that lie `inner` apart.
template <class T>
std::vector<int64_t> sorting_order(const std::vector<T>& keys, bool descending = false, int64_t length = -1,
                                   int64_t inner = 1) {
  if (length < 0) length = std::ssize(keys);
  std::vector<int64_t> order(keys.size());
  std::vector<std::pair<T, int64_t>> line(length);
  for (int64_t number = 0; number * length < std::ssize(keys); ++number) {
    const int64_t start = number / inner * length * inner + number % inner;
    for (int64_t k = 0; k < length; ++k) line[k] = {keys[start + k * inner], start + k * inner};
    std::stable_sort(line.data(), line.data() + length, [=](const auto& a, const auto& b) {
      if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(b.first)) return !std::isnan(a.first);
      }
      return descending ? a.first > b.first : a.first < b.first;
    });
    for (int64_t k = 0; k < length; ++k) order[start + k * inner] = line[k].second;
  }
  return order;
}

template <class T>
std::vector<T> taken(const std::vector<T>& values, const std::vector<int64_t>& indices) {
  std::vector<T> result(indices.size());
  for (size_t k = 0; k < indices.size(); ++k) result[k] = values[indices[k]];
  return result;
}

/// Any bits at all, which for reals include NaN of both signs; with extremes, zeros and repeats among them.
template <class T>
std::vector<T> awkward_keys(int64_t count, unsigned seed = 1) {
  using Limits = std::numeric_limits<T>;
  const T special[] = {Limits::lowest(),       Limits::max(),       T(0), T(-0.0), T(1), Limits::infinity(),
                       T(-Limits::infinity()), Limits::denorm_min()};
  std::mt19937_64 generator(seed);
  std::vector<T> keys(count);
  for (T& key : keys) {
    const uint64_t bits = generator();
    std::memcpy(&key, &bits, sizeof key);
    if (generator() % 4 == 0) key = special[bits % std::size(special)];
  }
  return keys;
}

/// A length that is too long for one group, and takes several small tiles.
inline constexpr int64_t long_line = 20011;

}  // namespace treadle::test
