#pragma once

#include "treadle/array/array.hpp"

// What the orders along a Morton curve share.
namespace treadle::detail {

/// The bits of each axis in a key, whose top bit is left free.
constexpr int morton_bits(int ndim) { return 63 / ndim; }

/// Moves bit k of a uint64 to bit k·ndim.
Value spread_bits(Value bits, int ndim);

/// Downloads the reals of either type.
std::vector<double> as_doubles(const Array& reals);

}  // namespace treadle::detail
