#pragma once

#include "algorithms/operator.hpp"

// How the groups of one launch work together, where Capabilities::groups_communicate holds.
namespace treadle::detail {

/// Whether a device can run what follows.
inline bool has_signals(const Capabilities& device) { return device.groups_communicate && device.has_atomics64; }

/// The queue's signal memory as an argument of a call. No launch needs to clear it.
class Signals {
 public:
  /// With room for `tiles` totals of type `dtype`.
  explicit Signals(Call& call, int64_t tiles = 0, DType dtype = uint32);

  // While tracing. Each group of the launch must call these as described.

  /// Called once by one work-item, after the group's stores: whether all other groups have called it too.
  /// The stores of all groups are then visible.
  Value is_last_to_finish() const;

  struct Ticket {
    /// Tiles go out in the order that groups start, so every tile that a group waits for is already running.
    Value tile;
    /// Tells this launch's signals from those that earlier ones left.
    Value epoch;
  };
  /// Called once by the whole group. It has a barrier.
  Ticket take_ticket() const;

  /// Called once by one whole subgroup, with its tile's total: the totals of all earlier tiles, combined. For the first
  /// tile the result means nothing. This is decoupled look-back (Merrill and Garland, 2016), except that totals are
  /// always folded from left to right, so that rounding does not depend on timing.
  Value look_back(const Ticket& ticket, const Value& total, const Combine& combine) const;
  /// The same for counts, which may be added in any order. The first tile gets 0.
  Value count_before(const Ticket& ticket, const Value& count) const;
  /// The values that look_back keeps in local memory.
  static int look_back_slots(DType dtype, int lanes);

 private:
  void publish(const Ticket& ticket, const Value& value, int state) const;

  std::shared_ptr<const Buffer> memory_;
  Call::ArrayArgument words_;
};

}  // namespace treadle::detail
