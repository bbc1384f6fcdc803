#pragma once

#include "array/stored.hpp"

namespace treadle::python {

/// Elements of any type that start `offset` bytes after the first of `memory`. The caller sees that they fit.
Array retyped(const detail::Stored& memory, int64_t offset, DType dtype, const Shape& shape, Strides strides);

}  // namespace treadle::python
