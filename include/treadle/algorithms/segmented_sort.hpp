#pragma once

#include "treadle/algorithms/sort.hpp"

// The sorts of sort.hpp, within each segment of one axis. Segment k runs from offsets[k] up to offsets[k + 1], and may
// be empty. Items before the first offset and from the last on keep their places. Offsets that fall, or lie outside 0
// to the number of items, raise IndexError at the next synchronisation.
namespace treadle {

/// Each segment in order, as a new array or through a Sink.
[[nodiscard]] Array segmented_sort(Source values, Source offsets, const SortOptions& options = {});
void segmented_sort(Source values, Source offsets, const Sink& output, const SortOptions& options = {});

/// The indices count from the start of the keys, not of each segment.
[[nodiscard]] Array segmented_argsort(Source keys, Source offsets, const SortOptions& options = {});
void segmented_argsort(Source keys, Source offsets, const Sink& output, const SortOptions& options = {});

/// Each of `values` in the order of its segment's keys.
[[nodiscard]] std::vector<Array> segmented_sort_by_key(Source keys, std::vector<Source> values, Source offsets,
                                                       const SortOptions& options = {});
void segmented_sort_by_key(Source keys, std::vector<Source> values, Source offsets, std::span<const Sink> outputs,
                           const SortOptions& options = {});
inline void segmented_sort_by_key(Source keys, std::vector<Source> values, Source offsets,
                                  std::initializer_list<Sink> outputs, const SortOptions& options = {}) {
  segmented_sort_by_key(std::move(keys), std::move(values), std::move(offsets), std::span(outputs), options);
}

}  // namespace treadle
