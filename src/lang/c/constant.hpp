#pragma once

#include <cstdint>

#include "lang/c/tokens.hpp"

namespace treadle::detail::c {

/// The value of an integer expression, as #if finds it: words count as 0. Errors quote `line` of `text`.
int64_t evaluate(const std::vector<Token>& tokens, Range range, const Text& text, int line);

}  // namespace treadle::detail::c
