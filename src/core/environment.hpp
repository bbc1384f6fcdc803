#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace treadle::detail {

/// The value of an environment variable, unless it is unset or empty.
std::optional<std::string> environment_text(const char* name);

/// Whether a variable is set to something other than "0".
bool environment_flag(const char* name);

/// A variable that holds a whole number of at least `least`. Throws ValueError if it holds anything else.
std::optional<int64_t> environment_integer(const char* name, int64_t least);

}  // namespace treadle::detail
