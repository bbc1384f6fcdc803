// Selection for GPUs. Each subgroup packs what it keeps of one stretch of a tile into local memory, ranking by ballots.
// Once the group knows how many items came before the tile, each subgroup copies its run out.

#include <bit>

#include "algorithms/group.hpp"
#include "algorithms/select/job.hpp"
#include "algorithms/signals.hpp"
#include "core/layout.hpp"

namespace treadle::detail {
namespace {

Value add(const Value& a, const Value& b) { return a + b; }

/// A work-item takes some batches of `loads` runs of neighbouring items. A run is one wide access, and a batch's loads
/// are all in flight at once.
struct Tiling {
  Tiling(const SelectJob& job, const Capabilities& device) {
    const SelectSettings& tuning = select_settings();
    Call& call = job.call;
    threads = std::min(tuning.group_size, device.max_group_size);
    // An item takes at least one register, however small it is in memory.
    const auto item_bytes = static_cast<int>(std::max<int64_t>(job.staged_type.size(), 4));
    const auto room = static_cast<int>(
        std::min<int64_t>(tuning.bytes_per_item, (device.local_memory_bytes - 2048) / threads - sizeof(int32_t)));
    // Without subgroups a stretch is one work-item's, and must be short for its neighbours' to share cache lines.
    const int items = call.is_heavy() ? 1 : std::max((device.subgroup_size > 1 ? room : 32) / item_bytes, 1);
    run = static_cast<int>(std::bit_floor<unsigned>(std::clamp(tuning.load_bytes / item_bytes, 1, items)));
    loads = std::min(tuning.batch_loads, items / run);
    const int batch = loads * run, most_batches = items / batch;
    most_items = most_batches * batch;

    // One kernel serves all sizes: a short input takes fewer batches, so that it still spreads over the device.
    const int64_t batches = std::clamp<int64_t>(call.size() / (threads * batch) / tuning.least_tiles, 1, most_batches);
    tiles = divide_up(call.size(), threads * batch * batches);
    batch_count = call.integer(batches, int32);
    call.mix(static_cast<uint64_t>(most_items) << 32 | loads << 16 | run);
  }

  Value stretch_size() const { return batch_count() * (loads * run * subgroup_size()); }
  Value tile_size() const { return batch_count() * (loads * run * threads); }

  int threads, run, loads, most_items;
  int64_t tiles;
  Call::ScalarArgument batch_count{};
};

/// One subgroup's stretch of a tile. In its local memory, kept items go up from the front and others down from the
/// back.
class Stretch {
 public:
  /// Reads and packs the stretch. It has a barrier.
  Stretch(const SelectJob& job, const Tiling& tiling, const Value& tile)
      : job_(job),
        is_in_last_tile_(tile == group_count() - 1),
        start_(tile * tiling.tile_size() + cast(subgroup_index() * tiling.stretch_size(), int64)),
        length_(cast(maximum(minimum(job.call.count() - start_, tiling.stretch_size()), 0), int32)),
        slots_(local_array(tiling.threads * tiling.most_items, job.staged_type)),
        front_(subgroup_index() * (subgroup_size() * tiling.most_items)),
        back_(front_ + (subgroup_size() * tiling.most_items - 1)) {
    const int batch = tiling.loads * tiling.run * subgroup_size();
    Value whole_batches = 0;
    if (tiling.most_items > 1) {
      whole_batches = length_ / batch;
      for_(Loop::rolled, whole_batches, [&](Value number) { pack_batch(number, tiling.loads, tiling.run); });
    }
    for_(Loop::rolled, whole_batches * batch, length_, tiling.run * subgroup_size(),
         [&](Value first) { pack_bounded(first, tiling.run); });
    subgroups_ = scan_subgroups(kept_, add);
  }

  Value kept_in_tile() const { return cast(subgroups_.total, job_.count_type); }

  /// Writes the stretch, given how many items the earlier tiles kept.
  void write(const Value& before_tile) const {
    const Value before = cast(before_tile, int64) + where(subgroup_index() == 0, 0, subgroups_.before);
    write_run(job_.kept, before, kept_, front_, 1);
    if (job_.rejected) write_run(*job_.rejected, start_ - before, length_ - kept_, back_, -1);
    if_(is_in_last_tile_ & (local_index() == 0),
        [&] { job_.write_count(cast(before_tile, int64) + subgroups_.total); });
  }

 private:
  using Items = std::vector<SelectJob::Item>;

