#pragma once

#include "distributed/route.hpp"
#include "treadle/algorithms/sort.hpp"

namespace treadle::detail {

/// distributed::sort_by_key, within a call.
std::vector<Array> sort_blocks(Collective& call, const Source& keys, const std::vector<Source>& values,
                               const SortOptions& options);

}  // namespace treadle::detail
