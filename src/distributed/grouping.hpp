#pragma once

#include "treadle/algorithms/sort.hpp"

namespace treadle::detail {

/// The narrowest type that numbers the ranks.
inline DType owner_type(int ranks) { return ranks <= 256 ? uint8 : uint32; }

/// Puts rows in the order of the ranks that they go to, and else keeps their order.
class Grouping {
 public:
  /// `owners` is contiguous, and has the rank of each row. This waits for the counts.
  Grouping(std::string_view label, Array owners, int ranks);

  /// Of the rows for each rank.
  const std::vector<int64_t>& counts() const { return counts_; }
  std::vector<Array> operator()(const std::vector<Source>& columns) const;

 private:
  void count_chunks();
  Array scatter_chunks(const Source& column) const;

  std::string_view label_;
  Array owners_;
  std::vector<int64_t> counts_;
  /// On a CPU: for each chunk and rank, where its first row goes.
  std::vector<int64_t> starts_;
  int64_t chunk_size_ = 0;
};

/// A stable sort on one rank, of values that may have rows, into contiguous arrays. By default those are new.
std::vector<Array> sort_rows(std::string_view label, const Source& keys, const std::vector<Source>& values,
                             const SortOptions& options, std::vector<Array> sorted = {});

}  // namespace treadle::detail
