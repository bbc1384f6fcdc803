// The scan for GPUs. A group reads a tile into local memory, each work-item scans one stretch of it there, and the
// group writes it out, adding to each stretch what comes before it. Tiles take no notice of where rows start.

#include "algorithms/group.hpp"
#include "algorithms/scan/rows.hpp"
#include "algorithms/scan_job.hpp"
#include "algorithms/signals.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"

namespace treadle::detail {
namespace {

/// A work-item's stretch of a tile is some batches of `rounds` runs. A run is one wide access, and a batch's loads are
/// all in flight at once. The number of runs is odd, so that neighbouring stretches start in different banks of local
/// memory.
struct Tiling {
  Tiling(const ScanJob& job, const Capabilities& device) {
    Call& call = job.call;
    const DType dtype = job.dtype, carry = job.carry_type();
    const Settings& tuning = settings();
    const TileShare share(dtype, tuning.scan.bytes_per_item, call.is_heavy());
    threads = std::min(tuning.scan.group_size, device.max_group_size);
    run = share.run;
    rounds = share.rounds >= tuning.scan_batch_rounds ? tuning.scan_batch_rounds : 1;
    int batches = (std::min(share.rounds, max_runs) / rounds - 1) | 1;
    const auto fits = [&] {
      constexpr int padding_bytes = 1024;
      const int values = threads * rounds * batches * run + threads;
      const int carries = threads / device.subgroup_size + 2 + Signals::look_back_slots(carry, device.subgroup_size);
      return values * dtype.size() + carries * carry.size() + padding_bytes <= device.local_memory_bytes;
    };
    while (!fits() && batches > 1) batches -= 2;
    if (!fits()) rounds = 1;
    while (!fits() && threads > device.subgroup_size) {
      threads = static_cast<int>(round_up(threads / 2, device.subgroup_size));
    }
    largest = threads * run * rounds * batches;

    // One kernel serves all sizes: a short input takes one batch, so that it still spreads over the device.
    if (call.size() < int64_t{tuning.least_large_scan_tiles} * largest) batches = 1;
    tiles = divide_up(call.size(), threads * run * rounds * batches);
    runs = call.integer(rounds * batches, int32);
    reciprocal = call.integer(divide_up(1 << reciprocal_bits, rounds * batches), int32);
    call.mix(static_cast<uint64_t>(largest) << 32 | rounds << 16 | run);
    if (job.has_rows()) rows.emplace(call, job.lines);
  }

  Value size() const { return runs() * (threads * run); }
  /// The work-item whose stretch holds a run.
  Value stretch_of(const Value& number) const { return number * reciprocal() >> reciprocal_bits; }

  /// Within these limits, multiplying by the reciprocal divides exactly.
  static constexpr int max_runs = 15, reciprocal_bits = 18;

