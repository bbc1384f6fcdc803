#pragma once

#include "lang/c/module.hpp"

namespace treadle::detail::c {

/// Rewrites expressions and statements that C++ would refuse. `output` has the module's tokens, as translated so far.
void adapt_to_cxx(const Module& module, std::vector<Token>& output);

}  // namespace treadle::detail::c
