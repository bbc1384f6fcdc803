#pragma once

#include "algorithms/operator.hpp"

// The pieces from which chunked schedules are made.
namespace treadle::detail {

/// Traces the value at a position.
using Reader = std::function<Value(const Value&)>;

/// Whether rounding makes the result depend on how values are grouped.
bool is_inexact(DType dtype);

/// The values from `begin` to `end`, of which there is at least one, combined in loops that a CPU can vectorise.
Value fold_chunk(const Value& begin, const Value& end, const Reader& read, DType dtype, const Combine& combine,
                 bool is_commutative, bool is_heavy);

/// The same for any number of values, read from 0 on, at little cost for few.
Value fold_row(const Value& count, const Reader& read, const BoundOperator& op, bool is_heavy);

/// Reads a Source a chunk at a time. If it has strides, the chunk is gathered first, row by row, which spares each item
/// the divisions of Call::index and leaves the grouping of a fold as it is.
class ChunkReader {
 public:
  ChunkReader(Call& call, const Port& in);

  /// While tracing: what reads the flat indices from `begin` to `end`, which are at most Settings::chunk apart.
  Reader operator()(const Value& begin, const Value& end) const;

 private:
  const Port& in_;
  int room_;
};

}  // namespace treadle::detail
