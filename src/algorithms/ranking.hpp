#pragma once

#include "treadle/lang.hpp"

// The pieces from which tiled schedules find the places of items.
namespace treadle::detail {

struct GroupSum {
  Value before, total;
};

/// The sum of the integers of earlier work-items, and that of all. It has a barrier.
GroupSum group_exclusive_sum(const Value& value);

/// Byte `number` of a uint32, as an int32, where there are subgroups. On NVIDIA's GPUs that is one instruction.
Value byte_of(const Value& word, const Value& number);

/// One bit for each lane whose value has the same low byte, where there are subgroups. `zero` is a uint32 0 that comes
/// as an argument, so that the compiler cannot see it.
Value lanes_with_same_byte(const Value& value, const Value& zero);

}  // namespace treadle::detail
