#pragma once

#include "algorithms/operator.hpp"

// The pieces from which chunked schedules are made.
namespace treadle::detail {

/// Whether rounding makes the result depend on how values are grouped.
bool is_inexact(DType dtype);

/// The values from `begin` to `end`, of which there is at least one, combined in loops that a CPU can vectorise.
Value fold_chunk(const Value& begin, const Value& end, const std::function<Value(const Value&)>& read, DType dtype,
                 const Combine& combine, bool is_commutative, bool is_heavy);

/// The same for any number of values, at little cost for few.
Value fold_row(const Value& count, const std::function<Value(const Value&)>& read, const BoundOperator& op,
               bool is_heavy);

}  // namespace treadle::detail
