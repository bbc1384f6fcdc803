#pragma once

#include "cuda.hpp"

namespace bench::cuda {

Work select_below(uint32_t bound, const uint32_t* x, uint32_t* out, int64_t* count, int64_t size);
Work unique_consecutive(const uint32_t* x, uint32_t* out, int64_t* count, int64_t size);

}  // namespace bench::cuda
