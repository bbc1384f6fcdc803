#pragma once

#include <string_view>

#include "lang/kernel_text.hpp"
#include "treadle/core/detail/key.hpp"

namespace treadle::detail {

/// Shows a kernel's source as TREADLE_DUMP asks: on stderr for "1", else in that directory. Throws FileError.
void dump_source(const KernelText& kernel, Dialect dialect, const Key& key, std::string_view label);

}  // namespace treadle::detail
