#pragma once

#include "fft/line.hpp"

// How the lines along one digit of an index space are shared out, as tiles, among the groups of a launch.
namespace treadle::detail::fourier {

/// An axis, or a factor of an axis that is too long for the chip. Transforming each factor where it lies leaves the
/// bins with their digits reversed, so a digit has two strides, both in flat indices.
struct Digit {
  int64_t extent;
  /// Among the samples and between passes; and in the finished spectrum.
  int64_t stride, bin_stride;
  /// The product of the faster digits of its axis.
  int64_t rest = 1;
};
using Digits = SmallVector<Digit, 6>;

/// Whether an axis has several digits.
inline bool is_split(const Digits& digits) {
  return std::ranges::any_of(digits, [](const Digit& digit) { return digit.rest > 1; });
}

/// Shares tiles out among the groups of a launch. A GPU's group takes one, and a CPU's a stretch that it can prefetch.
class TileLoop {
 public:
  TileLoop() = default;
  /// Each tile is worked on `repeats` times, and a stretch has at least `least_tiles`.
  TileLoop(Call& call, const LinePlan& plan, int64_t tiles, int64_t repeats, int64_t least_tiles);

  int64_t groups() const { return groups_; }
  /// While tracing: loops over the group's tiles. `next` is the one to prefetch: `lead` further on, or else the last.
  void for_each(const std::function<void(const Value& tile, const Value& next)>& body, int64_t lead = 1) const;

 private:
  bool is_chunked_ = false;
  int64_t groups_ = 0;
  Call::ScalarArgument tiles_{}, per_group_{};
};

class Tiling {
 public:
  /// The digits spell the call's own space, and the lines run along the one at `position`. If `is_reordered`, lines
  /// that are neighbours in the spectrum are neighbours in a tile.
  Tiling(Call& call, const LinePlan& plan, const Digits& digits, int position, bool is_reordered = false);

  const TileLoop& loop() const { return loop_; }
  /// Whether each tile lies within one run of the fastest digit that numbers the lines.
  bool keeps_to_runs() const { return digits_.size() == 1 || run_ % per_tile_ == 0; }

  // While tracing.
  /// How many lines a tile has.
  Value present(const Value& tile) const;
  /// The flat index of the first point of one of a tile's lines, by one of the two strides.
  Value start(const Value& tile, const Value& line, int64_t Digit::*stride = &Digit::stride) const;

 private:
  Value first(const Value& tile) const { return cast(tile, index_type_) * per_tile_; }

  int per_tile_;
  DType index_type_;
  /// Those that number the lines, fastest first.
  Digits digits_;
  /// The numbers that a run of the fastest one takes. A CPU pads it to whole tiles, so that its lanes are neighbours.
  int64_t run_;
  Call::ScalarArgument count_{};
  TileLoop loop_;
};

/// The flat index of each point of a comb, as a constant distance from the first.
std::vector<Value> flat_indices(const Value& start, int64_t stride, const Comb& comb);

/// Prefetches the element at a flat index from each dense array in a port's space, which has `size` elements: from
/// those that are read, or else from those that are only written.
void prefetch_elements(const Port& port, int64_t size, const Value& flat, bool is_read);

}  // namespace treadle::detail::fourier
