#pragma once

#include <numeric>

#include "support/inputs.hpp"

namespace treadle::test {

inline std::vector<int> counting(int count, int from = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), from);
  return values;
}

/// 0, 1, 2, ... in row-major order, made without a kernel.
inline Array numbered(const Shape& shape) {
  return asarray(counting(static_cast<int>(element_count(shape)))).reshape(shape);
}

}  // namespace treadle::test
