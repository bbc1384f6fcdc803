#pragma once

#include "algorithms/axes/lines.hpp"

namespace treadle::detail {

/// Tells, in 32-bit arithmetic, how far into its row each item of a tile lies.
class RowPositions {
 public:
  RowPositions(Call& call, const Lines& rows)
      : length_(call, rows.length, rows.size()), period_(call, std::min(rows.length, longest), 2 * longest) {}

  // While tracing.
  /// What `positions` needs to know of the tile that starts at this flat index.
  Value phase(const Value& start) const {
    const Value to_next_row = length_() - length_.divide(start).remainder;
    const Value starts_row = to_next_row == length_();
    return cast(
        where(starts_row, 0, period_() - minimum(to_next_row, where(length_() > longest, longest / 2, longest))),
        int32);
  }

  /// Those of `count` items from a slot of the tile on. They are exact in a row that starts within the tile, and
  /// otherwise exceed the slot.
  std::vector<Value> positions(const Value& phase, const Value& slot, int count) const {
    std::vector<Value> positions = {cast(period_.divide(phase + slot).remainder, int32)};
    while (positions.size() < count) {
      const Value next = positions.back() + 1;
      positions.push_back(where(next == period_(), 0, next));
    }
    return positions;
  }

 private:
  /// A tile is less than half of this, so it cannot tell longer rows apart.
  static constexpr int64_t longest = 1 << 20;

  Divisor length_, period_;
};

}  // namespace treadle::detail
