#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>

#include "treadle/core/detail/small_vector.hpp"

namespace treadle {

/// The extent of each axis. A lone integer converts to a shape of one axis; `{}` has none, and one element.
class Shape : public detail::SmallVector<int64_t, 4> {
 public:
  using SmallVector::SmallVector;
  Shape() = default;
  template <std::integral T>
  Shape(T extent) {
    push_back(static_cast<int64_t>(extent));
  }
};

/// The step along each axis, in elements. Steps may be negative or zero.
using Strides = Shape;

/// The number of elements. Throws ValueError if an extent is negative or the product does not fit 63 bits.
int64_t element_count(const Shape& shape);

/// The shape as NumPy prints it: "(2, 3)", "(5,)" or "()".
std::string to_string(const Shape& shape);

/// The integers start, start + step, ... that come before `stop`, taken literally: nothing wraps or is clipped.
struct Range {
  /// 0 to `stop`.
  Range(int64_t stop) : Range(0, stop) {}
  /// Throws ValueError if `step` is 0.
  Range(int64_t start, int64_t stop, int64_t step = 1);

  /// How many there are.
  int64_t size() const;

  int64_t start, stop, step;
};

/// Python's `start:stop:step`. Negative ends count from the back, and all are clipped. `{}` leaves one open.
struct Slice {
  /// The indices that this selects from an axis of `extent` elements.
  Range resolve(int64_t extent) const;

  std::optional<int64_t> start, stop;
  int64_t step = 1;
};

}  // namespace treadle
