#pragma once

#include "fft/reference.hpp"
#include "fft/settings.hpp"

namespace treadle::test {

using detail::fourier::fourier_settings;

inline void check_both_ways(const Shape& shape, const std::vector<int>& axes, DType dtype = complex64) {
  SCOPED_TRACE(to_string(shape));
  const Array x = noise(shape, dtype);
  const int64_t points = points_of(shape, axes);
  EXPECT_TRUE(is_accurate(fft::fftn(x, {.axes = axes}), dft(exact(x), shape, axes), points));
  EXPECT_TRUE(is_accurate(fft::ifftn(x, {.axes = axes}), dft(exact(x), shape, axes, 1), points));
}

/// Both ways along one axis. The way back starts from bins whose ends have imaginary parts to ignore.
inline void check_reals(const Shape& shape, int axis, DType dtype = complex64) {
  SCOPED_TRACE(to_string(shape));
  const int64_t n = shape[axis], stride = element_count(Shape(shape.begin() + axis + 1, shape.end()));
  const Array x = noise(shape, dtype == complex64 ? float32 : float64), bins = fft::rfft(x, {.axis = axis});
  const Array given = noise(bins.shape(), dtype);
  const Exact whole = dft(exact(x), shape, {axis}), half = exact(given);
  Exact kept, mirrored;
  for (int64_t flat = 0; flat < x.size(); ++flat) {
    const int64_t k = flat / stride % n, line = flat / stride / n * (n / 2 + 1) * stride + flat % stride;
    if (2 * k <= n) kept.push_back(whole[flat]);
    mirrored.push_back(2 * k <= n ? half[line + k * stride] : std::conj(half[line + (n - k) * stride]));
  }
  Exact reals = dft(mirrored, shape, {axis}, 1);
  for (auto& value : reals) value.imag(0);
  EXPECT_TRUE(is_accurate(bins, kept, n));
  EXPECT_TRUE(is_accurate(fft::irfft(given, {.n = n, .axis = axis}), reals, n));
}

inline std::vector<DType> precisions() {
  return device().has_float64 ? std::vector{complex64, complex128} : std::vector{complex64};
}

/// Makes lines of a few dozen points too long for one pass.
struct TinyChip {
  Override<int64_t> tile{fourier_settings().largest_tile_bytes, 512};
  Override<int64_t> chunk{fourier_settings().largest_chunk_bytes, int64_t{32} * std::max(device().simd_bytes, 8)};
  Override<int64_t> fold{fourier_settings().shortest_fold, INT64_MAX};
};

}  // namespace treadle::test
