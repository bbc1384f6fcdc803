#pragma once

#include "algorithms/chunk.hpp"

namespace treadle::detail {

/// A tile in the local memory of a group, scanned afresh at each marked place, so that the total between two marks is
/// one look-up. Places are int32.
class MarkedTile {
 public:
  using Mark = std::function<void(const Value& place)>;

  /// The group size for which the device has room, if each work-item scans `stretch` items, which is below 32.
  static int fitting_threads(DType dtype, int stretch, const Capabilities& device);

  /// Reads `count` values, and has the work-items mark places from 0 to `count`. It has barriers.
  MarkedTile(const BoundOperator& op, int stretch, const Value& count, const Reader& read,
             const std::function<void(const Mark&)>& mark_places);

  /// The values from `begin`, which is 0 or marked, up to `end`, combined. No mark may lie between the two.
  Value operator()(const Value& begin, const Value& end) const;

 private:
  const BoundOperator& op_;
  int stretch_;
  /// Each stretch's own running totals, and the running total of the tile at each stretch's end.
  View items_, carries_;
};

}  // namespace treadle::detail
