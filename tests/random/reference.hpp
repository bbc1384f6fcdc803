#pragma once

#include "support/data.hpp"

namespace treadle::test {

using random::Engine;
using random::Generator;
using random::State;

/// An engine's own bits.
template <class Word>
std::vector<Word> bits_of(const State& state, int64_t count) {
  const random::Integers all = {0, std::numeric_limits<Word>::max(), Endpoint::included};
  return Generator(state).draw(all, count, dtype_of<Word>()).template to_vector<Word>();
}

inline std::vector<double> doubles_of(const Array& array) {
  if (array.dtype() == float64) return array.to_vector<double>();
  const std::vector<float> floats = array.to_vector<float>();
  return {floats.begin(), floats.end()};
}

inline std::vector<DType> real_types() {
  return device().has_float64 ? std::vector{float32, float64} : std::vector{float32};
}

}  // namespace treadle::test
