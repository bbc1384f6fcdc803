#pragma once

#include "algorithms/sort/digit_pass.hpp"

namespace treadle::detail {

/// Which tile a group works on, in traced code.
struct TilePlace {
  Value number, line, in_line;
  /// Which digit of the keys it is partitioned by, from the lowest.
  Value digit;
};

/// Tells the groups of a pass where in its line each of their runs goes.
class DigitTargets {
 public:
  DigitTargets(Call& call, const SortJob& job, const DigitTiling& tiling, int pass, const DigitCounts& counts);

  // While tracing.
  TilePlace place_of(const Value& number) const;
  /// Each group calls these once, in this order. The whole group calls the first and third, which have barriers, and
  /// one work-item for each digit the others. The first leaves the kernel if the pass has nothing to do.
  TilePlace take_tile() const;
  void publish_length(const TilePlace& tile, const Value& digit, const Value& length) const;
  /// For the first tile of a line, where the keys start whose digit is the work-item's number.
  Value start_in_line(const TilePlace& tile) const;
  Value target_of(const TilePlace& tile, const Value& digit, const Value& length, const Value& start_in_line) const;

 private:
  Ref status(const Value& tile, const Value& digit) const;
  Value flag(int from_top) const;
  /// Toggles the flag that says that a word was written, in odd passes.
  Value parity() const { return cast(pass_() & 1, tiling_.word) * flag(0); }

  const DigitTiling& tiling_;
  bool looks_back_;
  Call::ArrayArgument words_;
  Call::ScalarArgument pass_, passes_, per_line_, first_status_, length_;
};

}  // namespace treadle::detail
