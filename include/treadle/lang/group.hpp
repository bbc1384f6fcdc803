#pragma once

#include <limits>

#include "treadle/core/shape.hpp"
#include "treadle/lang/view.hpp"

// What a Kernel's work-items know of their grid, and how those of one group work together.
// Without an axis, a position or size is taken over all axes, in row-major order. Negative axes count from the
// back.
namespace treadle {

/// Stands for no axis.
inline constexpr int whole_grid = std::numeric_limits<int>::min();

/// This work-item's position in the grid, as an int64.
Value index(int axis = whole_grid, Location where = Location());
/// The number of work-items in the grid, without those that fill up the last groups.
Value grid_size(int axis = whole_grid, Location where = Location());
/// Its position in its group, as an int32.
Value local_index(int axis = whole_grid, Location where = Location());
/// The number of work-items in a group. It is known while tracing, so that it can size local memory and unroll loops.
int group_size(int axis = whole_grid, Location where = Location());
/// Its group's position among the groups, as an int64.
Value group_index(int axis = whole_grid, Location where = Location());
/// The number of groups.
Value group_count(int axis = whole_grid, Location where = Location());

/// Uninitialised memory that the work-items of a group share.
View local_array(const Shape& shape, DType dtype, Location where = Location());
/// Waits for the whole group, which then sees all its earlier stores. Every work-item of the group must reach it.
void barrier(Location where = Location());

/// Consecutive work-items form subgroups of this many lanes: 32 on NVIDIA's GPUs, 1 where there are none.
/// The group size must be a multiple of it, and all lanes must reach each subgroup operation together.
int subgroup_size(Location where = Location());
/// This work-item's position in its subgroup, and that of the subgroup in its group.
Value lane(Location where = Location());
Value subgroup_index(Location where = Location());

/// Another lane's value, of any type. Going up or down past the subgroup's ends gives a lane its own value.
Value shuffle(const Operand& value, const Operand& from_lane);
Value shuffle_up(const Operand& value, const Operand& by);
Value shuffle_down(const Operand& value, const Operand& by);
Value shuffle_xor(const Operand& value, const Operand& mask);
/// One bit for each lane whose condition holds: a uint32, or a uint64 with more than 32 lanes.
Value ballot(const Operand& condition);
/// Whether the condition holds in any lane, and in all.
Value subgroup_any(const Operand& condition);
Value subgroup_all(const Operand& condition);
/// A barrier for one subgroup.
void subgroup_barrier(Location where = Location());

}  // namespace treadle
