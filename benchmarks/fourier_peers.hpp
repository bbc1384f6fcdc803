#pragma once

#include <complex>
#include <vector>

#include "cuda.hpp"

namespace bench::cuda {

/// `count` dense grids, one after another in memory.
struct Grids {
  int count;
  std::vector<int> extents;
};

/// cuFFT's forward transforms.
Work fft(const Grids& grids, std::complex<float>* values, std::complex<float>* bins);
Work fft(const Grids& grids, std::complex<double>* values, std::complex<double>* bins);
Work fft(const Grids& grids, float* values, std::complex<float>* bins);
Work fft(const Grids& grids, double* values, std::complex<double>* bins);
/// cuFFT there and back, with a kernel between that multiplies each grid by the response.
Work filter(const Grids& grids, std::complex<float>* values, std::complex<float>* response,
            std::complex<float>* result);

}  // namespace bench::cuda
