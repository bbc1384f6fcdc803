#pragma once

#include "array/expression.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/array/arithmetic.hpp"

// The library's own elementwise functions, written in the traced language.
namespace treadle::detail {

using Values = std::span<const Value>;
/// It runs only when a kernel is traced, and its address stands for it in the kernel's key.
using Formula = Value (*)(Values operands);

/// An operand, and the type in which a formula takes it.
struct Input {
  ArrayOperand operand;
  DType dtype;
};

/// The lazy array of a formula's values, converted to `result`. Move the operands in: a temporary that its caller
/// still held would be computed by the write that ends the statement.
Array apply(std::string_view name, DType result, std::initializer_list<Input> inputs, Formula formula);

inline Typed type_of(const ArrayOperand& operand, std::string_view name) {
  if (operand.code) return {operand.code->dtype};
  if (!operand.scalar.dtype()) fail<ValueError>("{}: an operand is an empty Scalar", name);
  return {operand.scalar.dtype(), operand.scalar.is_weak()};
}

/// NumPy's result_type of one or more operands. Throws TypeError if there is none.
DType common_type(std::string_view name, std::span<Typed> types);
DType common_type(std::string_view name, std::initializer_list<const ArrayOperand*> operands);

/// Gives back a type of one of these kinds, and throws TypeError for any other.
DType require_kinds(std::string_view name, DType dtype, Kind lowest, Kind highest);
/// The real type in which a function of reals alone takes a number.
DType real_type_for(std::string_view name, DType dtype);

/// The code of an array, or a scalar as a constant of a type that must be able to hold it.
CodePointer code_of(const ArrayOperand& operand, DType scalar_type, std::string_view name);

/// The product of two values of one type, which wraps where C leaves overflow undefined.
Value wrapping_product(const Value& a, const Value& b);

}  // namespace treadle::detail
