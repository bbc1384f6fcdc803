#pragma once

#include <bit>

#include "array/lambda.hpp"
#include "treadle/array/array.hpp"

namespace treadle::detail::waves {

/// Views of an array's elements in order, each small enough to pass through the host's memory.
std::vector<Array> pieces_of(const Array& array);
std::string bytes_of(const Array& array);

/// Unlike the key of a kernel, a digest is the same in every process.
class Digest {
 public:
  Key key() const { return key_; }

  Digest& operator<<(const Digest& other) { return *this << other.key_.low << other.key_.high; }
  Digest& operator<<(std::string_view text);
  template <std::integral T>
  Digest& operator<<(T number) {
    key_.add(static_cast<uint64_t>(number));
    return *this;
  }
  Digest& operator<<(double number) { return *this << std::bit_cast<uint64_t>(number); }
  Digest& operator<<(DType dtype);
  Digest& operator<<(const Scalar& scalar);
  Digest& operator<<(const Array& array);
  /// What a term computes, with the values that it captured. Names do not count, nor the order of operands' evaluation.
  Digest& operator<<(const TracedLambda& term);
  template <class T>
  Digest& operator<<(const std::optional<T>& value) {
    return value ? *this << true << *value : *this << false;
  }

 private:
  Key key_;
};

}  // namespace treadle::detail::waves
