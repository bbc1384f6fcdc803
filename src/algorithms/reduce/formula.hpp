#pragma once

#include "array/code.hpp"

namespace treadle::detail {

/// A step that the library puts before or after a reduction. Unlike a lambda, it is not traced on a warm call.
struct Formula {
  /// The values that it is applied to, then the parameters.
  using Terms = std::span<const Value>;

  /// It must depend on nothing but its arguments. Its result is converted to `dtype`.
  Value (*function)(Terms terms, const Value& flat);
  DType dtype;
  SmallVector<Scalar, 2> parameters;
};

/// A Source of the formula of Sources, which broadcast to `shape`.
CodePointer applied(Formula formula, const Shape& shape, std::initializer_list<CodePointer> sources);

/// A Sink that gives the formula of its value to another.
CodePointer applied_before(Formula formula, CodePointer sink);

}  // namespace treadle::detail
