#pragma once

#include "cuda.hpp"

namespace bench::cuda {

/// Equal bins from 0 to 1. The counts have 32 bits, which is CUB's fastest form.
Work histogram(const float* x, uint32_t* counts, int bins, int64_t size);
/// It does not check the indices.
Work take(const float* x, const uint32_t* indices, float* out, int64_t size);

}  // namespace bench::cuda
