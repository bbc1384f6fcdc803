// The scan for GPUs. Each subgroup holds one stretch of a tile in registers, and scans it a round at a time.

#include "algorithms/group.hpp"
#include "algorithms/scan_job.hpp"
#include "algorithms/signals.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"

namespace treadle::detail {
namespace {

/// Large tiles come first, and need no bounds tests. Small ones cover the rest.
struct Tiling {
  Tiling(Call& call, DType dtype, const Capabilities& device, const Settings::Tile& tuning)
      : threads(fitting_group_size(tuning.group_size, dtype, device)),
        large(dtype, tuning.bytes_per_item, call.is_heavy()),
        small(dtype, std::min(tuning.bytes_per_item, settings().small_scan_bytes_per_item), call.is_heavy()) {
    const int64_t fitting = call.size() / size(large);
    const int64_t large_count = has_large() && fitting >= settings().least_large_scan_tiles ? fitting : 0;
    tiles = large_count + divide_up(call.size() - large_count * size(large), size(small));
    large_tiles = call.integer(large_count);
    call.mix(static_cast<uint64_t>(large.rounds) << 32 | small.rounds << 16 | small.run);
  }

  int size(const TileShare& share) const { return threads * share.items(); }
  bool has_large() const { return large.rounds > small.rounds; }

  int threads;
  TileShare large, small;
  int64_t tiles;
  Call::ScalarArgument large_tiles{};
};

/// One tile in the registers of a group.
class Tile {
 public:
  /// Reads the tile and scans it within each subgroup. It has a barrier.
  Tile(const ScanJob& job, const Tiling& tiling, const Value& number)
      : job_(job),
        tiling_(tiling),
        number_(number),
        items_(Var::uninitialized(DType::array(job.dtype, tiling.large.items()))) {
    Var subgroup_total = Var::uninitialized(job.dtype);
    for_this_size([&](const TileShare& share, const Value& first, bool is_bounded) {
      // Past the end, the last value stands in: it can only affect items that are never written.
      for_each_item(share, first, [&](const Value& slot, const Value& flat) {
        items_[slot] = job.read(is_bounded ? minimum(flat, job.call.count() - 1) : flat);
      });
      subgroup_total = items_[0];
      for_(
          share.rounds, [&](Value round) { scan_round(share, round, subgroup_total); }, Loop::unrolled);
    });
    subgroups_ = scan_subgroups(subgroup_total, job);
  }

  const Value& total() const { return subgroups_.total; }

  /// Writes the tile, given the total of all earlier ones.
  void write(const Value& before_tile) const {
    const Value is_first_tile = number_ == 0, is_first_subgroup = subgroup_index() == 0;
    const Value before = where(is_first_subgroup, before_tile,
                               where(is_first_tile, subgroups_.before, job_(before_tile, subgroups_.before)));
    const Value is_start = is_first_tile & is_first_subgroup;
    for_this_size([&](const TileShare& share, const Value& first, bool is_bounded) {
      Var before_round = before;
      for_(
          share.rounds,
          [&](Value round) {
            std::vector<Value> items;
            for (int k = 0; k < share.run; ++k) {
              const Value item = items_[round * share.run + k];
              items.push_back(where(is_start, item, job_(before, item)));
            }
            Value previous = before_round;
            if (job_.wants_previous()) {
              previous = where(lane() == 0, before_round, shuffle_up(items.back(), 1));
              before_round = shuffle(items.back(), subgroup_size() - 1);
            }
            for (int k = 0; k < share.run; ++k) {
              const Value flat = first + (round * (subgroup_size() * share.run) + k);
              const auto write = [&] { job_.write(flat, items[k], k == 0 ? previous : items[k - 1]); };
              if (is_bounded) {
                if_(flat < job_.call.count(), write);
              } else {
                write();
              }
            }
          },
          Loop::unrolled);
    });
  }

 private:
  /// Traces `body` for each size of tile, with the index of this work-item's first item.
  void for_this_size(const std::function<void(const TileShare&, const Value&, bool)>& body) const {
    const auto first_of = [&](const TileShare& share) {
      return subgroup_index() * (subgroup_size() * share.items()) + lane() * share.run;
    };
    const Value large_tiles = tiling_.large_tiles();
    const auto small = [&] {
      const Value start =
          large_tiles * tiling_.size(tiling_.large) + (number_ - large_tiles) * tiling_.size(tiling_.small);
      body(tiling_.small, start + first_of(tiling_.small), true);
    };
    if (!tiling_.has_large()) return small();
    if_(number_ < large_tiles, [&] {
      body(tiling_.large, number_ * tiling_.size(tiling_.large) + first_of(tiling_.large), false);
    }).else_(small);
  }