  void pack_batch(const Value& number, int loads, int run) {
    const auto run_of = [&](int load) { return (number * loads + load) * subgroup_size() + lane(); };
    // The mask changes nothing, but shows the compiler that runs are aligned.
    const Value start = start_ & -run;
    Items items(size_t{1} * loads * run);
    // The first item, which alone may need a branch, is read last so as not to hold up the other loads.
    for (int k = loads * run - 1; k >= 0; --k) {
      items[k] = job_.read(job_.call.index(start + cast(run_of(k / run), int64) * run + k % run), k == 0);
    }
    for (int load = 0; load < loads; ++load) {
      pack({items.begin() + int64_t{load} * run, static_cast<size_t>(run)}, run_of(load) * run);
    }
  }

  /// Past the end of the stretch, its last item stands in.
  void pack_bounded(const Value& first, int loads) {
    const auto position = [&](int load) { return first + lane() + load * subgroup_size(); };
    Items items;
    for (int load = 0; load < loads; ++load) {
      items.push_back(job_.read(job_.call.index(start_ + minimum(position(load), length_ - 1))));
    }
    for (int load = 0; load < loads; ++load) {
      pack({{{items[load].staged, items[load].is_kept & (position(load) < length_)}}}, position(load));
    }
  }

  /// Each lane has neighbouring items, the first of which is at `position` in the stretch.
  void pack(std::span<const SelectJob::Item> items, const Value& position) {
    Value rank = kept_;
    for (const SelectJob::Item& item : items) {
      const Value votes = ballot(item.is_kept);
      rank = rank + cast(popcount(votes & ((cast(1, votes.dtype()) << lane()) - 1)), int32);
      kept_ += cast(popcount(votes), int32);
    }
    for (int k = 0; k < items.size(); ++k) {
      if (job_.rejected) {
        slots_[where(items[k].is_kept, front_ + rank, back_ - (position + k - rank))] = items[k].staged;
      } else {
        if_(items[k].is_kept, [&] { slots_[front_ + rank] = items[k].staged; });
      }
      rank = rank + cast(items[k].is_kept, int32);
    }
  }

  /// Lanes line up with positions, so that all but the first and last stores fill whole cache lines.
  void write_run(const SelectJob::Output& output, const Value& first, const Value& count, const Value& first_slot,
                 int step) const {
    const Value skew = cast(first & (subgroup_size() - 1), int32);
    for_(Loop::rolled, lane() - skew, SelectJob::fitting(output, first, count), subgroup_size(),
         [&](Value k) { if_(k >= 0, [&] { job_.write(output, first + k, slots_[first_slot + k * step]); }); });
  }

  const SelectJob& job_;
  Value is_in_last_tile_, start_, length_;
  View slots_;
  Value front_, back_;
  Var kept_ = 0;
  GroupScan subgroups_;
};

void select_in_one_pass(const SelectJob& job, const Tiling& tiling) {
  Call& call = job.call;
  const Signals signals(call, tiling.tiles, job.count_type);
  call.launch({"select", tiling.tiles, tiling.threads}, [&] {
    // Tickets follow group numbers closely, so some group will soon want this tile.
    call.prefetch_inputs(group_index() * tiling.tile_size(), tiling.tile_size(), local_index(), group_size(), 128);
    const Signals::Ticket ticket = signals.take_ticket();
    const Stretch stretch(job, tiling, ticket.tile);
    const View before = local_array(1, job.count_type);
    if_(subgroup_index() == 0, [&] {
      const Value found = signals.count_before(ticket, stretch.kept_in_tile());
      if_(lane() == 0, [&] { before[0] = found; });
    });
    barrier();
    stretch.write(before[0]);
  });
}

void select_in_two_passes(const SelectJob& job, const Tiling& tiling) {
  const SelectJob::TileCounts counts(job.call, tiling.tiles);
  job.call.launch({"select_counts", tiling.tiles, tiling.threads}, [&] {
    const Stretch stretch(job, tiling, group_index());
    if_(local_index() == 0, [&] { counts.own() = stretch.kept_in_tile(); });
  });
  counts.accumulate();
  job.call.launch({"select_tiles", tiling.tiles, tiling.threads},
                  [&] { Stretch(job, tiling, group_index()).write(counts.own()); });
}

}  // namespace

void select_tiled(const SelectJob& job) {
  const Capabilities& device = job.call.device().capabilities();
  const Tiling tiling(job, device);
  job.call.want_alignment();
  (has_signals(device) ? select_in_one_pass : select_in_two_passes)(job, tiling);
}

}  // namespace treadle::detail
