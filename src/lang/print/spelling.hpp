#pragma once

#include <string>

#include "lang/routine.hpp"

// How C spells types and constants.
namespace treadle::detail {

/// The type of a value.
std::string value_type(DType type);
/// The type in memory and in a kernel's parameters, where OpenCL has no bool.
std::string stored_type(DType type);
std::string pointer_type(DType type, Space space, bool is_const);

/// The typedef of a struct or fixed array.
std::string define_type(DType type);

/// A number, with exactly its type.
std::string spell(const Scalar& number);

/// ".name", "[k]" and so on, for a part of a value or variable.
std::string part_suffix(DType whole, int position, Dialect dialect);

}  // namespace treadle::detail
