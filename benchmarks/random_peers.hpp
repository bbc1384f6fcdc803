#pragma once

#include "cuda.hpp"

// cuRAND's Philox4x32-10. Normals come in pairs, so their count must be even.
namespace bench::cuda {

Work uniform(float* out, int64_t count);
Work uniform(double* out, int64_t count);
Work normal(float* out, int64_t count);
Work normal(double* out, int64_t count);

}  // namespace bench::cuda
