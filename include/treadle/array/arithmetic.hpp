#pragma once

#include "treadle/array/source.hpp"

// Lazy elementwise arithmetic, with NumPy's broadcasting, types and meanings: `/` is true division and `%` is `mod`.
// It is never contracted into fused multiply-adds.
namespace treadle {

/// What array arithmetic takes: an Array or a scalar.
class ArrayOperand {
 public:
  ArrayOperand(Array array) : code(std::move(array).code()) {}
  ArrayOperand(Scalar scalar) : scalar(std::move(scalar)) {}
  template <Number T>
  ArrayOperand(T number) : scalar(number) {}

  detail::CodePointer code;
  Scalar scalar;
};

namespace detail {
/// Consumes the operands.
Array apply(Operation operation, std::initializer_list<ArrayOperand*> operands);
}  // namespace detail

// The operators + - * / % & | ^ << >>, and the six comparisons.
#define TREADLE_OPERATOR(symbol, name)                           \
  inline Array operator symbol(ArrayOperand a, ArrayOperand b) { \
    return detail::apply(detail::Operation::name, {&a, &b});     \
  }
TREADLE_BINARY_OPERATORS(TREADLE_OPERATOR)
TREADLE_COMPARISONS(TREADLE_OPERATOR)
#undef TREADLE_OPERATOR

// Their assignments, such as `a += b`, write the elements of `a`.
#define TREADLE_OPERATOR(symbol, name) \
  inline void operator symbol##=(const Array& a, ArrayOperand b) { a.assign(operator symbol(a, std::move(b))); }
TREADLE_BINARY_OPERATORS(TREADLE_OPERATOR)
#undef TREADLE_OPERATOR

// The operators - ~ !, and the functions of one argument that lang/math.hpp lists.
#define TREADLE_UNARY(function, name)                          \
  inline Array function(Array x) {                             \
    ArrayOperand operand(std::move(x));                        \
    return detail::apply(detail::Operation::name, {&operand}); \
  }
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is an operator
#define TREADLE_OPERATOR(symbol, name) TREADLE_UNARY(operator symbol, name)
#define TREADLE_FUNCTION(name) TREADLE_UNARY(name, name)
TREADLE_UNARY_OPERATORS(TREADLE_OPERATOR)
TREADLE_UNARY_FUNCTIONS(TREADLE_FUNCTION)
#undef TREADLE_FUNCTION
#undef TREADLE_OPERATOR
#undef TREADLE_UNARY

// The functions of two arguments that it lists.
#define TREADLE_FUNCTION(name) \
  inline Array name(ArrayOperand a, ArrayOperand b) { return detail::apply(detail::Operation::name, {&a, &b}); }
TREADLE_BINARY_FUNCTIONS(TREADLE_FUNCTION)
#undef TREADLE_FUNCTION

/// `a` where `condition` is not zero, else `b`.
Array where(Array condition, ArrayOperand a, ArrayOperand b);

}  // namespace treadle
