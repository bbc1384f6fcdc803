#pragma once

#include "fft/line.hpp"

// A pass is one launch, which transforms all lines along one digit of the index.
namespace treadle::detail::fourier {

/// An axis, or a factor of an axis that is too long for the chip. Transforming each factor where it lies leaves the
/// bins with their digits reversed, so a digit has two strides, both in flat indices.
struct Digit {
  int64_t extent;
  /// Among the samples and between passes; and in the finished spectrum.
  int64_t stride, bin_stride;
  /// The product of the faster digits of its axis.
  int64_t rest = 1;
};
using Digits = SmallVector<Digit, 6>;

/// Whether lines of this length fit the chip, by Bluestein's algorithm if need be.
bool fits_one_pass(int64_t length, bool lies_across, DType dtype, const Capabilities& device);

struct Sweep {
  enum class Kind : uint8_t {
    /// Transforms the digit where it lies, and twiddles it for the faster ones.
    step,
    /// The same in the opposite order.
    step_back,
    /// Transforms the last digit, and stores the bins in their natural order.
    finish,
    /// Transforms the last digit, which must be smooth, multiplies by the response, and transforms it back.
    turn,
  };

  void launch(const Code& from, const Code& to) const;

  std::string_view label;
  const Shape& shape;
  /// That of the arithmetic, and of what is stored, which may be the real part alone.
  DType dtype, stored_type;
  const Digits& digits;
  int position;
  Kind kind;
  bool is_inverse;
  double scale = 1;
  const Code* response = nullptr;
};

}  // namespace treadle::detail::fourier
