#pragma once

#include "treadle/lang/var.hpp"

// Atomic operations on integers of 32 and 64 bits in device or local memory, as in `atomic_add(counts[k], 1)`.
// Each returns the old value. They order no other access.
namespace treadle {

/// Also for reals, and for complex numbers one part at a time.
Value atomic_add(Ref&& place, const Operand& value);
/// These three are also for reals. Minimum and maximum ignore NaN.
Value atomic_min(Ref&& place, const Operand& value);
Value atomic_max(Ref&& place, const Operand& value);
Value atomic_exchange(Ref&& place, const Operand& value);
/// `place &= value`, and likewise `|=` and `^=`.
Value atomic_and(Ref&& place, const Operand& value);
Value atomic_or(Ref&& place, const Operand& value);
Value atomic_xor(Ref&& place, const Operand& value);
/// Stores `value` if the place holds `expected`.
Value atomic_compare_exchange(Ref&& place, const Operand& expected, const Operand& value);
/// A load and a store of what other work-items may be using.
Value atomic_load(Ref&& place);
void atomic_store(Ref&& place, const Operand& value);

/// Orders this work-item's accesses before it against those after it. Other groups can rely on that only where
/// Capabilities::groups_communicate holds.
void fence(Location where = Location());
/// Gives way to other work, in a loop that waits for another group.
void pause(Location where = Location());

}  // namespace treadle
