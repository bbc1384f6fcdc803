#pragma once

#include "random/engines.hpp"

// From random words to the values of a distribution.
namespace treadle::detail {

/// In the order of random::Distribution.
enum class Family : uint8_t { uniform, integers, normal, gamma, vonmises };

/// The scalars that `sample` needs. Throws TypeError or ValueError, naming the parameter, if there are no such values.
std::vector<Scalar> sampling_parameters(const random::Distribution& distribution, DType dtype);

/// What one sample takes and gives.
struct SampleSize {
  SampleSize(Family family, DType dtype);

  int words, values = 1;
  bool takes_whole_blocks;
};

struct Sample {
  std::vector<Value> values;
  /// No value, if none is ever rejected.
  Value is_accepted;
};

Sample sample(Family family, DType dtype, std::span<const Value> parameters, std::span<const Value> words);

/// A real in (0, 1) from the top 23 bits of a uint32, or the top 52 of a uint64. It is exact.
Value unit_real(const Value& bits);

}  // namespace treadle::detail
