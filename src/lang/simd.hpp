#pragma once

#include "treadle/lang/control.hpp"
#include "treadle/lang/var.hpp"

// What lets a CPU's kernel count on whole vectors.
namespace treadle::detail {

/// The hint for a loop whose rounds are independent. They become the lanes of vectors, even where the compiler prefers
/// narrower ones. It must not hold a user's code, whose local arrays the lanes would share.
inline Loop simd_loop(int lanes) { return static_cast<Loop>(-lanes); }

/// Such a loop over one vector, with an int64 counter.
inline void for_lanes(int lanes, const LoopBody& body) { for_(simd_loop(lanes), cast(lanes, int64), body); }

/// Transposes a square of reals into memory apart from it. Each side is one vector, and rows are a pitch apart.
void transpose_square(Ref&& to, int to_pitch, Ref&& from, int from_pitch, int side);

}  // namespace treadle::detail
