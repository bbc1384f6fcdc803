#pragma once

#include "algorithms/lists/passes.hpp"

namespace treadle::detail {

/// Counts, finds the starts, allocates the lists and writes them.
Lists build_lists(const ListLayout& layout, int64_t objects, const ListOptions& options, const Generator& generator);

}  // namespace treadle::detail
