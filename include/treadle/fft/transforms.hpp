#pragma once

#include <optional>

#include "treadle/array/source.hpp"
#include "treadle/core/axes.hpp"

// Discrete Fourier transforms of any length, as in numpy.fft. They work in single precision on float32 and complex64,
// and in double precision on all other numbers. A Sink gets each element of the result once, at its row-major index,
// and may be the input itself.
namespace treadle::fft {

/// Which direction is divided by the number of points. `ortho` divides both by its square root.
enum class Norm : uint8_t { backward, ortho, forward };

/// For a transform along one axis.
struct Options {
  /// The length of the transform. The input is cut, or padded with zeros, to fit.
  std::optional<int64_t> n;
  /// A negative one counts from the back.
  int axis = -1;
  Norm norm = Norm::backward;
};

/// For a transform along several.
struct OptionsN {
  /// The length along each of the axes.
  Shape s;
  /// By default all, or the last ones if `s` is given.
  Axes axes;
  Norm norm = Norm::backward;
};

/// X[k] = Σ x[j] e^(-2πi jk/n).
Array fft(const Source& values, const Options& options = {});
void fft(const Source& values, const Sink& result, const Options& options = {});
Array fftn(const Source& values, const OptionsN& options = {});
void fftn(const Source& values, const Sink& result, const OptionsN& options = {});

/// x[j] = Σ X[k] e^(2πi jk/n) / n.
Array ifft(const Source& values, const Options& options = {});
void ifft(const Source& values, const Sink& result, const Options& options = {});
Array ifftn(const Source& values, const OptionsN& options = {});
void ifftn(const Source& values, const Sink& result, const OptionsN& options = {});

/// The transform of real values. The last of the axes keeps only its first n / 2 + 1 bins.
Array rfft(const Source& values, const Options& options = {});
void rfft(const Source& values, const Sink& result, const Options& options = {});
Array rfftn(const Source& values, const OptionsN& options = {});
void rfftn(const Source& values, const Sink& result, const OptionsN& options = {});

/// Its inverse. By default, m bins along the last of the axes give 2 (m - 1) values.
Array irfft(const Source& values, const Options& options = {});
void irfft(const Source& values, const Sink& result, const Options& options = {});
Array irfftn(const Source& values, const OptionsN& options = {});
void irfftn(const Source& values, const Sink& result, const OptionsN& options = {});

/// ifftn(fftn(values) * response), in fewer passes over memory. The response is broadcast to the shape of the values,
/// and rounded to their precision.
Array filter(const Source& values, const Source& response, const Axes& axes = {});
void filter(const Source& values, const Source& response, const Sink& result, const Axes& axes = {});

}  // namespace treadle::fft
