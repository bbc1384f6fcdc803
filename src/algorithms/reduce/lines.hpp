#pragma once

#include "algorithms/axes/lines.hpp"
#include "algorithms/operator.hpp"

namespace treadle::detail {

/// Binds the Sink for the totals, given the number of pieces that a schedule cuts each line into.
using TotalsBinder = std::function<Port(int64_t pieces)>;

/// Whether the length is worth a kernel of its own, as that of points in space is.
inline bool is_tiny(const Lines& lines) { return lines.length >= 2 && lines.length <= 4; }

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
