// On a GPU, this is one pass of the radix sort. A CPU's sort would take several, so there each chunk is counted, and
// then scattered once.

#include "distributed/grouping.hpp"

#include <bit>

#include "array/passing.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "distributed/route.hpp"
#include "distributed/settings.hpp"
#include "treadle/algorithms/histogram.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {

Grouping::Grouping(std::string_view label, Array owners, int ranks)
    : label_(label), owners_(std::move(owners)), counts_(ranks) {
  if (owners_.device().capabilities().prefers_tiles) {
    counts_ = bincount(owners_, {.length = ranks}).to_vector<int64_t>();
  } else {
    count_chunks();
  }
}

std::vector<Array> Grouping::operator()(const std::vector<Source>& columns) const {
  if (chunk_size_ == 0) return sort_rows(label_, owners_, columns, {.key_bits = std::bit_width(counts_.size() - 1)});
  std::vector<Array> grouped;
  grouped.reserve(columns.size());
  for (const Source& column : columns) grouped.push_back(scatter_chunks(column));
  return grouped;
}

void Grouping::count_chunks() {
  const int64_t ranks = std::ssize(counts_);
  chunk_size_ = settings().chunk * std::max<int64_t>(ranks / 16, 1);
  const Array table = empty({divide_up(owners_.size(), chunk_size_), ranks}, int64, owners_.device());
  Call call(label_, owners_.shape());
  const auto owner = pass_array(call, owners_, "owners"), counts = pass_array(call, table, "counts");
  const auto size = call.integer(chunk_size_), are_few = call.integer(ranks <= distributed_settings().few_ranks, bool_);
  call.launch({"count_owners", table.shape(0)}, [&] {
    const Value chunk = group_index(), first = chunk * size(), end = minimum(first + size(), call.count());
    for_(counts().shape(1), [&](Value rank) {
      const Value wanted = cast(rank, owners_.dtype());
      Var count(int32);
      for_(first, where(are_few(), end, first), [&](Value i) { count += cast(owner()[i] == wanted, int32); });
      counts()(chunk, rank) = count;
    });
    for_(first, where(are_few(), first, end), [&](Value i) { counts()(chunk, owner()[i]) += 1; });
  });

  starts_ = table.to_vector<int64_t>();
  for (int64_t rank = 0, total = 0; rank < ranks; ++rank) {
    for (size_t k = rank; k < starts_.size(); k += ranks) {
      counts_[rank] += starts_[k];
      total += std::exchange(starts_[k], total);
    }
  }
}

Array Grouping::scatter_chunks(const Source& column) const {
  const int64_t ranks = std::ssize(counts_), chunks = std::ssize(starts_) / ranks;
  Array grouped = empty(column.shape(), column.dtype(), owners_.device());
  const Array table = asarray(starts_.data(), {chunks, ranks}, int64, owners_.device());
  Call call(label_, owners_.shape());
  const Port in = call.source(*column.code(), column.shape());
  const auto owner = pass_array(call, owners_, "owners"), next = pass_array(call, table, "next"),
             out = pass_array(call, grouped, "grouped");
  const auto size = call.integer(chunk_size_),
             length = call.integer(column.size() / std::max<int64_t>(owners_.size(), 1));
  const bool has_rows = column.shape().size() > 1;
  call.mix(has_rows);
  call.launch({"group_by_owner", chunks}, [&] {
    const Value chunk = group_index(), first = chunk * size();
    for_(first, minimum(first + size(), call.count()), [&](Value i) {
      const Value rank = owner()[i], row = next()(chunk, rank);
      next()(chunk, rank) = row + 1;
      if (has_rows) return for_(length(), [&](Value k) { out()[row * length() + k] = in.at(i * length() + k); });
      out()[row] = in.at(i);
    });
  });
  return grouped;
}

std::vector<Array> sort_rows(std::string_view label, const Source& keys, const std::vector<Source>& values,
                             const SortOptions& options, std::vector<Array> sorted) {
  for (size_t k = sorted.size(); k < values.size(); ++k)
    sorted.push_back(empty(values[k].shape(), values[k].dtype(), device_for(*keys.code())));
  if (std::ranges::all_of(values, [](const Source& column) { return column.shape().size() == 1; })) {
    sort_by_key(keys, values, std::vector<Sink>(sorted.begin(), sorted.end()), options);
    return sorted;
  }
  const Array order = argsort(keys, options);
  for (size_t k = 0; k < values.size(); ++k) copy_rows(label, sorted[k], dense(values[k]), order);
  return sorted;
}

}  // namespace treadle::detail
