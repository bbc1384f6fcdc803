#pragma once

#include <functional>

#include "treadle/core/scalar.hpp"

// The type rules, all in this one place.
namespace treadle::detail {

/// Arrays follow NumPy 2. Kernels do too, except that they never slip into double precision.
enum class Rules { arrays, kernels };

/// An operand's type, and whether it is a weak literal.
struct Typed {
  DType dtype;
  bool weak = false;
};

/// The type in which two numbers or vectors meet; no type if they cannot.
Typed promote(Typed a, Typed b, Rules rules);

/// The real or complex type in which functions such as sqrt take a number.
DType floating_type(DType dtype, Rules rules);

/// Whether `to` can stand for every value of `from`, by the rules of kernels.
bool widens(DType from, DType to);

/// Whether there is a conversion at all: between numbers, or to a vector from a number or a vector of as many lanes.
bool converts(DType from, DType to);

/// Whether converting loses at most range or precision: never a fraction or an imaginary part.
bool keeps_kind(DType from, DType to);

/// False only for an integer that the integer type `to` cannot hold.
bool fits(const Scalar& value, DType to);

/// Converts a user's scalar for a parameter or element of type `to`. Throws TypeError or ValueError, starting with
/// what `describe` returns, where that would lose a fraction, an imaginary part or an integer's high bits.
Scalar convert_argument(const Scalar& value, DType to, const std::function<std::string()>& describe);

DType integer_type(bool is_signed, int64_t bytes);
inline DType complex_type(DType real) { return real == float64 ? complex128 : complex64; }
/// The type of a complex number's parts; any other type itself.
inline DType real_type(DType dtype) { return dtype.kind() == Kind::complex ? dtype.element() : dtype; }
/// The type of a vector's lanes; any other type itself.
inline DType lane_type(DType dtype) { return dtype.kind() == Kind::vector ? dtype.element() : dtype; }

/// The unnamed struct of these parts.
DType tuple_type(std::span<const DType> parts);

/// The parts of a complex number, vector, fixed array or struct.
DType part_type(DType whole, int position);
int64_t part_offset(DType whole, int position);

}  // namespace treadle::detail
