#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "axes_peers.hpp"
#include "cuda.cuh"

namespace bench::cuda {

Work segmented_sum(const float* x, const int32_t* offsets, float* totals, int64_t segments) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, x, totals, static_cast<int>(segments), offsets, offsets + 1,
                                           stream());
  });
}

Work sum_by_key(const int32_t* keys, const float* x, int32_t* run_keys, float* totals, int64_t* count, int64_t size) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys, run_keys, x, totals, count, ::cuda::std::plus<>(),
                                          static_cast<int>(size), stream());
  });
}

}  // namespace bench::cuda
