#pragma once

#include "lang/routine.hpp"

namespace treadle::detail {

/// For each node, whether it is written into the expression that uses it rather than given a line of its own.
/// This serves the reader; it changes nothing that a program does.
std::vector<bool> find_inlined(const Routine& routine);

}  // namespace treadle::detail
