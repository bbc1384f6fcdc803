#pragma once

#include "lang/trace.hpp"

// A kernel's grid has any rank, and a backend's has one axis. This maps the one onto the other.
namespace treadle::detail {

/// Makes `trace` that of a kernel whose groups have this shape. `extents` and `group_counts` are int64s, one for each
/// axis. A grid too large for one launch takes several, each of which says where it starts.
void open_grid(Trace& trace, const Shape& group_shape, int subgroup_size, std::vector<Value> extents,
               std::vector<Value> group_counts, const Value& first_group = {});

/// Whether this work-item lies within the grid's extents.
Value is_inside_grid(const GridFrame& frame);

}  // namespace treadle::detail
