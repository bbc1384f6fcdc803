#pragma once

#include "support/data.hpp"

namespace treadle::test {

using Ints = std::vector<int32_t>;

/// 0, 1, 2, ... as int32.
inline Array counting(const Shape& shape) { return arange(element_count(shape), int32).reshape(shape); }

/// Whether an array of int32 has this shape and these elements.
inline testing::AssertionResult is(const Array& array, const Shape& shape, const Ints& elements) {
  if (array.shape() == shape) return holds(array, elements);
  return testing::AssertionFailure() << "the shape is " << to_string(array.shape()) << ", not " << to_string(shape);
}

/// Evaluates several expressions in one kernel, since compiling is what takes the time.
inline std::vector<Array> together(const std::vector<Array>& expressions) {
  std::vector<Array> results;
  results.reserve(expressions.size());
  for (const Array& expression : expressions) results.push_back(empty(expression.shape(), expression.dtype()));
  evaluate(zip({expressions.begin(), expressions.end()}), unzip({results.begin(), results.end()}));
  return results;
}

}  // namespace treadle::test
