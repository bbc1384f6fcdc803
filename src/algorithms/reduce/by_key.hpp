#pragma once

#include "algorithms/operator.hpp"

namespace treadle::detail {

/// What a reduction by key is asked to do. The values have the keys' shape.
struct KeyedRequest {
  const Code &keys, &values;
  const Operator& op;
  const Code &run_keys, &totals, &count;
};

/// Whether two keys differ in any part.
Value differ(const Value& a, const Value& b);

/// The schedule for CPUs. It needs Signals.
void reduce_by_key_chunked(const KeyedRequest& request);

}  // namespace treadle::detail
