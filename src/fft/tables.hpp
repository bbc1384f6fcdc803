#pragma once

#include "array/call.hpp"
#include "core/promotion.hpp"
#include "fft/butterfly.hpp"

// Constants that are computed on the host in long double, and kept on the device for later calls.
namespace treadle::detail::fourier {

using Numbers = std::vector<std::complex<long double>>;

/// e^(-2πi k · step / n), for k below `count`.
Numbers powers_of_root(int64_t n, int64_t step, int64_t count);

/// The array that `make` gave for this key on this device, if it is still kept.
StoredPointer remembered(Key key, DType dtype, Device device, const std::function<Array()>& make);
/// The same for numbers from the host.
StoredPointer uploaded(const Key& key, DType dtype, Device device, const std::function<Numbers()>& make);

/// Numbers as an argument of a call. The key must tell them from all others.
class Table {
 public:
  Table() = default;
  Table(Call& call, StoredPointer numbers);
  Table(Call& call, const Key& key, DType dtype, const std::function<Numbers()>& make);

  /// While tracing.
  Point operator[](const Value& position) const { return Point::of(argument_()[position]); }
  View parts() const { return argument_().reinterpret(real_type(numbers_->dtype)); }

 private:
  StoredPointer numbers_;
  Call::ArrayArgument argument_{};
};

/// All the n-th roots of unity, as products from two tables of about √n.
class Roots {
 public:
  Roots(int64_t n, DType dtype, Device device);

  /// For a kernel: adds the tables to its call, and then gives e^(-2πi k/n), for k below n, while tracing.
  void add_to(Call& call) { coarse_table_ = {call, coarse_}, fine_table_ = {call, fine_}; }
  Point operator[](const Value& k) const { return coarse_table_[k >> bits_] * fine_table_[k & ((1 << bits_) - 1)]; }
  /// The same for Code::bind and Code::emit.
  void use(Call& call) const;
  Point from(Cursor& cursor, const Value& k) const;

 private:
  int bits_;
  StoredPointer coarse_, fine_;
  Table coarse_table_, fine_table_;
};

}  // namespace treadle::detail::fourier
