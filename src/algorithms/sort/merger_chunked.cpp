// The merge sort for CPUs. A thread copies a tile into its cache, and sorts or merges it there without branching on the
// items.

#include "algorithms/sort/merger.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Merges two runs from both ends at once. Each step must wait for the last one's comparison, so the more merges and
/// ends take turns, the busier the processor is.
class Merge {
 public:
  struct Slots {
    Value earlier, earlier_end, later, later_end, to;
  };

  Merge(const View& slots, const MergeItems& items, const Slots& at)
      : steps(minimum(at.earlier_end - at.earlier, at.later_end - at.later)),
        slots_(slots),
        items_(items),
        at_(at),
        last_(at.to + (at.earlier_end - at.earlier) + (at.later_end - at.later) - 1),
        i_(at.earlier),
        j_(at.later),
        last_i_(at.earlier_end - 1),
        last_j_(at.later_end - 1) {}

  void step(const Value& number) {
    take(at_.to + number, i_, j_, precedes(j_, i_), 1);
    take(last_ - number, last_j_, last_i_, precedes(last_j_, last_i_), -1);
  }

  void finish(const Value& steps_done) {
    for_(Loop::rolled, steps_done, steps, [&](Value number) { step(number); });
    const Value end = last_ - steps + 1;
    Var next = at_.to + steps;
    while_([&] { return (next < end) & (i_ < at_.earlier_end) & (j_ < at_.later_end); },
           [&] { take(next, i_, j_, precedes(j_, i_), 1), next += 1; });
    const Value rest = where(i_ < at_.earlier_end, i_, j_) - next;
    for_(Loop::rolled, next, end, [&](Value slot) { slots_[slot] = slots_[rest + slot]; });
  }

  /// For this many steps, neither end can run out of either run.
  const Value steps;

 private:
  Value precedes(const Value& a, const Value& b) const { return cast(items_.precedes(slots_[a], slots_[b]), int64); }

  /// It chooses a slot rather than an item, and by arithmetic, so that no type leads the compiler to branch.
  void take(const Value& to, Var& usual, Var& other, const Value& takes_other, int direction) const {
    slots_[to] = slots_[usual + ((other - usual) & -takes_other)];
    usual += (1 - takes_other) * direction, other += takes_other * direction;
  }

  const View& slots_;
  const MergeItems& items_;
  Slots at_;
  Value last_;
  Var i_, j_, last_i_, last_j_;
};

/// Two tiles of slots, between which runs go back and forth.
class Chunk {
 public:
  explicit Chunk(const Merger& merger)
      : merger_(merger), size_(merger.tiling.size()), slots_(local_array(2 * size_, merger.tiling.dtype)) {}

  void load(const Value& begin, const Value& end, const Merger::Read& read) const {
    for_(cast(begin, int64), end, [&](Value k) { slots_[k] = read(k); });
  }

  void store(const PieceTile& tile, const Value& from) const {
    const Value start = merger_.start_of(tile);
    merger_.with_output(tile.piece, [&](const Merger::Write& write) {
      for_(cast(merger_.count_of(tile), int64), [&](Value k) { write(start + k, slots_[from + k]); });
    });
  }

  /// Returns the slot from which the sorted items lie.
  Value sort(const Value& count) const {
    for_(Loop::rolled, 0, count, 2, [&](Value k) {
      const Value second = minimum(k + 1, count - 1),
                  swaps = merger_.items.precedes(slots_[second], slots_[k]) & (second > k);
      slots_[size_ + k] = slots_[k + swaps];
      slots_[size_ + second] = slots_[second - swaps];
    });
    Var from = cast(size_, int64), run = cast(2, int64);
    while_([&] { return run < count; },
           [&] {
             const Value end = from + count;
             const auto runs_from = [&](const Value& start) -> Merge::Slots {
               const Value middle = minimum(start + run, end);
               return {minimum(start, end), middle, middle, minimum(start + 2 * run, end), start ^ size_};
             };
             for_(Loop::rolled, from, end, 4 * run,
                  [&](Value start) { merge_both(runs_from(start), runs_from(start + 2 * run)); });
             from ^= size_, run *= 2;
           });
    return from;
  }

  /// Merges the runs from slot 0 to `middle` and on to `end`. Returns the slot from which the merged items lie.
  Value merge(const Value& middle, const Value& end) const {
    const Value start = cast(0, int64), half = end / 2, to = start + size_;
    const auto read = [&](const Value& slot) -> Value { return slots_[slot]; };
    const Value i = merge_path(read, merger_.items, start, middle, end, half), j = middle + (half - i);
    merge_both({start, i, middle, j, to}, {i, middle, j, end, to + half});
    return to;
  }

 private:
  void merge_both(const Merge::Slots& a, const Merge::Slots& b) const {
    Merge first(slots_, merger_.items, a), second(slots_, merger_.items, b);
    const Value together = minimum(first.steps, second.steps);
    for_(Loop::rolled, together, [&](Value k) { first.step(k), second.step(k); });
    first.finish(together);
    second.finish(together);
  }

  const Merger& merger_;
  int size_;
  View slots_;
};

void for_each_tile(const Merger& merger, const std::function<void(const PieceTile&)>& body) {
  const Value tiles = merger.pieces.tile_count();
  for_(Loop::rolled, tiles * group_index() / group_count(), tiles * (group_index() + 1) / group_count(),
       [&](Value number) { body(merger.pieces.tile(number)); });
}

}  // namespace

void sort_tiles_chunked(const Merger& merger) {
  merger.call.launch({"sort_tiles", merger.groups_for(merger.pieces.most_tiles())}, [&] {
    const Chunk chunk(merger);
    for_each_tile(merger, [&](const PieceTile& tile) {
      const Value start = merger.start_of(tile), count = cast(merger.count_of(tile), int64);
      chunk.load(0, count, [&](const Value& k) { return merger.items.read(tile.piece, start + k); });
      chunk.store(tile, chunk.sort(count));
    });
  });
}

void merge_runs_chunked(const Merger& merger) {
  merger.call.launch({"merge_runs", merger.groups_for(merger.pieces.most_tiles())}, [&] {
    const Chunk chunk(merger);
    for_each_tile(merger, [&](const PieceTile& tile) {
      if_(!merger.is_unfinished(tile.piece), [] { continue_(); });
      const Value start = merger.start_of(tile), start_split = merger.find_split(tile, start);
      const Merger::Parts parts =
          merger.parts_of(tile, start_split, merger.find_split(tile, start + merger.count_of(tile)));
      const Value middle = cast(parts.from_earlier, int64), end = cast(parts.count, int64);
      const Merger::Read read = merger.input(tile.piece);
      chunk.load(0, middle, [&](const Value& k) { return read(parts.earlier + k); });
      chunk.load(middle, end, [&](const Value& k) { return read(parts.later - middle + k); });
      chunk.store(tile, chunk.merge(middle, end));
    });
  });
}

}  // namespace treadle::detail
