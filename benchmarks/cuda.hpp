#pragma once

#include <cstdint>
#include <functional>

// The peers in .cu files take device pointers of the first GPU. Each allocates the scratch memory that its work needs,
// and returns something that enqueues that work. Use them only within `if constexpr (cuda::is_built)`.
namespace bench::cuda {

#ifdef TREADLE_HAS_CUDA_PEERS
inline constexpr bool is_built = true;
#else
inline constexpr bool is_built = false;
#endif

using Work = std::function<void()>;

/// Waits for all enqueued work.
void finish();

}  // namespace bench::cuda
