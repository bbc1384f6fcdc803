#pragma once

#include "algorithms/operator.hpp"
#include "treadle/lang.hpp"

// The pieces from which tiled schedules are made. They keep the order of work-items, and need no identity.
namespace treadle::detail {

/// The values of this lane and those before it, combined. Only the first `lanes` lanes need be right.
Value subgroup_scan(const Value& value, const Combine& combine, int lanes = subgroup_size());

/// All lanes' values, combined, in every lane.
Value subgroup_reduce(const Value& value, const Combine& combine);

struct GroupScan {
  /// The totals of the subgroups before this one, combined. In the first subgroup it means nothing.
  Value before;
  Value total;
};

/// Scans the totals of a group's subgroups, each of which all its lanes hold. It has a barrier.
GroupScan scan_subgroups(const Value& subgroup_total, const Combine& combine);

/// Every work-item's value, combined, in every work-item. It has a barrier.
inline Value group_reduce(const Value& value, const Combine& combine) {
  return scan_subgroups(subgroup_reduce(value, combine), combine).total;
}

/// The value that the first work-item of a group computes, in every work-item. It has a barrier.
Value from_first_item(DType dtype, const std::function<Value()>& compute);

/// Combines values as a balanced tree, in order.
Value fold_tree(std::span<const Value> values, const Combine& combine);

/// The preferred size, halved until the device has room for the group and for the local memory of two scan_subgroups.
int fitting_group_size(int preferred, DType dtype, const Capabilities& device);

/// How one work-item's share of a tile is laid out: `rounds` runs of `run` neighbouring items. A run is one wide
/// access.
struct TileShare {
  TileShare(DType dtype, int bytes, bool is_heavy);
  int items() const { return run * rounds; }

  int run, rounds;
};

}  // namespace treadle::detail
