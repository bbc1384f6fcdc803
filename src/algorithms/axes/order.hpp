#pragma once

#include "array/stored.hpp"
#include "core/layout.hpp"

// Putting axes in the order in which a kernel should walk them.
namespace treadle::detail {

/// A stored array's axes from the longest stride to the shortest. Other code keeps its order: that of the arrays under
/// an expression would make rounding depend on whether the expression has been computed.
AxisList memory_order(const Code& code);
/// A quick test, which holds only if that order is the code's own. It holds for every empty array.
inline bool is_in_memory_order(const Code& code) {
  return code.form != Code::Form::stored || static_cast<const Stored&>(code).is_contiguous;
}

Shape permuted(const Shape& shape, const AxisList& order);

/// A Source or Sink that runs over `shape`, with the axes in another order. An array becomes a view; other code still
/// sees its own indices.
CodePointer transposed(CodePointer code, const Shape& shape, const AxisList& order);

/// A Source or Sink with the same elements in row-major order, over another shape of its size. It copies nothing.
CodePointer reshaped(CodePointer code, const Shape& shape);

/// Lets code that needs an index space be bound outside the call's, and reached at any flat index of its own shape.
CodePointer in_own_space(const CodePointer& code);

/// A new array whose transposition by `order` is contiguous.
Array empty_in_order(const Shape& shape, const AxisList& order, DType dtype, Device device);

}  // namespace treadle::detail
