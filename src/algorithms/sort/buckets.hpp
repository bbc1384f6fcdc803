#pragma once

#include "algorithms/sort/radix.hpp"

namespace treadle::detail {

/// Splits long lines into buckets of about equal size, on a CPU. A sample of the keys places the buckets' edges, so
/// that clustered keys, such as reals, fill them as evenly as uniform ones.
class Buckets {
 public:
  /// Takes the memory.
  explicit Buckets(const SortJob& job);

  /// Moves each line's rows to their buckets, in order.
  void fill(const Move& move) const;

  /// For each line.
  const int64_t count;
  /// The position in its line at which each bucket starts, and then the line's length, as int64.
  const Buffer starts;

 private:
  class Map;

  void place_edges(const Move& move) const;
  void count_chunks(const Move& move) const;
  void scatter(const Move& move) const;

  const SortJob& job_;
  const int64_t chunks_;
  const Buffer ranges_, tables_, counts_;
};

}  // namespace treadle::detail
