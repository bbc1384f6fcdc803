#pragma once

#include <type_traits>
#include <vector>

#include "treadle/core/detail/small_vector.hpp"

namespace treadle {

namespace detail {
using AxisList = SmallVector<int, 4>;
}

/// The axes that an operation runs over, as in `sum(x, 0)` and `sum(x, {0, 2})`. Negative ones count from the
/// back. An axis that is not there is an IndexError, and one that is named twice a ValueError.
class Axes {
 public:
  /// All of them.
  Axes() {}  // NOLINT(modernize-use-equals-default): that would zero the list's storage
  /// One.
  Axes(int axis) : list_{axis}, is_all_(false) {}
  /// Neither `max(x, 0.5)`, meant as `maximum`, nor `sum(x, true)`, meant as `keepdims`, may pass for an axis.
  template <class T>
  requires(std::is_floating_point_v<T> || std::is_same_v<T, bool>) Axes(T)
  = delete;
  /// Several; `{}` is all of them.
  Axes(std::initializer_list<int> axes) : list_(axes), is_all_(false) {}
  /// An empty vector names none.
  Axes(const std::vector<int>& axes) : list_(axes.begin(), axes.end()), is_all_(false) {}

  /// Whether none were named, which means all.
  bool is_all() const { return is_all_; }
  const detail::AxisList& list() const { return list_; }
  /// Whether they came from keepdims.
  bool keeps_dims() const { return keeps_dims_; }

 private:
  friend Axes keepdims(Axes axes);

  detail::AxisList list_;
  bool is_all_ = true, keeps_dims_ = false;
};

/// The same axes, which a reduction then leaves in its result with an extent of 1: `x - mean(x, keepdims(1))`.
inline Axes keepdims(Axes axes = {}) {
  axes.keeps_dims_ = true;
  return axes;
}

}  // namespace treadle