  int threads, run, rounds, largest;
  int64_t tiles;
  Call::ScalarArgument runs{}, reciprocal{};
  std::optional<RowPositions> rows;
};

/// One tile in the local memory of a group.
class Tile {
 public:
  /// Reads the tile and scans each stretch. It has barriers.
  Tile(const ScanJob& job, const Tiling& tiling, const Value& number)
      : job_(job),
        tiling_(tiling),
        is_first_(number == 0),
        start_(number * tiling.size()),
        phase_(tiling.rows ? tiling.rows->phase(start_) : Value()),
        items_(local_array(tiling.largest, job.dtype)),
        stretches_(local_array(tiling.threads, job.dtype)) {
    for_each_batch([&](const std::vector<Value>& runs, bool is_bounded) {
      std::vector<Value> values;
      for (const Value& run : runs) {
        for (int k = 0; k < tiling.run; ++k) {
          // Past the end, the last value stands in: it can only affect items that are never written.
          values.push_back(job.read(is_bounded ? minimum(flat(run, k), job.call.count() - 1) : flat(run, k)));
        }
      }
      for (size_t k = 0; k < values.size(); ++k) items_[slot(runs[k / tiling.run], k % tiling.run)] = values[k];
    });
    barrier();

    const Value first = local_index() * tiling.runs();
    Var running = Var::uninitialized(job.dtype);
    const auto scan_run = [&](const Value& run, bool is_first) {
      const std::vector<Value> positions = positions_in(run);
      std::vector<Value> values;
      for (int k = 0; k < tiling.run; ++k) values.push_back(items_[slot(run, k)]);
      for (int k = 0; k < tiling.run; ++k) {
        running = is_first && k == 0 ? values[k] : job(running, values[k]);
        if (tiling.rows) running = where(positions[k] == 0, values[k], running);
        items_[slot(run, k)] = running;
      }
    };
    scan_run(first, true);
    for_(Loop::rolled, first + 1, first + tiling.runs(), 2,
         [&](Value run) { scan_run(run, false), scan_run(run + 1, false); });

    const Combine join = job.join();
    const Value starts_row =
        tiling.rows ? positions_in(first + tiling.runs() - 1).back() < tiling.runs() * tiling.run : Value();
    const Value through_lane = subgroup_scan(job.carry(running, starts_row), join);
    const GroupScan subgroups = scan_subgroups(shuffle(through_lane, subgroup_size() - 1), join);
    stretches_[local_index()] =
        job.carried(where(subgroup_index() == 0, through_lane, join(subgroups.before, through_lane)));
    total_ = subgroups.total;
  }

  /// As a carry.
  const Value& total() const { return total_; }

  /// Writes the tile, given the carry of all earlier ones. A barrier must come first.
  void write(const Value& carry) const {
    const Value before_tile = job_.carried(carry);
    for_each_batch([&](const std::vector<Value>& runs, bool is_bounded) {
      std::vector<Value> items, previous, starts_line;
      for (const Value& run : runs) {
        const Value stretch = tiling_.stretch_of(run), within_tile = stretches_[maximum(stretch - 1, 0)];
        const Value runs_before = run - stretch * tiling_.runs();
        const std::vector<Value> positions = positions_in(run);
        // Whether the line of an item of the run starts in this tile, and in this stretch.
        const Value in_tile = tiling_.rows ? positions[0] <= slot(run, 0) : is_first_;
        const auto in_stretch = [&](int k) {
          return tiling_.rows ? positions[k] <= slot(runs_before, k) : is_first_ & (stretch == 0);
        };
        const Value before =
            where(stretch == 0, before_tile, where(in_tile, within_tile, job_(before_tile, within_tile)));
        const auto item_at = [&](const Value& slot, const Value& is_whole) {
          const Value own = items_[slot];
          return where(is_whole, own, job_(before, own));
        };
        previous.push_back(where(runs_before == 0, before, item_at(maximum(slot(run, 0) - 1, 0), in_stretch(0))));
        for (int k = 0; k < tiling_.run; ++k) {
          items.push_back(item_at(slot(run, k), in_stretch(k)));
          starts_line.push_back((tiling_.rows ? positions[k] : flat(run, k)) == 0);
        }
      }
      for (size_t k = 0; k < items.size(); ++k) {
        const Value index = flat(runs[k / tiling_.run], k % tiling_.run);
        const auto write = [&] {
          job_.write(job_.call.index(index), items[k], k % tiling_.run == 0 ? previous[k / tiling_.run] : items[k - 1],
                     starts_line[k]);
        };
        if (is_bounded) {
          if_(index < job_.call.count(), write);
        } else {
          write();
        }
      }
    });
  }

 private:
  Value slot(const Value& run, int k) const { return run * tiling_.run + k; }
  Value flat(const Value& run, int k) const { return start_ + cast(run, int64) * tiling_.run + k; }
  std::vector<Value> positions_in(const Value& run) const {
    return tiling_.rows ? tiling_.rows->positions(phase_, slot(run, 0), tiling_.run) : std::vector<Value>();
  }

