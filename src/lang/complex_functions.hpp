#pragma once

#include <optional>

#include "treadle/lang/value.hpp"

namespace treadle::detail {

/// Traces one of the rarer functions of a complex number, which the prelude leaves out so that other kernels need not
/// compile them. Nothing for any other operation.
std::optional<Value> complex_function(Operation operation, const Value& z);

}  // namespace treadle::detail
