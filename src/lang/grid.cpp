#include "lang/grid.hpp"

#include "lang/access.hpp"
#include "treadle/lang/math.hpp"

namespace treadle::detail {
namespace {

/// The row-major coordinates of `flat`, computed in the type `narrow`.
std::vector<Value> unravel(const Value& flat, const std::vector<Value>& extents, DType narrow) {
  std::vector<Value> coordinates(extents.size(), flat);
  Value rest = cast(flat, narrow);
  for (size_t axis = extents.size(); axis-- > 0 && extents.size() > 1;) {
    // A CPU's compiler moves the division out of its loop over work-items, which it can then vectorise, only if it sees
    // that the divisor is not 0.
    const Value given = cast(extents[axis], narrow);
    const Value extent = Trace::literal(extents[axis]) != nullptr ? given : maximum(given, 1);
    coordinates[axis] = cast(axis > 0 ? rest % extent : rest, flat.dtype());
    rest = rest / extent;
  }
  return coordinates;
}

}  // namespace

void open_grid(Trace& trace, const Shape& group_shape, int subgroup_size, std::vector<Value> extents,
               std::vector<Value> group_counts, const Value& first_group) {
  const Location here;
  const int64_t group_size = element_count(group_shape);
  GridFrame& frame = trace.frame.emplace();
  frame.group_shape = group_shape;
  frame.subgroup_size = subgroup_size;
  frame.flat_group_index = trace.add({Op::group, int64}, {}, here);
  frame.flat_local_index = group_size == 1 ? trace.constant(0) : trace.add({Op::item, int32}, {}, here);
  frame.local_memory = trace.add({.op = Op::local_memory, .type = uint8, .space = Space::local_memory}, {}, here);
  frame.size = std::move(extents);
  frame.group_count = std::move(group_counts);

  if (first_group.dtype()) frame.flat_group_index = frame.flat_group_index + first_group;
  frame.group_index = unravel(frame.flat_group_index, frame.group_count, first_group.dtype() ? uint64 : uint32);
  frame.local_index = unravel(frame.flat_local_index, {group_shape.begin(), group_shape.end()}, uint32);
  for (size_t axis = 0; axis < group_shape.size(); ++axis) {
    // Spelling out the trivial cases lets a CPU's compiler see that neighbouring work-items touch neighbouring memory.
    if (group_shape[axis] == group_size) frame.local_index[axis] = frame.flat_local_index;
    if (group_shape[axis] == 1) frame.local_index[axis] = trace.constant(0);
    frame.index.push_back(frame.group_index[axis] * group_shape[axis] + frame.local_index[axis]);
  }
}

Value is_inside_grid(const GridFrame& frame) {
  Value inside = frame.index[0] < frame.size[0];
  for (size_t axis = 1; axis < frame.index.size(); ++axis) inside = inside & (frame.index[axis] < frame.size[axis]);
  return inside;
}

}  // namespace treadle::detail
