// The merge sort for GPUs. A tile lies in local memory, and each work-item sorts or merges one stretch of it in
// registers.

#include <bit>

#include "algorithms/sort/merger.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// The work-items that share a tile: the whole group, unless all pieces are short. Slots past the tile's last item hold
/// other items, so that the order never sees garbage.
class Team {
 public:
  Team(const Merger& merger, const Value& size)
      : merger_(merger),
        items_(merger.tiling.items),
        size_(size),
        member_(local_index() & (size - 1)),
        base_((local_index() - member_) * items_),
        own_(local_index() * items_),
        slots_(local_array(merger.tiling.size(), merger.tiling.dtype)) {}

  /// A barrier must come before and after.
  void load(const Value& count, const Merger::Read& read) const {
    std::vector<Value> values;
    const Value room = count - 1 - member_;
    for (int k = 0; k < items_; ++k) values.push_back(read(cast(member_ + minimum(size_ * k, room), uint32)));
    for (int k = 0; k < items_; ++k) slots_[base_ + member_ + size_ * k] = values[k];
  }

  void store(const PieceTile& tile, const Value& count) const {
    const Value start = merger_.start_of(tile);
    merger_.with_output(tile.piece, [&](const Merger::Write& write) {
      for_(member_, count, size_, [&](Value k) { write(start + k, slots_[base_ + k]); });
    });
  }

  /// It ends with a barrier.
  void sort(const Value& count) const {
    const Value end = base_ + count;
    sort_own_stretch(end);
    barrier();
    Var width = 1;
    while_([&] { return width < size_; },
           [&] {
             const Value start = (local_index() & -(2 * width)) * items_, run = width * items_;
             merge(minimum(start, end), minimum(start + run, end), minimum(start + 2 * run, end));
             width *= 2;
           });
  }

  /// Merges the runs from slot `start` to `middle` and on to `end`. It ends with a barrier.
  void merge(const Value& start, const Value& middle, const Value& end) const {
    const auto read = [&](const Value& slot) -> Value { return slots_[slot]; };
    const auto peek = [&](const Value& slot) { return read(minimum(slot, merger_.tiling.size() - 1)); };
    const Value first = minimum(own_, end);
    Value i = merge_path(read, merger_.items, start, middle, end, first), j = middle + (first - i);
    Value earlier = peek(i), later = peek(j);
    std::vector<Value> merged;
    for (int k = 0; k < items_; ++k) {
      const Value takes_later = (j < end) & ((i >= middle) | merger_.items.precedes(later, earlier));
      merged.push_back(where(takes_later, later, earlier));
      const Value slot = where(takes_later, j, i) + 1, next = peek(slot);
      i = where(takes_later, i, slot), j = where(takes_later, slot, j);
      earlier = where(takes_later, earlier, next), later = where(takes_later, next, later);
    }
    barrier();
    for (int k = 0; k < items_; ++k) slots_[own_ + k] = merged[k];
    barrier();
  }

 private:
  /// Odd-even transposition, which is stable since it swaps only neighbours.
  void sort_own_stretch(const Value& end) const {
    std::vector<Var> own;
    for (int k = 0; k < items_; ++k) own.emplace_back(slots_[own_ + k]);
    const Value count = end - own_;
    for_(Loop::rolled, (items_ + 1) / 2, [&](Value /*round*/) {
      for (const int parity : {0, 1}) {
        for (int k = parity; k + 1 < items_; k += 2) {
          const Value a = own[k], b = own[k + 1], swaps = (count > k + 1) & merger_.items.precedes(b, a);
          own[k] = where(swaps, b, a), own[k + 1] = where(swaps, a, b);
        }
      }
    });
    for (int k = 0; k < items_; ++k) slots_[own_ + k] = own[k];
  }

  const Merger& merger_;
  int items_;
  Value size_, member_;
  /// The first slots of the team and of this work-item.
  Value base_, own_;
  View slots_;
};

