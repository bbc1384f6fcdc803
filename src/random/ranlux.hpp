#pragma once

#include "random/engines.hpp"

// RANLUX as a congruential generator, after Sibidanov, "A revision of the subtract-with-borrow random number
// generators" (2017). With b = 2^24, one step of the recurrence divides a residue by b, modulo b^24 - b^10 + 1. So any
// block is a power away. Attempts lie 2^64 blocks apart, subsequences 2^96 and seeds 2^128.
namespace treadle::detail {

/// The 24 digits, lowest first, of the residue at which a subsequence starts.
std::vector<Scalar> ranlux_key(const random::State& state);

/// A block is the bits of 24 values in a row. The next block costs one product, and a jump two for each of its bits.
Blocks ranlux_blocks(Engine engine, std::span<const Value> key);

}  // namespace treadle::detail
