#pragma once

#include <span>

#include "treadle/core/scalar.hpp"

// How structs, tuples and fixed arrays stand for each other.
namespace treadle::detail {

/// Whether the parts of `from` pair up with those of `to`, so that it converts if they do: fixed arrays of one length,
/// structs with the same field names, and a tuple with any struct, vector or fixed array of as many parts.
bool parts_correspond(DType from, DType to);

/// Whether two types differ at most in the names of their structs.
bool have_same_layout(DType a, DType b);

/// A composite value from parts of the right types.
Scalar assemble_scalar(DType dtype, std::span<const Scalar> parts);

}  // namespace treadle::detail
