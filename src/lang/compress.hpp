#pragma once

#include "treadle/lang/var.hpp"

namespace treadle::detail {

/// Stores those of the items whose flags are 1, in order, from `first` on, and returns their number. Both are fixed
/// arrays of one length: a multiple of 16, below 256. The flags are 0 or 1: uint8, or else 16 of int32, which suit a
/// loop over wide lanes. It may overwrite as many elements as there are items. A CPU does it with vector permutations.
Value compress(Ref&& first, const Var& items, const Var& flags);
/// That number alone.
Value count_flags(const Var& flags, Location where = Location());

}  // namespace treadle::detail
