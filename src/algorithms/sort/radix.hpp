#pragma once

#include "algorithms/sort/job.hpp"

// What the schedules of the radix sort share.
namespace treadle::detail {

/// Tests and tuning runs may change these while no other thread uses the library.
struct RadixTuning {
  struct Tile {
    int group_size;
    /// The bytes of the widest column that a work-item takes, with keys alone and with values.
    int bytes_per_item, bytes_per_item_with_values;
  };
  /// Two large tiles fill a multiprocessor of an H100. Each digit's run is then long, so few sectors are half written.
  Tile large{512, 176, 160}, small{512, 64, 64};
  /// Large tiles need this many for each multiprocessor, and for each line.
  int least_large_tiles = 3;
  /// A group draws the keys of a later tile into the cache. This many tiles lie between for each 100 multiprocessors.
  int prefetch_distance = 40;
  /// Ties in the high digits are settled by comparing, a batch of keys at a time, unless their runs tend to be longer.
  int longest_usual_tie = 22, first_tie_batch = 3, tie_batch = 8;
  /// Lines this long need 64-bit counts.
  int64_t least_wide_length = int64_t{1} << 30;

  /// On a CPU, longer lines are split into buckets of about this many bytes, so that two copies fit a core's cache.
  int64_t longest_whole_line = 1 << 16, bucket_bytes = 128 << 10;
};

RadixTuning& radix_tuning();

/// Keys or values on their way from one place to another.
struct ColumnMove {
  /// Null for positions in the line.
  const Code* from;
  /// Null if nothing more needs them.
  const Code* to;
  /// As they travel, and as `to` takes them.
  DType dtype, delivered;
};

/// The keys come first.
using ColumnMoves = SmallVector<ColumnMove, SortJob::most_carried + 1>;

/// From the job's inputs to its outputs.
ColumnMoves columns_of(const SortJob& job);

/// Keys and their values, in one pass of a sort.
struct Move {
  ColumnMoves columns;
  /// Between passes, lines are dense.
  Lines from, to;
};

/// The two places between which each column moves back and forth. One is its output if that can be, and the other is a
/// spare copy. All memory is taken before anything is written.
class Shuttle {
 public:
  /// A column has a home only if it stops there, or if `needs_homes`.
  Shuttle(const SortJob& job, int passes, bool needs_homes = false);

  /// Where computed keys are to be stored before the first pass; null for the keys of an array.
  const Code* staged_keys() const { return columns_[0].is_staged ? &place(columns_[0], -1) : nullptr; }
  void stage_keys() const;
  /// Stores the other inputs that the first pass cannot read where they are. The keys must have been staged.
  void stage_values() const;
  Move move(int pass) const;
  const Code& home(size_t column) const { return *columns_[column].home; }

 private:
  struct Column {
    ColumnMove whole;
    bool is_staged = false;
    /// The pass before the last writes the spare.
    CodePointer spare, home;
  };

  /// What a pass before the last writes.
  const Code& place(const Column& column, int pass) const {
    return (passes_ - pass) % 2 == 0 ? *column.spare : *column.home;
  }

  void stage(const Column& column) const;

  const SortJob& job_;
  int passes_;
  std::vector<Column> columns_;
};

/// A spare copy as an argument of a call.
Call::ArrayArgument scratch_in(Call& call, const Code& spare);

/// Copies each column in its order, for keys of no bits.
void copy_unsorted(const SortJob& job);

}  // namespace treadle::detail