  /// Neighbouring work-items take neighbouring runs. Only the last tile needs bounds tests.
  void for_each_batch(const std::function<void(const std::vector<Value>& runs, bool is_bounded)>& body) const {
    const int threads = tiling_.threads;
    const auto loop = [&](int rounds, bool is_bounded) {
      for_(Loop::rolled, local_index(), tiling_.runs() * threads, rounds * threads, [&](Value first) {
        std::vector<Value> batch;
        for (int round = 0; round < rounds; ++round) batch.push_back(first + round * threads);
        body(batch, is_bounded);
      });
    };
    if_(start_ + tiling_.size() <= job_.call.count(), [&] { loop(tiling_.rounds, false); }).else_([&] {
      loop(1, true);
    });
  }

  const ScanJob& job_;
  const Tiling& tiling_;
  Value is_first_, start_, phase_, total_;
  View items_, stretches_;
};

void scan_in_one_pass(const ScanJob& job, const Tiling& tiling) {
  Call& call = job.call;
  const Signals signals(call, tiling.tiles, job.carry_type());
  call.launch({"scan", tiling.tiles, tiling.threads}, [&] {
    // Tickets follow group numbers closely, so some group will soon want this tile. Drawing it into the cache keeps
    // memory busy while this group waits for its ticket. The cache cannot keep more bytes than the tile has, so of
    // several inputs only the starts are drawn.
    const auto share =
        static_cast<int>(std::max<int64_t>(call.dense_input_bytes() / std::max<int64_t>(job.dtype.size(), 4), 1));
    call.prefetch_inputs(group_index() * tiling.size(), tiling.size() / share, local_index(), group_size(), 128);
    const Signals::Ticket ticket = signals.take_ticket();
    const Tile tile(job, tiling, ticket.tile);
    const View before = local_array(1, job.carry_type());
    if_(subgroup_index() == 0, [&] {
      const Value found = signals.look_back(ticket, tile.total(), job.join());
      if_(lane() == 0, [&] { before[0] = found; });
    });
    barrier();
    tile.write(before[0]);
  });
}

/// Where groups cannot wait for each other: find the tiles' totals, scan those, and then scan each tile again.
void scan_in_three_passes(const ScanJob& job, const Tiling& tiling) {
  Call& call = job.call;
  const Combine join = job.join();
  const Buffer memory(tiling.tiles * job.carry_type().size(), call.device());
  const auto totals = call.scratch(memory, job.carry_type(), tiling.tiles, "totals");
  const bool has_several = tiling.tiles > 1;

  call.launch({"scan_totals", has_several ? tiling.tiles : 0, tiling.threads}, [&] {
    const Tile tile(job, tiling, group_index());
    if_(local_index() == 0, [&] { totals()[group_index()] = tile.total(); });
  });
  call.launch({"scan_of_totals", has_several, tiling.threads}, [&] {
    const Value count = totals().size(), each = (count + (group_size() - 1)) / group_size();
    const Value first = each * local_index(), end = minimum(first + each, count);
    Var running = totals()[minimum(first, count - 1)];
    for_(first + 1, end, [&](Value k) { running = join(running, totals()[k]); });
    const Value through_lane = subgroup_scan(running, join), before_lane = shuffle_up(through_lane, 1);
    const Value before_subgroup = scan_subgroups(shuffle(through_lane, subgroup_size() - 1), join).before;
    running = where(lane() == 0, before_subgroup,
                    where(subgroup_index() == 0, before_lane, join(before_subgroup, before_lane)));
    for_(first, end, [&](Value k) {
      const Value own = totals()[k];
      running = where(k == 0, own, join(running, own));
      totals()[k] = running;
    });
  });
  call.launch({"scan_tiles", tiling.tiles, tiling.threads}, [&] {
    const Tile tile(job, tiling, group_index());
    Var before = tile.total();
    if_(group_index() > 0, [&] { before = totals()[group_index() - 1]; });
    barrier();
    tile.write(before);
  });
}

}  // namespace

void scan_tiled(const ScanJob& job) {
  const Capabilities& device = job.call.device().capabilities();
  const Tiling tiling(job, device);
  job.call.want_alignment();
  if (has_signals(device)) {
    scan_in_one_pass(job, tiling);
  } else {
    scan_in_three_passes(job, tiling);
  }
}

}  // namespace treadle::detail
