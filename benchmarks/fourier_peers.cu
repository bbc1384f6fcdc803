#include <cufft.h>

#include <string>

#include "cuda.cuh"
#include "fourier_peers.hpp"

namespace bench::cuda {
namespace {

void check_fft(cufftResult status) {
  if (status != CUFFT_SUCCESS) throw std::runtime_error("cuFFT gave the error " + std::to_string(status));
}

std::shared_ptr<cufftHandle> fft_plan(Grids grids, cufftType type) {
  cufftHandle plan = 0;
  check_fft(cufftPlanMany(&plan, static_cast<int>(grids.extents.size()), grids.extents.data(), nullptr, 1, 0, nullptr,
                          1, 0, type, grids.count));
  check_fft(cufftSetStream(plan, stream()));
  return {new cufftHandle(plan), [](const cufftHandle* handle) {
            cufftDestroy(*handle);
            delete handle;
          }};
}

float2* pairs(std::complex<float>* numbers) { return reinterpret_cast<float2*>(numbers); }
double2* pairs(std::complex<double>* numbers) { return reinterpret_cast<double2*>(numbers); }

/// Each thread takes two bins.
__global__ void multiply_bins(float4* bins, const float4* response, unsigned count, unsigned period, float scale) {
  const unsigned k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= count) return;
  const float4 a = bins[k], b = response[k % period];
  bins[k] = {scale * (a.x * b.x - a.y * b.y), scale * (a.x * b.y + a.y * b.x), scale * (a.z * b.z - a.w * b.w),
             scale * (a.z * b.w + a.w * b.z)};
}

}  // namespace

Work fft(const Grids& grids, std::complex<float>* values, std::complex<float>* bins) {
  const auto plan = fft_plan(grids, CUFFT_C2C);
  return [=] { check_fft(cufftExecC2C(*plan, pairs(values), pairs(bins), CUFFT_FORWARD)); };
}

Work fft(const Grids& grids, std::complex<double>* values, std::complex<double>* bins) {
  const auto plan = fft_plan(grids, CUFFT_Z2Z);
  return [=] { check_fft(cufftExecZ2Z(*plan, pairs(values), pairs(bins), CUFFT_FORWARD)); };
}

Work fft(const Grids& grids, float* values, std::complex<float>* bins) {
  const auto plan = fft_plan(grids, CUFFT_R2C);
  return [=] { check_fft(cufftExecR2C(*plan, values, pairs(bins))); };
}

Work fft(const Grids& grids, double* values, std::complex<double>* bins) {
  const auto plan = fft_plan(grids, CUFFT_D2Z);
  return [=] { check_fft(cufftExecD2Z(*plan, values, pairs(bins))); };
}

Work filter(const Grids& grids, std::complex<float>* values, std::complex<float>* response,
            std::complex<float>* result) {
  const auto plan = fft_plan(grids, CUFFT_C2C);
  unsigned points = 1;
  for (const int extent : grids.extents) points *= extent;
  const unsigned count = points / 2 * grids.count;
  return [=] {
    check_fft(cufftExecC2C(*plan, pairs(values), pairs(result), CUFFT_FORWARD));
    multiply_bins<<<(count + 255) / 256, 256, 0, stream()>>>(
        reinterpret_cast<float4*>(result), reinterpret_cast<float4*>(response), count, points / 2, 1.0F / points);
    check_fft(cufftExecC2C(*plan, pairs(result), pairs(result), CUFFT_INVERSE));
  };
}

}  // namespace bench::cuda
