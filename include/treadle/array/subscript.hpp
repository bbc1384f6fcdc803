#pragma once

#include <variant>

#include "treadle/core/shape.hpp"

namespace treadle {

/// Inserts an axis of extent 1.
inline constexpr struct NewAxis {
} newaxis;

/// Stands for as many whole axes as the other subscripts leave.
inline constexpr struct Ellipsis {
} ellipsis;

/// One entry of NumPy's basic indexing: a position, a Slice, `newaxis` or `ellipsis`.
struct Subscript {
  /// `{}` is a whole axis, like `Slice{}`.
  Subscript() : value(Slice{}) {}
  /// A negative position counts from the back.
  template <std::integral T>
  requires(!std::is_same_v<T, bool>) Subscript(T position) : value(static_cast<int64_t>(position)) {}
  Subscript(Slice slice) : value(slice) {}
  Subscript(NewAxis /*tag*/) : value(newaxis) {}
  Subscript(Ellipsis /*tag*/) : value(ellipsis) {}

  std::variant<int64_t, Slice, NewAxis, Ellipsis> value;
};

}  // namespace treadle
