#pragma once

#include "array/call.hpp"
#include "random/drawing.hpp"

namespace treadle::detail {

/// Traces a CPU's fill of the elements from `begin`, which starts a batch, to `end`. Checks of parameters and loops of
/// rejections would keep it from vectorising, so it takes a tile through one step at a time, and gathers the rejected
/// elements for each further attempt. A value does not depend on its place in a vector, or on the strides of `out`.
/// `pairs` has no code if the elements share their parameters. Blocks are asked for in any order.
void fill_in_lanes(const DrawForm& form, std::span<const Value> arguments, const Port& pairs, const Port& out,
                   const Value& begin, const Value& end);

}  // namespace treadle::detail
