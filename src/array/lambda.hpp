#pragma once

#include "array/bound_arguments.hpp"
#include "treadle/lang/detail/callable.hpp"

// The Code of users' per-element lambdas.
namespace treadle::detail {

/// `lambda(i)` or `lambda(i, j, ...)` over a shape.
CodePointer indexed_source(const Shape& shape, const Callable& lambda);

/// `lambda(i)` for each integer of a range.
CodePointer range_source(const Range& range, const Callable& lambda);

/// `lambda(values...)` of other Sources.
CodePointer mapped_source(const Callable& lambda, std::vector<CodePointer> sources);

/// A lambda that an algorithm gives values, after the index if `takes_index`. `role` names it in errors.
/// With a `range`, the index runs over that instead of from 0.
CodePointer consumer(Callable lambda, const char* role, bool takes_index, std::optional<Range> range = {});

/// A lambda of values alone, traced for one set of types, and what it captured.
struct TracedLambda {
  /// It takes the values as its inputs.
  CodePointer code;
  std::vector<StoredPointer> arrays;
  int64_t scalar_bytes;
  /// These live as long as the code.
  const Routine* routine;
  std::span<const BoundRoutine::Captured> captured;
};
TracedLambda trace_lambda(const Callable& lambda, const char* role, std::span<const DType> types);

}  // namespace treadle::detail