/// Left alone, compilers keep so much in registers that too few groups run to hide the waits for memory.
int resident_groups(const Merger& merger) {
  const MergeTiling& tiling = merger.tiling;
  const int64_t item_words = divide_up(tiling.dtype.size(), 4);
  if (merger.call.is_heavy() || item_words > 4) return 0;
  const int64_t registers = (tiling.items + 2) * item_words + merge_settings().spare_registers;
  return static_cast<int>(std::min<int64_t>((64 << 10) / registers, 1536) / tiling.threads);
}

}  // namespace

void sort_tiles_tiled(const Merger& merger) {
  Call& call = merger.call;
  const int threads = merger.tiling.threads;
  const auto needed = std::clamp<int64_t>(divide_up(merger.pieces.longest(), merger.tiling.items), 1, threads);
  const int team_bits = static_cast<int>(std::bit_width<uint64_t>(needed - 1));
  const bool is_one_team = 1 << team_bits == threads;
  const auto bits_argument = call.integer(team_bits, int32);
  call.mix(is_one_team);
  const int64_t groups = merger.groups_for(divide_up(merger.pieces.most_tiles(), threads >> team_bits));

  call.launch({"sort_tiles", groups, threads, is_one_team ? resident_groups(merger) : 0}, [&] {
    const Value bits = is_one_team ? cast(team_bits, int32) : bits_argument();
    const Team team(merger, 1 << bits);
    const Value tiles = merger.pieces.tile_count(), teams = threads >> bits;
    for_(Loop::rolled, group_index() * teams, tiles, group_count() * teams, [&](Value first) {
      const Value number = is_one_team ? first : first + (local_index() >> bits);
      const PieceTile tile = merger.pieces.tile(minimum(number, tiles - 1));
      const Value start = merger.start_of(tile), count = merger.count_of(tile);
      team.load(count, [&](const Value& k) { return merger.items.read(tile.piece, start + k); });
      barrier();
      team.sort(count);
      if_(number < tiles, [&] { team.store(tile, count); });
      barrier();
    });
  });
}

void merge_runs_tiled(const Merger& merger) {
  const int threads = merger.tiling.threads;
  const int64_t most_tiles = merger.pieces.most_tiles();
  const int64_t groups = std::max(merger.groups_for(most_tiles), divide_up(most_tiles, threads / 2));

  merger.call.launch({"merge_runs", groups, threads, resident_groups(merger)}, [&] {
    const Value tiles = merger.pieces.tile_count();
    // Searches in device memory are slow, so those for both ends of all the group's tiles run side by side.
    const View splits = local_array(threads, int64);
    const Value searched = group_index() + (local_index() >> 1) * group_count();
    if_(searched < tiles, [&] {
      const PieceTile tile = merger.pieces.tile(searched);
      if_(merger.is_unfinished(tile.piece), [&] {
        splits[local_index()] =
            merger.find_split(tile, merger.start_of(tile) + (local_index() & 1) * merger.count_of(tile));
      });
    });
    barrier();

    const Team team(merger, cast(threads, int32));
    // The tiles of finished pieces are passed over in a loop of their own, since PoCL miscompiles barriers in a branch.
    Var turn = -1;
    const auto number = [&] { return group_index() + turn * group_count(); };
    const auto find_next = [&] {
      turn += 1;
      while_(
          [&] {
            return and_(number() < tiles, [&] { return !merger.is_unfinished(merger.pieces.tile(number()).piece); });
          },
          [&] { turn += 1; });
      return number() < tiles;
    };
    while_(find_next, [&] {
      const PieceTile tile = merger.pieces.tile(number());
      const Merger::Parts parts = merger.parts_of(tile, splits[2 * turn], splits[2 * turn + 1]);
      const Merger::Read read = merger.input(tile.piece);
      team.load(parts.count, [&](const Value& k) { return read(parts.position(k)); });
      barrier();
      team.merge(cast(0, int32), parts.from_earlier, parts.count);
      team.store(tile, parts.count);
      barrier();
    });
  });
}

}  // namespace treadle::detail
