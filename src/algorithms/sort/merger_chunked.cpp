// The merge sort for CPUs. A thread copies a tile into its cache, and sorts or merges it there without branching on the
// items.

#include "algorithms/sort/merger.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Two tiles of slots, between which runs go back and forth. Slots are chosen rather than items, which suits any type.
class Chunk {
 public:
  explicit Chunk(const Merger& merger)
      : merger_(merger), size_(merger.tiling.size()), slots_(local_array(merger.tiling.dtype, 2 * size_)) {}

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
      const Value second = minimum(k + 1, count - 1), swaps = precedes(second, k) & (second > k);
      slots_[size_ + k] = slots_[k + swaps];
      slots_[size_ + second] = slots_[second - swaps];
    });
    Var from = cast(size_, int64), run = cast(2, int64);
    while_([&] { return run < count; },
           [&] {
             const Value end = from + count;
             for_(Loop::rolled, from, end, 2 * run, [&](Value start) {
               merge(start, minimum(start + run, end), minimum(start + 2 * run, end), start ^ size_);
             });
             from ^= size_, run *= 2;
           });
    return from;
  }

  /// Merges the runs from slot `start` to `middle` and on to `end`, into the slots from `to` on.
  void merge(const Value& start, const Value& middle, const Value& end, const Value& to) const {
    // For as many steps as the shorter run has items, neither end can run out. The two ends' steps overlap in time.
    const Value steps = minimum(middle - start, end - middle), last = to + (end - start - 1);
    Var i = start, j = middle, last_i = middle - 1, last_j = end - 1;
    const auto take_front = [&](const Value& k) {
      const Value takes_later = cast(precedes(j, i), int64);
      slots_[k] = slots_[choose(takes_later, j, i)];
      j += takes_later, i += 1 - takes_later;
    };
    for_(Loop::rolled, steps, [&](Value k) {
      take_front(to + k);
      const Value takes_earlier = cast(precedes(last_j, last_i), int64);
      slots_[last - k] = slots_[choose(takes_earlier, last_i, last_j)];
      last_i -= takes_earlier, last_j -= 1 - takes_earlier;
    });

    Var next = to + steps;
    while_([&] { return (next <= last - steps) & (i < middle) & (j < end); }, [&] { take_front(next), next += 1; });
    const Value rest = where(i < middle, i, j) - next;
    for_(next, last - steps + 1, [&](Value k) { slots_[k] = slots_[rest + k]; });
  }

 private:
  Value precedes(const Value& a, const Value& b) const { return merger_.items.precedes(slots_[a], slots_[b]); }
  /// Compilers turn `where` into a branch, which random items would defeat.
  static Value choose(const Value& bit, const Value& a, const Value& b) { return b + ((a - b) & -bit); }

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
      merger.with_input(tile.piece, [&](const Merger::Read& read) {
        chunk.load(0, middle, [&](const Value& k) { return read(parts.earlier + k); });
        chunk.load(middle, end, [&](const Value& k) { return read(parts.later - middle + k); });
      });
      const Value to = cast(merger.tiling.size(), int64);
      chunk.merge(cast(0, int64), middle, end, to);
      chunk.store(tile, to);
    });
  });
}

}  // namespace treadle::detail
