#pragma once

#include <string>
#include <string_view>

#include "lang/kernel_text.hpp"

namespace treadle::detail {

/// The message of a CompileError: the first errors in the user's own lines, or else the log itself.
std::string explain_compiler_log(std::string_view label, const KernelText& kernel, std::string_view log);

}  // namespace treadle::detail
