#pragma once

#include "array/code.hpp"

namespace treadle::detail {

/// A Source or Sink with the same elements in row-major order, over another shape of its size. It copies nothing.
CodePointer reshaped(CodePointer code, const Shape& shape);

}  // namespace treadle::detail
