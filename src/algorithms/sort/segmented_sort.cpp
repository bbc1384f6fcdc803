// Short segments go through the network, with others of their size, and long ones through the merge sort. Only the
// device knows how many there are of each, so every launch that could have work is made.

#include "treadle/algorithms/segmented_sort.hpp"

#include "algorithms/sort/merge_parts.hpp"
#include "algorithms/sort/segments.hpp"
#include "core/fail.hpp"
#include "treadle/lang.hpp"

namespace treadle {
namespace detail {
namespace {

int longest_short_segment(const SortJob& job) {
  if (job.order.dtype.kind() == Kind::complex) return 0;
  const Capabilities& device = job.device.capabilities();
  // Staying within a subgroup spares the commonest segments the local memory that longer ones would need.
  return Network::longest_line(device, job.order.dtype,
                               device.subgroup_size > 1 ? device.subgroup_size : network_settings().least_group_size);
}

/// With no `outputs`, it returns new arrays.
std::vector<Array> sort_in_segments(std::string_view label, Source keys, std::vector<Source> values, Source offsets,
                                    std::optional<std::span<const Sink>> outputs, const SortOptions& options) {
  if (keys.shape().size() != 1)
    fail<ValueError>("{}: the keys have the shape {}; they must have one axis", label, keys.shape());
  if (!offsets.dtype().is_integer())
    fail<TypeError>("{}: the offsets are {}; they must be integers", label, offsets.dtype());
  if (offsets.shape().size() != 1 || offsets.size() == 0) {
    fail<ValueError>("{}: the offsets have the shape {}; n segments need n + 1 of them, along one axis", label,
                     offsets.shape());
  }
  return sort_sources(label, std::move(keys), std::move(values), outputs, options, std::move(offsets).code().get());
}

}  // namespace

void sort_segments(const SortJob& job) {
  Call call(job.label, job.keys.shape);
  const SortPorts ports(call, job);
  const KeyedItems items(call, job, ports);
  const int longest_short = longest_short_segment(job);
  const MergeTiling tiling(job.label, job.device, items.dtype);
  SegmentLists lists(call, *job.offsets, longest_short, tiling.size());
  const Network network(call, ports, longest_short);
  Merger merger(call, tiling, lists, items);

  lists.fill([&](const Value& flat) { ports.move(flat, flat, ports.key(flat), flat); });
  call.launch({"sort_segments", lists.most_batches(network), network.group_size()},
              [&] { network.sort(lists.batch(network, group_index())); });
  merger.run();
}

}  // namespace detail

using detail::sort_in_segments;

Array segmented_sort(Source values, Source offsets, const SortOptions& options) {
  const Source keys(std::move(values).code());
  return sort_in_segments("segmented_sort", keys, {keys}, std::move(offsets), std::nullopt, options)[0];
}

void segmented_sort(Source values, Source offsets, const Sink& output, const SortOptions& options) {
  const Source keys(std::move(values).code());
  sort_in_segments("segmented_sort", keys, {keys}, std::move(offsets), std::span(&output, 1), options);
}

Array segmented_argsort(Source keys, Source offsets, const SortOptions& options) {
  const Source indices = positions(keys.size());
  return sort_in_segments("segmented_argsort", std::move(keys), {indices}, std::move(offsets), std::nullopt,
                          options)[0];
}

void segmented_argsort(Source keys, Source offsets, const Sink& output, const SortOptions& options) {
  const Source indices = positions(keys.size());
  sort_in_segments("segmented_argsort", std::move(keys), {indices}, std::move(offsets), std::span(&output, 1), options);
}

std::vector<Array> segmented_sort_by_key(Source keys, std::vector<Source> values, Source offsets,
                                         const SortOptions& options) {
  return sort_in_segments("segmented_sort_by_key", std::move(keys), std::move(values), std::move(offsets), std::nullopt,
                          options);
}

void segmented_sort_by_key(Source keys, std::vector<Source> values, Source offsets, std::span<const Sink> outputs,
                           const SortOptions& options) {
  sort_in_segments("segmented_sort_by_key", std::move(keys), std::move(values), std::move(offsets), outputs, options);
}

}  // namespace treadle
