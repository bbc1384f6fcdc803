#pragma once

#include "treadle/lang/value.hpp"

namespace treadle::detail {

/// a * b + c, of one integer or real type. `b` and `c` may both be vectors of it, which a CPU takes in one instruction.
/// Reals are rounded once where the hardware can do that, even in a kernel that forbids contraction.
Value multiply_add(const Value& a, const Value& b, const Value& c, Location where = Location());

}  // namespace treadle::detail
