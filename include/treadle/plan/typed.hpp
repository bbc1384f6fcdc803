#pragma once

#include "treadle/lang/value.hpp"

// Arithmetic in traced code on any mix of integers, reals and complex numbers, with NumPy's result type or a chosen
// one. Where that is real or complex, integers are converted straight to its precision. A complex value that must
// become real keeps its real part, with a warning on the standard error stream.
namespace treadle::computations::typed {

/// The sum and the product of one or more operands. A real term changes only the real part.
Value add(const std::vector<Operand>& terms, DType result = {});
Value mul(const std::vector<Operand>& factors, DType result = {});
/// a / b. Integers give float64, unless an integer result is chosen, which truncates.
Value div(const Operand& a, const Operand& b, DType result = {});
/// base^exponent.
Value pow(const Operand& base, const Operand& exponent, DType result = {});

/// The same number as another type.
Value cast(const Operand& x, DType result);
/// The complex conjugate.
Value conj(const Operand& x, DType result = {});
/// |x|².
Value norm(const Operand& x, DType result = {});
/// e^x.
Value exp(const Operand& x, DType result = {});
/// radius · e^(i angle), and e^(i angle).
Value polar(const Operand& radius, const Operand& angle, DType result = {});
Value polar_unit(const Operand& angle, DType result = {});

}  // namespace treadle::computations::typed
