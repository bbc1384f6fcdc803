// On a GPU, each group adds into bins of its own in local memory if they fit, and else straight into the totals.

#include <bit>

#include "algorithms/group.hpp"
#include "algorithms/indexing/bins.hpp"
#include "algorithms/indexing/tuning.hpp"
#include "core/layout.hpp"
#include "lang/access.hpp"

namespace treadle::detail {
namespace {

/// Without 64-bit atomics, an integer is added in halves. Whoever wraps the lower one passes the carry on.
void add_atomically(Ref&& place, const Value& value, const Capabilities& device) {
  if (place.dtype() != uint64 || device.has_atomics64) {
    atomic_add(std::move(place), value);
    return;
  }
  const View halves(address_as(place.address(), uint32, Location()), {cast(2, int32)});
  const Value low = cast(value, uint32), has_wrapped = atomic_add(halves[0], low) + low < low;
  const Value high = cast(cast(value, uint64) >> 32, uint32) + cast(has_wrapped, uint32);
  if_(high != 0, [&] { atomic_add(halves[1], high); });
}

struct TiledBins {
  using Add = std::function<void(const Value& bin, const Value& weight)>;

  int tile() const { return threads * share.items(); }

  /// Gives `add` the bin and weight of each item of this work-item's share.
  void for_each_item(DType bin_type, const Add& add) const {
    const auto take = [&](const Value& item, const Value& weight) {
      add(cast(job.binning.rule.bin_of(item), bin_type), weight);
    };
    const Value n = call.count(), tiled_end = n - n % tile();
    if (share.items() > 1) {
      for_(Loop::rolled, group_index() * tile(), tiled_end, group_count() * tile(), [&](Value start) {
        std::vector<Value> items, weights;
        for (int round = 0; round < share.rounds; ++round) {
          const Value first = start + (round * threads + local_index()) * share.run;
          for (int k = 0; k < share.run; ++k) {
            const Index at = call.index(first + k);
            items.push_back(job.binning.items(at));
            weights.push_back(job.weight(at));
          }
        }
        for (size_t k = 0; k < items.size(); ++k) take(items[k], weights[k]);
      });
    }
    for_(Loop::rolled, share.items() > 1 ? tiled_end + index() : index(), n, grid_size(), [&](Value flat) {
      const Index at = call.index(flat);
      const Value item = job.binning.items(at);
      take(item, job.weight(at));
    });
  }

  /// The same with successive items of one bin summed first, so that a crowded bin gets few atomics. No bin is -1.
  void for_each_run(DType bin_type, const Add& add) const {
    Var open_bin = cast(-1, bin_type), sum(job.private_type);
    const auto close = [&] { if_(open_bin >= 0, [&] { add(open_bin, sum); }); };
    for_each_item(bin_type, [&](const Value& bin, const Value& weight) {
      const Value continues = bin == open_bin;
      if_(!continues, close);
      sum = where(continues, sum + weight, weight);
      open_bin = bin;
    });
    close();
  }

  /// Each group gets at least `least_items`, if there are that many.
  int64_t groups_for(int64_t least_items, int64_t per_unit) const {
    return std::max(std::min(divide_up(call.size(), least_items), device.compute_units * per_unit), job.least_parts);
  }

  void run_direct() {
    // Neighbouring lanes take neighbouring items, whose bins are often neighbours too.
    share.rounds = share.items(), share.run = 1;
    call.launch({"add_to_totals", groups_for(tile(), indexing_tuning().groups_per_unit), threads}, [&] {
      for_each_run(int64, [&](const Value& bin, const Value& sum) { add_atomically(job.total(bin), sum, device); });
    });
  }

  /// The copies of a bin lie side by side. With one for each lane, no two lanes ever meet in a bank or a bin.
  void run_private(int64_t bytes) const {
    constexpr int banks = 32;
    const IndexingTuning& tuning = indexing_tuning();
    const int64_t slots = bytes / job.private_type.size();
    const int64_t most_copies = std::min<int64_t>({slots / job.bins, banks, threads});
    const auto copy_count = call.integer(static_cast<int64_t>(std::bit_floor<uint64_t>(most_copies)), int32);
    // Other types are added by loops of compare-and-swap, in which subgroups still get in each other's way.
    const bool is_uncontended = most_copies == banks && job.private_type == uint32;
    call.mix(slots << 1 | is_uncontended);
    call.want_alignment();
    const int64_t groups = groups_for(std::max<int64_t>(tile(), job.bins * tuning.least_items_per_bin),
                                      divide_up(tuning.groups_per_unit * std::min(tuning.local_bytes, bytes), bytes));

    call.launch({"add_to_bins", groups, threads}, [&] {
      const View own = local_array(slots, job.private_type);
      const Value bins = cast(job.bin_count(), int32), copies = copy_count();
      for_(Loop::rolled, local_index(), bins * copies, threads, [&](Value slot) { own[slot] = cast(0, own.dtype()); });
      barrier();
      const Value own_copy = local_index() & (copies - 1);
      const Add add = [&](const Value& bin, const Value& sum) {
        add_atomically(own[bin * copies + own_copy], sum, device);
      };
      if (is_uncontended) {
        for_each_item(int32,
                      [&](const Value& bin, const Value& weight) { add(maximum(bin, 0), where(bin >= 0, weight, 0)); });
      } else {
        for_each_run(int32, add);
      }
      barrier();
      for_(Loop::rolled, local_index(), bins, threads, [&](Value bin) {
        Var sum(job.private_type);
        for_(copies, [&](Value k) { sum += own[bin * copies + (k ^ own_copy)]; });
        if_(sum != 0, [&] { add_atomically(job.total(bin), sum, device); });
      });
    });
  }

  const BinJob& job;
  Call& call;
  const Capabilities& device;
  int threads;
  TileShare share;
};

}  // namespace

void add_to_bins_tiled(const BinJob& job) {
  Call& call = job.call;
  const IndexingTuning& tuning = indexing_tuning();
  const Capabilities& device = call.device().capabilities();
  const DType widest = call.widest_element() > 4 ? uint64 : uint32;
  TiledBins tiled{job, call, device, std::min(tuning.group_size, device.max_group_size),
                  TileShare(widest, tuning.bytes_per_item, call.is_heavy())};
  call.mix(tiled.share.run << 16 | tiled.share.rounds);

  // Some drivers keep a little local memory for themselves.
  const int64_t all_bytes = device.local_memory_bytes - 1024;
  if (job.bins > 0 && job.bins <= call.size() / tuning.least_items_per_bin) {
    for (const int64_t bytes : {std::min(tuning.local_bytes, all_bytes), all_bytes}) {
      if (job.bins * job.private_type.size() <= bytes) return tiled.run_private(bytes);
    }
  }
  tiled.run_direct();
}

}  // namespace treadle::detail
