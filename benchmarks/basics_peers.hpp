#pragma once

#include "cuda.hpp"

namespace bench::cuda {

Work axpy(float a, const float* x, const float* y, float* z, int64_t size);
Work sum(const float* x, float* total, int64_t size);
Work scan(const uint32_t* x, uint32_t* out, int64_t size);
Work scan(const uint64_t* x, uint64_t* out, int64_t size);
/// One cuLaunchKernel of a small axpy.
Work bare_launch(float* x, float* y, int64_t size);

}  // namespace bench::cuda
