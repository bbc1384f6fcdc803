#pragma once

#include "treadle/lang/value.hpp"

namespace treadle::detail {

/// a * b + c, of one integer or real type. `b` and `c` may both be vectors of it, which a CPU takes in one instruction.
/// Reals are rounded once where the hardware can do that, even in a kernel that forbids contraction.
Value multiply_add(const Value& a, const Value& b, const Value& c, Location where = Location());

/// a · b + c for float64 matrices of 16 by 4, 4 by 8 and 16 by 8, which the 32 lanes of a subgroup hold between them.
/// Lane 4g + t has a double2 of a(g, t) and a(g + 8, t); the double b(t, g); and a double4 of c(g, 2t), c(g, 2t + 1),
/// c(g + 8, 2t) and c(g + 8, 2t + 1). Only devices with matrix units have this.
Value multiply_add_matrices(const Value& a, const Value& b, const Value& c, Location where = Location());

}  // namespace treadle::detail
