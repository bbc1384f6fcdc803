#include "algorithms/sort/job.hpp"
#include "core/fail.hpp"

namespace treadle::detail {

void radix_sort_tiled(const SortJob& job) { fail<ValueError>("{}: lines this long cannot be sorted yet", job.label); }

void radix_sort_chunked(const SortJob& job) { radix_sort_tiled(job); }

}  // namespace treadle::detail
