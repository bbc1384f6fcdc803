#pragma once

#include "core/fail.hpp"
#include "treadle/plan/computation.hpp"

// Checking signatures, and the arguments of calls against them.
namespace treadle::detail {

using computations::ArrayType;
using computations::Named;
using computations::Parameter;
using computations::Signature;

/// Checks the names, and casts the defaults.
Signature checked_signature(Signature signature, std::string_view label);
void require_identifier(std::string_view name, std::string_view label);

/// Throws ValueError, with the names that there are, if this is not one.
size_t position_in(const Signature& signature, std::string_view name, std::string_view label);

/// Such as "float32 (2, 3)".
std::string describe_type(DType dtype, const Shape& shape);
/// Such as "an input".
std::string_view describe_role(computations::Role role);

/// The value that a recording tries a scalar's formulas on: its default, or else one that can divide.
Scalar example_for(const Parameter& parameter);

/// One argument for each parameter, with defaults filled in and scalars cast. Arrays have the right types and shapes.
std::vector<Argument> match_arguments(const Signature& signature, std::span<const Named> given, std::string_view label);

/// Throws unless a matched argument can play the parameter's role.
Connection connection_for(const Parameter& parameter, const Argument& argument, std::string_view label);

}  // namespace treadle::detail
