#pragma once

#include <span>

#include "core/promotion.hpp"
#include "treadle/lang/value.hpp"

namespace treadle::detail {

/// The types in which an operation takes its operands and gives its result.
struct Signature {
  DType operands, result;
};

/// An operand's type, and its value if it is a host scalar.
struct TypedOperand {
  DType dtype;
  const Scalar* literal = nullptr;
};

/// Throws TypeError, or ValueError for a literal that the type cannot hold.
Signature resolve(Operation operation, std::span<const TypedOperand> operands, Rules rules);

/// Traces an operation on operands that have the signature's type.
Value lower(Operation operation, std::span<const Value> operands, DType result, Location where);

/// NumPy's name for it.
std::string_view name_of(Operation operation);

}  // namespace treadle::detail
