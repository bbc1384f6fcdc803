#pragma once

#include "treadle/particles/set.hpp"

// What the operations on sets share in choosing particles and properties.
namespace treadle::detail {

/// Writes the indices of the int32 values that equal `value`, or of those that do not, and waits for their count.
int64_t find_equal(const Array& values, int32_t value, bool is_equal, const Array& indices);

/// Throws unless these are reals of shape (n, ndim), or (n, 2 or 3) if `ndim` is 0. `what` names them.
void require_points(std::string_view operation, std::string_view what, const Array& points, int ndim = 0);

}  // namespace treadle::detail
