#pragma once

#include "treadle/array/source.hpp"
#include "treadle/core/axes.hpp"

// Where each frequency lies in a spectrum, as in numpy.fft.
namespace treadle::fft {

/// The frequency of each bin of a transform of `n` samples that are `d` apart.
Array fftfreq(int64_t n, double d = 1, DType dtype = float64, Device device = Device::current());
/// The same for the n / 2 + 1 bins of rfft.
Array rfftfreq(int64_t n, double d = 1, DType dtype = float64, Device device = Device::current());

/// Moves the zero frequency to the middle of these axes. The result is lazy.
Array fftshift(Array spectrum, const Axes& axes = {});
/// Moves it back.
Array ifftshift(Array spectrum, const Axes& axes = {});

}  // namespace treadle::fft
