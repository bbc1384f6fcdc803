#pragma once

#include "fft/line.hpp"

// Bluestein's algorithm: with the chirp c[j] = e^(-πi j²/n), the transform of x is c · ((x c) ∗ conj c).
namespace treadle::detail::fourier {

/// The length of the cyclic convolution.
int64_t chirp_period(int64_t n);

/// The tables for a convolution through device memory.
struct LongChirps {
  LongChirps(std::string_view label, int64_t n, DType dtype, Device device);

  /// conj c; and its transform, once it is wrapped around a period, divided by that.
  Array conjugate, response;
};

/// Makes the hooks of two transforms on the chip, at that period, from those of one of the length.
class Chirps {
 public:
  Chirps(Call& call, int64_t length, DType dtype);

  Hooks around(const Hooks& inner) const;

 private:
  /// How many points of a comb lie within the line for certain. One more may.
  int certain(const Comb& comb) const { return std::min(length_ / comb.step, comb.count); }
  Points load(const Hooks& inner, const Comb& comb) const;
  void store(const Hooks& inner, const Comb& comb, const Points& points) const;

  int length_;
  Table chirp_, response_;
};

}  // namespace treadle::detail::fourier
