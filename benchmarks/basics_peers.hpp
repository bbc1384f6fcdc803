#pragma once

#include <cstdint>
#include <functional>

// CUB and the bare driver, on device pointers of the first GPU. Each function allocates the scratch memory that its
// work needs, and returns something that enqueues that work.
namespace bench::cuda {

#ifdef TREADLE_HAS_CUDA_PEERS
inline constexpr bool is_built = true;
#else
inline constexpr bool is_built = false;
#endif

using Work = std::function<void()>;

Work axpy(float a, const float* x, const float* y, float* z, int64_t size);
Work sum(const float* x, float* total, int64_t size);
Work scan(const uint32_t* x, uint32_t* out, int64_t size);
Work scan(const uint64_t* x, uint64_t* out, int64_t size);
/// One cuLaunchKernel of a small axpy.
Work bare_launch(float* x, float* y, int64_t size);
void finish();

}  // namespace bench::cuda
