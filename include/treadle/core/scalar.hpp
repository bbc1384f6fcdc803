#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "treadle/core/detail/small_vector.hpp"
#include "treadle/core/dtype.hpp"

namespace treadle {

namespace detail {
class Symbols;
}

/// One value on the host, of any DType.
class Scalar {
 public:
  /// No value.
  Scalar() = default;
  /// A C++ number is weak, like a Python number in NumPy: in arithmetic it takes the other operand's precision.
  template <Number T>
  Scalar(T number) : dtype_(dtype_of<T>()), weak_(true) {
    words_.resize((sizeof(T) + 7) / 8);
    std::memcpy(words_.data(), &number, sizeof(T));
  }
  /// Copies `dtype.size()` bytes; null gives zeros.
  Scalar(DType dtype, const void* bytes);
  /// A number, Vector or registered struct, with exactly its own type.
  template <class T>
  static Scalar of(const T& value) {
    return Scalar(dtype_of<T>(), &value);
  }

  /// No type for no value.
  DType dtype() const { return dtype_; }
  /// Whether it was made of a plain C++ number.
  bool is_weak() const { return weak_; }
  /// Whether it stands for a value that only the replays of a Plan will have. Reading such a one throws ValueError.
  bool is_stand_in() const { return symbol_ != 0; }
  /// The `dtype().size()` bytes of the value.
  const void* data() const {
    if (is_stand_in()) refuse_stand_in();
    return words_.data();
  }

  /// Converts as kernels do: integers wrap, reals truncate and saturate with NaN as 0, complex numbers lose their
  /// imaginary part, and a number fills a vector. The result is not weak.
  Scalar astype(DType dtype) const;
  /// The value as a C++ number, converted by astype, or as its own Vector or struct.
  template <class T>
  T as() const {
    T value;
    std::memcpy(static_cast<void*>(&value), astype(dtype_of<T>()).data(), sizeof(T));
    return value;
  }
  /// A field of a struct.
  Scalar field(std::string_view name) const;
  /// A lane of a vector, an element of a fixed array, or a field by its position.
  Scalar operator[](int position) const;

 private:
  friend class detail::Symbols;
  [[noreturn]] static void refuse_stand_in();

  DType dtype_;
  bool weak_ = false;
  uint32_t symbol_ = 0;
  detail::SmallVector<uint64_t, 2> words_;
};

/// The shortest text that names the value.
std::string to_string(const Scalar& scalar);

}  // namespace treadle
