#pragma once

#include "algorithms/axes/lines.hpp"

// How tiled schedules share patches out. A team of work-items takes a patch: `width` of them side by side, so that
// their accesses coalesce, times `lanes` along each line. A group holds as many teams as fit.
namespace treadle::detail {

/// The choice of teams, on the host.
struct TeamShape {
  struct Wishes {
    /// That of a team, where the lines are too many for one.
    int width;
    /// Each work-item should have about `items` values of `item_bytes`, and needs `local_bytes` of local memory.
    int64_t items, item_bytes, local_bytes;
  };

  TeamShape(const Lines& lines, const Capabilities& device, const Wishes& wishes);
  int64_t groups() const { return divide_up(cut.patches(), teams); }

  /// Its lines are whole until the schedule splits them.
  Cut cut;
  int threads, lanes, teams;
};

/// A work-item's place in its team.
struct Seat {
  /// False if there is no line for it. The patch is then a valid one with a length of 0.
  Value has_line;
  /// Its `first` and `slot` are those of this work-item's line.
  Patch patch;
  /// As int32.
  Value team, lane, column;
};

/// A TeamShape as arguments of a call.
class Teams {
 public:
  Teams(Call& call, const TeamShape& shape);

  // While tracing.
  Seat seat() const;
  Value width() const { return cast(width_(), int32); }
  Value lanes() const { return cast(lanes_(), int32); }
  const Patches patches;

 private:
  Divisor width_, lanes_;
  Call::ScalarArgument teams_;
};

/// How many loads a work-item has in flight.
int batch_size(DType dtype, bool is_heavy);

/// How many items a work-item takes from a tile in local memory. It is odd, so that neighbours start in different
/// banks.
int stretch_size(DType dtype, int bytes, bool is_heavy);

}  // namespace treadle::detail
