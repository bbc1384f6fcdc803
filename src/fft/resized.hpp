#pragma once

#include "array/code.hpp"

// Code that shows other code with another extent along one axis. It fuses into a pass.
namespace treadle::detail::fourier {

inline Shape with_extent(Shape shape, int axis, int64_t extent) {
  shape[axis] = extent;
  return shape;
}

/// A source, cut or padded with zeros.
CodePointer padded(CodePointer source, int axis, int64_t extent);

/// The whole spectrum of `n` real samples, from a complex source of its first n / 2 + 1 bins.
CodePointer mirrored(CodePointer bins, int axis, int64_t n);

/// A sink of this shape, which passes on only the first `kept` positions along the axis.
CodePointer cut(CodePointer sink, int axis, const Shape& shape, int64_t kept);

}  // namespace treadle::detail::fourier