  static void for_each_item(const TileShare& share, const Value& first,
                            const std::function<void(const Value&, const Value&)>& body) {
    for_(
        share.rounds,
        [&](Value round) {
          for (int k = 0; k < share.run; ++k)
            body(round * share.run + k, first + (round * (subgroup_size() * share.run) + k));
        },
        Loop::unrolled);
  }

  /// Turns one round's values into running totals from the start of the subgroup's stretch.
  void scan_round(const TileShare& share, const Value& round, Var& carry) const {
    std::vector<Value> run = {items_[round * share.run]};
    for (int k = 1; k < share.run; ++k) run.push_back(job_(run.back(), items_[round * share.run + k]));
    const Value within_round = subgroup_scan(run.back(), job_);
    const Value through_lane = where(round == 0, within_round, job_(carry, within_round));
    const Value before = where(lane() == 0, carry, shuffle_up(through_lane, 1)),
                is_start = (round == 0) & (lane() == 0);
    for (int k = 0; k + 1 < share.run; ++k)
      items_[round * share.run + k] = where(is_start, run[k], job_(before, run[k]));
    items_[round * share.run + (share.run - 1)] = through_lane;
    carry = shuffle(through_lane, subgroup_size() - 1);
  }

  const ScanJob& job_;
  const Tiling& tiling_;
  Value number_;
  Var items_;
  GroupScan subgroups_;
};

void scan_in_one_pass(const ScanJob& job, const Tiling& tiling) {
  Call& call = job.call;
  const Signals signals(call, tiling.tiles, job.dtype);
  const int ahead = settings().scan_prefetch_tiles;
  call.mix(ahead);
  call.launch({"scan", tiling.tiles, tiling.threads, settings().scan_resident_groups}, [&] {
    if (ahead >= 0 && tiling.has_large()) {
      const int size = tiling.size(tiling.large);
      if_(group_index() + ahead < tiling.large_tiles(), [&] {
        call.prefetch_inputs((group_index() + ahead) * size, size, local_index(), group_size(),
                             settings().prefetch_bytes);
      });
    }
    const Signals::Ticket ticket = signals.take_ticket();
    const Tile tile(job, tiling, ticket.tile);
    const View before = local_array(job.dtype, 1);
    if_(subgroup_index() == 0, [&] {
      const Value found = signals.look_back(ticket, tile.total(), job);
      if_(lane() == 0, [&] { before[0] = found; });
    });
    barrier();
    tile.write(before[0]);
  });
}

/// Where groups cannot wait for each other: find the tiles' totals, scan those, and then scan each tile again.
void scan_in_three_passes(const ScanJob& job, const Tiling& tiling) {
  Call& call = job.call;
  const Buffer memory(tiling.tiles * job.dtype.size(), call.device());
  const auto totals = call.scratch(memory, job.dtype, tiling.tiles, "totals");
  const bool has_several = tiling.tiles > 1;

  call.launch({"scan_totals", has_several ? tiling.tiles : 0, tiling.threads}, [&] {
    const Tile tile(job, tiling, group_index());
    if_(local_index() == 0, [&] { totals()[group_index()] = tile.total(); });
  });
  call.launch({"scan_of_totals", has_several, tiling.threads}, [&] {
    const Value count = totals().size(), each = (count + (group_size() - 1)) / group_size();
    const Value first = each * local_index(), end = minimum(first + each, count);
    Var running = totals()[minimum(first, count - 1)];
    for_(first + 1, end, [&](Value k) { running = job(running, totals()[k]); });
    const Value through_lane = subgroup_scan(running, job), before_lane = shuffle_up(through_lane, 1);
    const Value before_subgroup = scan_subgroups(shuffle(through_lane, subgroup_size() - 1), job).before;
    running = where(lane() == 0, before_subgroup,
                    where(subgroup_index() == 0, before_lane, job(before_subgroup, before_lane)));
    for_(first, end, [&](Value k) {
      const Value own = totals()[k];
      running = where(k == 0, own, job(running, own));
      totals()[k] = running;
    });
  });
  call.launch({"scan_tiles", tiling.tiles, tiling.threads}, [&] {
    const Tile tile(job, tiling, group_index());
    Var before = tile.total();
    if_(group_index() > 0, [&] { before = totals()[group_index() - 1]; });
    tile.write(before);
  });
}

}  // namespace

void scan_tiled(const ScanJob& job) {
  const Capabilities& device = job.call.device().capabilities();
  const Tiling tiling(job.call, job.dtype, device,
                      device.subgroup_size > 1 ? settings().scan : settings().scan_without_subgroups);
  job.call.want_alignment();
  if (has_signals(device)) {
    scan_in_one_pass(job, tiling);
  } else {
    scan_in_three_passes(job, tiling);
  }
}

}  // namespace treadle::detail
