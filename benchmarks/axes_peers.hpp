#pragma once

#include "cuda.hpp"

namespace bench::cuda {

Work segmented_sum(const float* x, const int32_t* offsets, float* totals, int64_t segments);
Work sum_by_key(const int32_t* keys, const float* x, int32_t* run_keys, float* totals, int64_t* count, int64_t size);

}  // namespace bench::cuda
