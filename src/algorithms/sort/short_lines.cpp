#include "algorithms/sort/job.hpp"

namespace treadle::detail {

bool has_short_lines(const SortJob& /*job*/) { return false; }

void sort_short_lines(const SortJob& /*job*/) {}

}  // namespace treadle::detail
