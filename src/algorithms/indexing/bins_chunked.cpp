// On a CPU, threads split either the items, each with bins of its own, or the bins. Neither way needs atomics, and in
// both the order of additions is the same for any number of threads.

#include "algorithms/indexing/bins.hpp"
#include "algorithms/indexing/tuning.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Bins are found for this many items before any is added to. Finding then vectorises, and the additions' misses
/// overlap.
constexpr int block = 256;

void for_each_block(const Value& begin, const Value& end, const std::function<void(const Value&, const Value&)>& body) {
  for_(begin, end, block, [&](Value first) { body(first, minimum(first + block, end)); });
}

/// Gives `body` each index of a block, with its bin.
void for_each_bin(const BinJob& job, const Value& first, const Value& last,
                  const std::function<void(const Index&, const Value&)>& body) {
  const Port& item = job.binning.items;
  const BinRule& rule = job.binning.rule;
  if (!rule.bins_of)
    return job.call.for_each_index(first, last, [&](const Index& at) { body(at, rule.bin_of(item(at))); });
  const Var items(DType::array(item.code->dtype, block));
  job.call.for_each_index(first, last, [&](const Index& at) { items[at.flat - first] = item(at); });
  const Var bins = rule.bins_of(items);
  job.call.for_each_index(first, last, [&](const Index& at) { body(at, bins[at.flat - first]); });
}

/// Each owner looks at every item, and adds those that fall in its own stretch of the bins.
void split_bins(const BinJob& job) {
  Call& call = job.call;
  const IndexingTuning& tuning = indexing_tuning();
  const int64_t most = call.is_heavy() ? 1 : std::min(tuning.most_owners, call.device().capabilities().compute_units);
  const int64_t owners = std::clamp<int64_t>(std::min(call.size(), job.bins) / tuning.least_part, 1, most);
  const auto stretch = call.integer(divide_up(job.bins, owners));

  call.launch({"add_to_totals", owners}, [&] {
    const Var bins = Var::uninitialized(DType::array(int64, block));
    const Var weights = Var::uninitialized(DType::array(job.private_type, block));
    const Value lowest = group_index() * stretch();
    for_each_block(cast(0, int64), call.count(), [&](const Value& first, const Value& last) {
      Var kept(int64);
      for_each_bin(job, first, last, [&](const Index& at, const Value& bin) {
        bins[kept] = bin;
        weights[kept] = job.weight(at);
        kept += cast(cast(bin - lowest, uint64) < cast(stretch(), uint64), int64);
      });
      for_(kept, [&](Value k) { job.total(bins[k]) += weights[k]; });
    });
  });
}

/// A row of private bins starts with one for the items that are left out. Successive items go to different rows, so
/// that those of one bin do not wait for each other's stores.
void split_items(const BinJob& job, int64_t parts, int copies) {
  Call& call = job.call;
  const int64_t row_size = round_up(job.bins + 1, 64), row_count = parts * copies;
  const Buffer memory(row_count * row_size * job.private_type.size(), call.device());
  const auto partials = call.scratch(memory, job.private_type, row_count * row_size, "partials");
  const auto row = call.integer(row_size, int32), rows = call.integer(row_count);
  const auto copy_count = call.integer(copies, int32);
  const auto part = call.integer(round_up(divide_up(call.size(), parts), block));

  call.launch({"add_to_bins", parts}, [&] {
    const Value own = group_index() * copy_count() * row(), begin = group_index() * part();
    for_(copy_count() * row(), [&](Value slot) { partials()[own + slot] = cast(0, job.private_type); });
    const Var slots = Var::uninitialized(DType::array(int32, block));
    for_each_block(begin, minimum(begin + part(), call.count()), [&](const Value& first, const Value& last) {
      for_each_bin(job, first, last, [&](const Index& at, const Value& bin) {
        const Value copy = cast(at.flat, int32) & (copy_count() - 1);
        slots[at.flat - first] = copy * row() + cast(bin, int32) + 1;
      });
      call.for_each_index(first, last,
                          [&](const Index& at) { partials()[own + slots[at.flat - first]] += job.weight(at); });
    });
  });

  constexpr int merged_bins = 2048;
  call.launch({"merge_bins", divide_up(job.bins, merged_bins)}, [&] {
    const Value begin = group_index() * merged_bins, end = minimum(begin + merged_bins, job.bin_count());
    for_(rows(),
         [&](Value k) { for_(begin, end, [&](Value bin) { job.total(bin) += partials()[k * row() + bin + 1]; }); });
  });
}

}  // namespace

void add_to_bins_chunked(const BinJob& job) {
  const IndexingTuning& tuning = indexing_tuning();
  const int64_t bytes = job.bins * job.private_type.size();
  const int copies = bytes <= tuning.most_copied_bytes ? tuning.copies : 1;
  const int64_t least_items = std::max(tuning.least_part, job.bins * copies * tuning.least_items_per_bin);
  const int64_t parts = std::min(job.call.size() / least_items, tuning.most_parts);
  if (parts < 2 || bytes > tuning.most_private_bytes) return split_bins(job);
  split_items(job, std::max(parts, job.least_parts), copies);
}

}  // namespace treadle::detail
