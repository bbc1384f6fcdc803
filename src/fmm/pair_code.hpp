#pragma once

#include "fmm/pairs.hpp"
#include "fmm/radial.hpp"

namespace treadle::detail::multipole {

using Values = std::vector<Value>;

/// A PairSum as a part of a call: all that its two schedules share.
class PairCode {
 public:
  PairCode(Call& call, const PairSum& sum);

  /// One box of either side, while tracing.
  struct Box {
    Value number, start, count;
    /// Of nodes: where the values start, and the three rows of the frame.
    Value offset;
    Values centre, remainder, half_width;
  };

  int dimensions() const { return batch_.dimensions; }
  /// How many numbers a source has, its coordinates first; and how many sums a target has.
  int source_width() const { return batch_.dimensions + batch_.source_channels() * batch_.lanes; }
  int sum_count() const { return batch_.target_channels() * batch_.lanes; }
  bool is_light() const { return far_.is_light() && !near_ && source_width() + sum_count() <= 8; }

  // While tracing.
  Box target_box(const Value& row) const { return box_of(targets_, boxes_()[row]); }
  void for_each_source_box(const Value& row, const std::function<void(const Box&)>& body) const;
  /// A target's coordinates. Nodes set the origin, so that those of small boxes keep their precision.
  Values target(const Box& to, const Value& i) const;
  Values as_seen_from(const Box& from, Values target) const;
  /// Past the end of its box, a source repeats the last, with no weight.
  Values source(const Box& from, const Value& j, const Box& to) const;
  /// The sums, with one more pair.
  Values add(Values sums, const Values& target, const Values& source, const Box& to, const Box& from) const;
  void write(const Value& row, const Box& to, const Value& i, const Values& sums) const;

  const DType real;

 private:
  struct Side {
    Call::ArrayArgument points, starts, counts, values, axes, offsets;
    bool is_nodes, is_fitted;
  };

  Call::ArrayArgument argument(const Array& array, const char* name);
  Side side_of(const Clusters& clusters);
  Box box_of(const Side& side, const Value& number) const;
  Value node_slot(const Box& box, const Value& node, int lane) const;
  Terms terms_at(const Value& square, const Box& to, const Box& from) const;

  Call& call_;
  const KernelState& kernel_;
  /// Nodes have only charges and potentials.
  Batch batch_;
  Side targets_, sources_;
  Call::ArrayArgument boxes_, list_starts_, lists_;
  std::optional<Call::ArrayArgument> constants_;
  Call::ScalarArgument row_stride_, near_square_{};
  Radial far_;
  std::optional<Radial> near_;
};

}  // namespace treadle::detail::multipole
