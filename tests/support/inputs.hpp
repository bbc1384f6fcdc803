#pragma once

#include "support/data.hpp"

namespace treadle::test {

/// The largest size for a test of one feature, and for the few tests that go as far as the device's speed allows.
int64_t usual_limit();
int64_t full_limit();

/// Calls `check` with 0, 1, odd and round sizes, and both sides of each power of two, up to `limit`.
void for_each_size(int64_t limit, const std::function<void(int64_t)>& check);
/// The same, and then some sizes again with large tiles from the first element on.
void for_each_scan_size(int64_t limit, const std::function<void(int64_t)>& check);

inline Array first(const Array& array, int64_t count) { return array.slice({0, count}); }

/// The reference for scans. Reductions take one of its elements.
template <class T, class Combine = std::plus<T>>
std::vector<T> running(std::vector<T> values, Combine combine = {}) {
  T* const data = values.data();
  for (size_t k = 1, count = values.size(); k < count; ++k) data[k] = combine(data[k - 1], data[k]);
  return values;
}

template <class T>
std::vector<T> shifted(std::vector<T> values, const T& neutral) {
  values.insert(values.begin(), neutral);
  return values;
}

/// A 2 by 2 matrix modulo 2^32. Its product is exact and associative, and shows any swap of operands.
struct Matrix {
  uint32_t a, b, c, d;

  bool operator==(const Matrix&) const = default;
  Matrix operator*(const Matrix& m) const {
    return {a * m.a + b * m.c, a * m.b + b * m.d, c * m.a + d * m.c, c * m.b + d * m.d};
  }
};
inline constexpr Matrix identity{1, 0, 0, 1};

DType matrix_type();
Operator matrix_product();
/// Their determinants are 1, so long products never decay to zero.
std::vector<Matrix> random_matrices(int64_t count);

/// A struct of `Count` affine maps modulo 2^32, which share their slope.
template <int Count>
struct Maps {
  uint32_t slope;
  std::array<uint32_t, Count> offsets;

  bool operator==(const Maps&) const = default;
  Maps operator*(Maps later) const {
    for (int k = 0; k < Count; ++k) later.offsets[k] += later.slope * offsets[k];
    later.slope *= slope;
    return later;
  }

  static DType dtype() {
    return register_struct<Maps>("Maps" + std::to_string(Count),
                                 {field("slope", &Maps::slope), field("offsets", &Maps::offsets)});
  }
  static Operator composition() {
    dtype();
    const auto compose = [](Value earlier, Value later) -> Value {
      const Var both = later;
      for (int k = 0; k < Count; ++k) both.field("offsets")[k] += later.field("slope") * earlier.field("offsets")[k];
      both.field("slope") *= earlier.field("slope");
      return both;
    };
    return {compose, Scalar::of(Maps{1, {}})};
  }
  static std::vector<Maps> random(int64_t count) {
    dtype();
    std::mt19937 generator(Count);
    std::vector<Maps> maps(count);
    for (Maps& map : maps) {
      map.slope = generator() | 1;
      for (uint32_t& offset : map.offsets) offset = generator();
    }
    return maps;
  }
};

/// Nested structs with fields of four sizes, and padding.
struct Bounds {
  int16_t low, high;
};
struct Summary {
  uint8_t parity;
  Bounds bounds;
  int64_t total;

  bool operator==(const Summary& s) const {
    return parity == s.parity && bounds.low == s.bounds.low && bounds.high == s.bounds.high && total == s.total;
  }
  Summary operator+(const Summary& s) const {
    return {static_cast<uint8_t>(parity ^ s.parity),
            {std::min(bounds.low, s.bounds.low), std::max(bounds.high, s.bounds.high)},
            total + s.total};
  }
};
inline constexpr Summary no_summary{0, {32767, -32768}, 0};

Operator summary_sum();
std::vector<Summary> random_summaries(int64_t count);

/// A Source with a loop: the number of binary digits of each index.
Source digit_counts(int64_t count);

}  // namespace treadle::test

/// Tiled kernels take OpenCL on a CPU seconds each, so it leaves what the schedule does not affect to other devices.
#define REQUIRE_QUICK_TILES()          \
  if (treadle::test::emulates_gpu()) { \
    REQUIRE_QUICK_COMPILER();          \
  }
