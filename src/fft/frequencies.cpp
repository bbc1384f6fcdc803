#include "treadle/fft/frequencies.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/array/manipulation.hpp"

namespace treadle::fft {
namespace {

/// The bins from `first_negative` on lie below zero.
Array frequencies(std::string_view label, int64_t n, double d, int64_t bins, int64_t first_negative, DType dtype,
                  Device device) {
  if (n < 1) detail::fail<ValueError>("{}: n is {}, but must be at least 1", label, n);
  if (d == 0 || !std::isfinite(d))
    detail::fail<ValueError>("{}: the spacing d is {}, but must be finite and not 0", label, d);
  if (dtype != float32 && dtype != float64)
    detail::fail<TypeError>("{}: dtype must be float32 or float64, not {}", label, dtype);
  const double step = 1 / (static_cast<double>(n) * d);
  Array result = empty(bins, dtype, device);
  evaluate(Source(bins, [&](Value k) { return cast(where(k < first_negative, k, k - n), dtype) * step; }), result);
  return result;
}

Array shifted(std::string_view label, Array spectrum, const Axes& axes, int direction) {
  const detail::AxisList list = detail::checked_axes(axes, spectrum.shape(), label);
  if (list.empty()) return spectrum.copy();
  Shape shifts;
  for (const int axis : list) shifts.push_back(direction * (spectrum.shape(axis) / 2));
  return roll(std::move(spectrum), shifts, std::vector<int>(list.begin(), list.end()));
}

}  // namespace

Array fftfreq(int64_t n, double d, DType dtype, Device device) {
  return frequencies("fftfreq", n, d, n, n - n / 2, dtype, device);
}

Array rfftfreq(int64_t n, double d, DType dtype, Device device) {
  return frequencies("rfftfreq", n, d, n / 2 + 1, n / 2 + 1, dtype, device);
}

Array fftshift(Array spectrum, const Axes& axes) { return shifted("fftshift", std::move(spectrum), axes, 1); }

Array ifftshift(Array spectrum, const Axes& axes) { return shifted("ifftshift", std::move(spectrum), axes, -1); }

}  // namespace treadle::fft
