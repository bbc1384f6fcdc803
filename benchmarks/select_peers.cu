#include <cub/device/device_select.cuh>

#include "cuda.cuh"
#include "select_peers.hpp"

namespace bench::cuda {
namespace {

struct IsBelow {
  __device__ bool operator()(uint32_t x) const { return x < bound; }
  uint32_t bound;
};

}  // namespace

Work select_below(uint32_t bound, const uint32_t* x, uint32_t* out, int64_t* count, int64_t size) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, x, out, count, size, IsBelow{bound}, stream());
  });
}

Work unique_consecutive(const uint32_t* x, uint32_t* out, int64_t* count, int64_t size) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::Unique(scratch, bytes, x, out, count, size, stream());
  });
}

}  // namespace bench::cuda
