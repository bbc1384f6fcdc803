#pragma once

#include "algorithms/sort/ports.hpp"

// Sorts short lines with a bitonic network.
//
// The network moves only 32-bit words, for which a comparator is one minimum and one maximum. A word holds as many of a
// key's code bits as fit above the key's position in its line. So no two words tie, a round of the network is stable,
// and wider keys take one round for each such digit, from the lowest up. Keys that carry nothing and can be told from
// their codes need no positions, and take one round.
namespace treadle::detail {

struct NetworkSettings {
  /// On a GPU: the words in each work-item's registers, at most 32, and the range of group sizes. All these settings
  /// are powers of two.
  int items = 32, least_group_size = 64, most_group_size = 512;
  /// Where every exchange needs barriers, compilers take very long over many words.
  int items_without_subgroups = 8;
  /// The longest line on a CPU, and the longest if there are too few lines to fill half its lanes.
  int longest_on_cpu = 2048, longest_of_few = 512;
};

NetworkSettings& network_settings();

/// The lines that one group sorts, in traced code.
struct Batch {
  struct Line {
    /// An int32, which is 0 if the batch has no such line.
    Value length;
    /// The flat index of the item at a position.
    std::function<Value(const Value&)> flat;
  };

  /// No line has more than 2^levels items. It is an int32, and at least 1.
  Value levels;
  std::function<Line(const Value&)> line;
  /// Whether memory runs across the lines rather than along them.
  bool is_interleaved = false;
};

class Network {
 public:
  /// A CPU sorts 2^lane_bits lines side by side.
  static constexpr int lane_bits = 4;

  /// The longest line that a device can take, with groups of at most `group_size` on a GPU. It is a power of two.
  static int longest_line(const Capabilities& device, DType key, int group_size);

  /// For lines of up to `longest` items. On a GPU, a batch of such lines has at least `least_lines`, if they fit.
  Network(Call& call, const SortPorts& ports, int longest, int least_lines = 1);

  /// A batch has 2^line_bits lines. `levels` is an int, or traced.
  template <class Integer>
  Integer line_bits(const Integer& levels) const {
    return is_tiled_ ? Integer(slot_bits_ - levels) : Integer(lane_bits);
  }
  int group_size() const { return group_size_; }

  /// The whole group calls this while tracing, once.
  void sort(const Batch& batch) const { is_tiled_ ? sort_tiled(batch) : sort_chunked(batch); }

 private:
  void sort_tiled(const Batch& batch) const;
  void sort_chunked(const Batch& batch) const;

  const SortPorts& ports_;
  bool is_tiled_, spans_subgroups_ = false;
  /// On a GPU, a batch has 2^slot_bits_ items.
  int group_size_ = 1, slot_bits_ = 0;
  /// The longest line on a CPU.
  int rows_ = 0;
};

/// Merges each pair of neighbouring sorted runs of `run` words, by Batcher's odd-even merge.
void merge_odd_even(std::vector<Value>& words, int run);
/// Sorts words that rise and then fall, or that a rotation would make so.
void sort_bitonic(std::vector<Value>& words);

/// The rounds that one batch needs.
class Rounds {
 public:
  /// What a key shows of them, given another key of the batch.
  static Value evidence(const SortPorts& ports, const Value& key, const Value& other);
  /// From the bitwise or of the evidence of all the batch's keys.
  Rounds(const SortPorts& ports, const Value& evidence, const Value& levels);

  /// Whether words are just the keys' codes.
  Value are_bare() const { return bit_count_ == 0; }
  /// Gives `body` the function from a key and its position to the round's word. Only the position's low bits count.
  using WordOf = std::function<Value(const Value& key, const Value& position)>;
  void for_each(const std::function<void(const WordOf&)>& body) const;

 private:
  const SortPorts& ports_;
  Value levels_, bit_count_;
};

}  // namespace treadle::detail
