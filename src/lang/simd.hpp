#pragma once

#include "treadle/lang/control.hpp"
#include "treadle/lang/var.hpp"

// What lets a CPU's kernel count on whole vectors.
namespace treadle::detail {

/// The hint that for_lanes gives its loop.
inline constexpr auto simd_loop = static_cast<Loop>(-1);

/// A loop whose rounds are independent, and become the lanes of one vector, even where the compiler prefers narrower
/// ones. The counter is an int64.
void for_lanes(int lanes, const LoopBody& body, Location where = Location());

/// Transposes a square of reals into memory apart from it. Each side is one vector, and both have rows `pitch` apart.
void transpose_square(Ref&& to, Ref&& from, int side, int pitch);

}  // namespace treadle::detail
