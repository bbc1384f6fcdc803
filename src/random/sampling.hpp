#pragma once

#include "random/engines.hpp"

// From random words to the values of a distribution.
namespace treadle::detail {

/// In the order of random::Distribution.
enum class Family : uint8_t { uniform, integers, normal, gamma, vonmises };

inline bool may_reject(Family family) { return family != Family::uniform && family != Family::normal; }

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

/// `in_lanes` asks for code without branches, which a CPU can vectorise. There, gamma's last parameter, an exponent,
/// may be an empty Value if it is known to be 0.
Sample sample(Family family, DType dtype, std::span<const Value> parameters, std::span<const Value> words,
              bool in_lanes);

/// A real in (0, 1) from the top 23 bits of a uint32, or the top 52 of a uint64. It is exact.
Value unit_real(const Value& bits);

}  // namespace treadle::detail
