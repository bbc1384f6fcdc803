#pragma once

#include "algorithms/faults.hpp"
#include "algorithms/sort/merger.hpp"
#include "algorithms/sort/network.hpp"

namespace treadle::detail {

/// Lists segments by their length, on the device: the short ones in a class for each power of two, and each tile of the
/// long ones. The order within a list is left to chance, as no result depends on it. Bad offsets make no segments at
/// all.
class SegmentLists final : public Pieces {
 public:
  /// A segment of up to `longest_short` items is short. That is 0 or a power of two.
  SegmentLists(Call& call, const Code& offsets, int longest_short, int tile_size);

  /// Fills the lists, and gives `keep` the index of each item that lies in no segment.
  void fill(const std::function<void(const Value&)>& keep);

  /// An upper bound.
  int64_t most_batches(const Network& network) const;
  /// While tracing: the batch with this number. The kernel returns if there is none.
  Batch batch(const Network& network, const Value& number) const;

  int64_t longest() const override { return call_.size(); }
  int64_t most_tiles() const override { return most_tiles_; }
  Value tile_count() const override { return listed(long_class); }
  PieceTile tile(const Value& number) const override;

 private:
  /// Class c, from the least on, holds segments of up to 2^c items. Smaller classes would share sectors of memory.
  static constexpr int long_class = 0, least_class = 3, classes = 16;
  /// The counters are those of the counting launch, those of the filling one, and a flag for bad offsets.
  static constexpr int bad_flag = 2 * classes;
  /// A short segment's entry holds its start, above this many bits of length.
  static constexpr int length_bits = 16;

  /// Takes, from the counters in `next`, the entries for the `span` segments of this group. It `writes` them, or else
  /// reports bad offsets.
  void take_entries(int span, const View& next, bool writes) const;
  Value offset(const Value& position) const { return cast(offsets_.at(position), int64); }
  Value listed(const Value& size_class) const { return cast(counters_()[classes + size_class], int64); }

  Call& call_;
  Port offsets_;
  Faults faults_;
  int64_t segments_;
  int longest_short_, tile_size_;
  int64_t most_tiles_;
  DType counter_type_;
  Buffer counter_memory_, short_memory_, tile_memory_;
  Call::ArrayArgument counters_, shorts_, tiles_;
};

}  // namespace treadle::detail
