#pragma once

#include <span>

#include "treadle/array/array.hpp"

// Doubles on the host, as float32 or float64 on a device. Neither way needs a kernel, or a device that has float64.
namespace treadle::detail {

inline Array upload_reals(std::span<const double> reals, const Shape& shape, DType dtype, Device device) {
  if (dtype == float64) return asarray(reals.data(), shape, float64, device);
  return asarray(std::vector<float>(reals.begin(), reals.end()).data(), shape, float32, device);
}

inline std::vector<double> download_reals(const Array& reals) {
  if (reals.dtype() == float64) return reals.to_vector<double>();
  const std::vector<float> narrow = reals.to_vector<float>();
  return {narrow.begin(), narrow.end()};
}

}  // namespace treadle::detail
