#pragma once

#include "treadle/lang/value.hpp"

// What the orders along a Morton curve share.
namespace treadle::detail {

/// The bits of each axis in a key, whose top bit is left free.
constexpr int morton_bits(int ndim) { return 63 / ndim; }

/// Moves bit k of a uint64 to bit k·ndim.
Value spread_bits(Value bits, int ndim);

}  // namespace treadle::detail
