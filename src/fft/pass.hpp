#pragma once

#include "fft/tiling.hpp"

// A pass is one launch, which transforms all lines along one digit of the index.
namespace treadle::detail::fourier {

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
    /// Mirrors `finish`: it loads from the natural order, and steps back follow it.
    start,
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
  /// For a `finish` of a smooth digit whose samples are pairs of reals: the shape of their bins.
  const Shape* half_spectrum = nullptr;
};

}  // namespace treadle::detail::fourier
