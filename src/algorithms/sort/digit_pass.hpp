#pragma once

#include "algorithms/sort/radix.hpp"

// One pass of the tiled radix sort: a stable partition of each line by one digit.
namespace treadle::detail {

/// How lines are cut into tiles. A subgroup takes consecutive keys: `items` rounds of one for each lane.
struct DigitTiling {
  explicit DigitTiling(const SortJob& job);

  int digits() const { return 1 << digit_bits; }
  int size() const { return threads * items; }
  /// The most items that one team of `team_size` work-items stores at once.
  int piece_size() const;
  /// A tile's runs of equal digits are stored in at most this many pieces.
  int most_pieces() const { return (size() + digits() * (sector_items - 1)) / piece_size() + digits(); }
  /// The rows of counts for each line; see digit_choice.hpp.
  int rows() const { return passes + sketches; }
  void mix_into(Call& call) const;

  static constexpr int team_size = 32;

  int digit_bits, threads, items, passes, sketches;
  /// The bytes of the widest column, and the items of the narrowest that fill a 32-byte sector, up to 8.
  int widest, sector_items;
  bool is_large;
  int64_t per_line, count;
  /// That of positions in a line, as groups tell them to each other.
  DType word;
};

/// Where the groups of a pass learn how many keys go before theirs.
struct DigitCounts {
  /// The first words hold a ticket for each pass, and one what counting found.
  static constexpr int findings = 31, first_total = 32;
  /// Then come the totals of each line, row and bin, and then a status for each tile and digit.
  /// A look back may read this many rows before the first.
  static constexpr int widest_look_back = 8;
  static int64_t first_status(const SortJob& job, const DigitTiling& tiling) {
    return first_total + (job.lines.count() * tiling.rows() + widest_look_back) * tiling.digits();
  }

  const Buffer& words;
  /// If so, the words are as above. Otherwise they hold the flat index of the run of each line, digit and tile.
  bool looks_back;
};

void partition_by_digit(const SortJob& job, const DigitTiling& tiling, const Move& move, int pass,
                        const DigitCounts& counts);

/// Makes the last move, if the passes have left low digits unsorted. The words are those of DigitCounts.
void settle_ties(const SortJob& job, const DigitTiling& tiling, const Move& move, const Buffer& words);

}  // namespace treadle::detail
