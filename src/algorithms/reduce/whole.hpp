#pragma once

#include "algorithms/operator.hpp"

namespace treadle::detail {

/// Reduces the values of `in` over the call's index space, and gives the result to `out` at index 0.
void run_reduction(Call& call, const Port& in, const BoundOperator& op, const Port& out);

}  // namespace treadle::detail
