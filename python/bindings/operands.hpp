#pragma once

#include "array.hpp"

// The operands of elementwise functions, by NumPy's rules for Python's numbers.
namespace treadle::python {

using OperandList = detail::SmallVector<ArrayOperand, 3>;

/// Host arrays go to `device`, or else to that of the first Array. An integer beyond 64 bits counts as a real if
/// another operand is floating or the function `makes_reals`, and is an OverflowError otherwise.
OperandList operands_from(std::initializer_list<nb::handle> objects, std::optional<Device> device = {},
                          bool makes_reals = false);

/// The lazy result of an operation on two objects.
Array applied(detail::Operation operation, nb::handle a, nb::handle b);

}  // namespace treadle::python
