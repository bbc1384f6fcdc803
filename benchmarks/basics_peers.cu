#include <cuda.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_transform.cuh>

#include "basics_peers.hpp"
#include "cuda.cuh"

namespace bench::cuda {
namespace {

template <class T>
Work scan_of(const T* x, T* out, int64_t size) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, x, out, static_cast<int>(size), stream());
  });
}

struct Axpy {
  __device__ float operator()(float x, float y) const { return a * x + y; }
  float a;
};

__global__ void small_axpy(float a, const float* x, float* y, int64_t size) {
  const int64_t i = blockIdx.x * 256 + threadIdx.x;
  if (i < size) y[i] += a * x[i];
}

}  // namespace

Work axpy(float a, const float* x, const float* y, float* z, int64_t size) {
  return [=] {
    check(cub::DeviceTransform::Transform(::cuda::std::tuple(x, y), z, static_cast<int>(size), Axpy{a}, stream()));
  };
}

Work sum(const float* x, float* total, int64_t size) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, x, total, static_cast<int>(size), stream());
  });
}

Work scan(const uint32_t* x, uint32_t* out, int64_t size) { return scan_of(x, out, size); }

Work scan(const uint64_t* x, uint64_t* out, int64_t size) { return scan_of(x, out, size); }

Work bare_launch(float* x, float* y, int64_t size) {
  // Going through the runtime's entry points keeps the program free of a link to the driver.
  decltype(&cuLaunchKernel) launch = nullptr;
  CUfunction function = nullptr;
  check(
      cudaGetDriverEntryPointByVersion("cuLaunchKernel", reinterpret_cast<void**>(&launch), 12000, cudaEnableDefault));
  check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(small_axpy)));
  return [=, a = 0.5F, queue = stream()]() mutable {
    void* arguments[] = {&a, &x, &y, &size};
    if (launch(function, (size + 255) / 256, 1, 1, 256, 1, 1, 0, queue, arguments, nullptr) != CUDA_SUCCESS) {
      throw std::runtime_error("cuLaunchKernel failed");
    }
  };
}

}  // namespace bench::cuda
