#pragma once

#include "algorithms/axes/lines.hpp"
#include "algorithms/operator.hpp"

namespace treadle::detail {

/// Binds the Sink for the totals, given the number of pieces that a schedule cuts each line into.
using TotalsBinder = std::function<Port(int64_t pieces)>;

/// Reduces each piece of the lines of the call's index space. The totals have the shape outer × pieces × inner.
void reduce_lines_tiled(Call& call, const Port& in, const BoundOperator& op, const Lines& lines,
                        const TotalsBinder& bind_totals);
void reduce_lines_chunked(Call& call, const Port& in, const BoundOperator& op, const Lines& lines,
                          const TotalsBinder& bind_totals);

inline void reduce_lines(Call& call, const Port& in, const BoundOperator& op, const Lines& lines,
                         const TotalsBinder& bind_totals) {
  const auto schedule = call.device().capabilities().prefers_tiles ? reduce_lines_tiled : reduce_lines_chunked;
  schedule(call, in, op, lines, bind_totals);
}

}  // namespace treadle::detail
