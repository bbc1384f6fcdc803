#pragma once

#include "cuda.hpp"

namespace bench::cuda {

Work merge_sort(const uint32_t* x, uint32_t* out, int64_t size);
Work merge_sort(const double* x, double* out, int64_t size);
Work segmented_sort(const uint32_t* x, uint32_t* out, int64_t size, const int64_t* offsets, int64_t segments);

}  // namespace bench::cuda
