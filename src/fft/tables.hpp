#pragma once

#include "array/call.hpp"
#include "fft/butterfly.hpp"

// Constants that are computed on the host in long double, and kept on the device for later calls.
namespace treadle::detail::fourier {

using Numbers = std::vector<std::complex<long double>>;

/// The array that `make` gave for this key on this device, if it is still kept.
Array remembered(Key key, DType dtype, Device device, const std::function<Array()>& make);

Array upload(const Numbers& numbers, DType dtype, Device device);

/// Numbers as an argument of a call. The key must tell them from all others.
class Table {
 public:
  Table() = default;
  Table(Call& call, const Key& key, DType dtype, const std::function<Numbers()>& make);

  /// While tracing.
  Point operator[](const Value& position) const { return Point::of(argument_()[position]); }

 private:
  StoredPointer numbers_;
  Call::ArrayArgument argument_{};
};

/// All the n-th roots of unity, as products from two tables of about √n.
class Roots {
 public:
  Roots(Call& call, int64_t n, DType dtype);

  /// While tracing: e^(-2πi k/n), for k below n.
  Point operator[](const Value& k) const { return coarse_[k >> bits_] * fine_[k & ((1 << bits_) - 1)]; }

 private:
  int bits_;
  Table coarse_, fine_;
};

// Bluestein's algorithm: with the chirp c[j] = e^(-πi j²/n), the transform of x is c · ((x c) ∗ conj c).

/// The length of the cyclic convolution.
int64_t chirp_period(int64_t n);
Numbers chirp(int64_t n);
/// conj c, wrapped around that period.
Numbers wrapped_chirp(int64_t n);
/// Its transform, divided by the period.
Numbers chirp_response(int64_t n);

}  // namespace treadle::detail::fourier
