#include <cub/device/device_histogram.cuh>
#include <cub/device/device_transform.cuh>

#include "cuda.cuh"
#include "indexing_peers.hpp"

namespace bench::cuda {
namespace {

struct Take {
  __device__ float operator()(uint32_t index) const { return x[index]; }
  const float* x;
};

}  // namespace

Work histogram(const float* x, uint32_t* counts, int bins, int64_t size) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, x, counts, bins + 1, 0.F, 1.F, static_cast<int>(size),
                                               stream());
  });
}

Work take(const float* x, const uint32_t* indices, float* out, int64_t size) {
  return [=] {
    check(cub::DeviceTransform::Transform(::cuda::std::tuple(indices), out, static_cast<int>(size), Take{x}, stream()));
  };
}

}  // namespace bench::cuda
