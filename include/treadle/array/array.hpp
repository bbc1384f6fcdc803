#pragma once

#include <memory>
#include <span>
#include <vector>

#include "treadle/array/subscript.hpp"
#include "treadle/core/scalar.hpp"
#include "treadle/core/shape.hpp"
#include "treadle/lang/view.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle {

class Source;

namespace detail {
class Code;
using CodePointer = std::shared_ptr<const Code>;
}  // namespace detail

/// The order in which elements are counted: with the last axis fastest, or the first.
enum class Layout : uint8_t { c, fortran };

/// An n-dimensional array on a device. As in NumPy, copies of the handle and views share its elements, so `const`
/// protects only the handle. The result of arithmetic is computed when it is needed, fused into whatever reads it.
class Array {
 public:
  /// No array.
  Array() = default;
  explicit Array(detail::CodePointer code) : code_(std::move(code)) {}
  Array(const Array&) = default;
  Array(Array&&) = default;
  /// These rebind the handle; assign() writes the elements.
  Array& operator=(const Array&) & = default;
  Array& operator=(Array&&) & = default;

  /// The type of the elements, and the extent of each axis.
  DType dtype() const;
  const Shape& shape() const;
  /// Negative axes count from the back, here and below.
  int64_t shape(int axis) const;
  /// The number of axes, and of elements.
  int ndim() const { return static_cast<int>(shape().size()); }
  int64_t size() const;
  /// In elements.
  Strides strides() const;
  /// Whether the elements are dense, with the last axis fastest.
  bool is_contiguous() const;
  /// False for the result of broadcast_to, and for its views.
  bool is_writeable() const;
  /// Where the elements are.
  Device device() const;

  /// A view by NumPy's basic indexing: `a.at({-1, Slice{.step = 2}, newaxis})` is `a[-1, ::2, None]`.
  Array at(const std::vector<Subscript>& subscripts) const;
  /// A view of `a[start:stop:step]` along one axis.
  Array slice(const Slice& slice, int axis = 0) const;
  /// A view of one position along an axis, without that axis. A negative position counts from the back.
  Array select(int64_t position, int axis = 0) const;
  /// A view with the axes in this order; by default, reversed.
  Array transpose(const std::vector<int>& axes = {}) const;
  /// A view where the strides allow one, else a copy. One extent may be -1.
  Array reshape(Shape shape, Layout order = Layout::c) const;
  /// A view of one field of an array of structs, or of a nested one such as "position.x". A fixed array adds axes.
  Array field(std::string_view name) const;
  /// Views of the parts of complex numbers. Other numbers are their own real part, and have read-only zeros as `imag`.
  Array real() const;
  Array imag() const;
  /// A view of the same bytes as another type. If its size differs, the last axis must be dense, and is rescaled.
  Array view(DType dtype) const;

  /// Writes a Source, broadcast to this shape, into the elements. If they overlap, it acts as if it had been copied.
  /// This may lose range or precision, but not a fraction or an imaginary part: use astype for that.
  void assign(Source source) const;
  /// A dense copy.
  Array copy(Layout order = Layout::c) const;
  /// Converts as Scalar::astype does.
  Array astype(DType dtype) const&;
  Array astype(DType dtype) &&;
  /// This array if it is on `device`, else a copy there.
  Array to_device(Device device) const;
  /// Computes and keeps the elements now, if that has not happened yet.
  const Array& evaluate() const;

  /// Copies the elements, in row-major order, to host memory of `size() * dtype().size()` bytes.
  void read(void* to) const;
  /// The elements in row-major order. `T` must be the dtype's own C++ type.
  template <class T>
  std::vector<T> to_vector() const {
    require_dtype(dtype_of<T>());
    std::vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>> elements(size());
    read(elements.data());
    if constexpr (std::is_same_v<T, bool>) {
      return {elements.begin(), elements.end()};
    } else {
      return elements;
    }
  }
  /// The only element.
  Scalar item() const;
  /// The same, converted to a C++ type. Both wait for the device.
  template <class T>
  T item() const {
    return item().as<T>();
  }

  /// The memory, for other libraries, and where in it the first element is. From then on, arithmetic on this memory is
  /// done at once, since Treadle cannot see writes to it.
  Buffer& buffer() const;
  int64_t offset_bytes() const;

  /// Within a lambda that is given to a Source, a Sink or an algorithm, a captured array acts as a View.
  View view(Location where = Location()) const;
  Ref operator[](const Operand& flat) const { return view(flat.where)[flat]; }
  Ref operator()(const Operand& i, const Operand& j) const { return view(i.where)(i, j); }
  Ref operator()(const Operand& i, const Operand& j, const Operand& k) const { return view(i.where)(i, j, k); }

  /// Throws ValueError if this is no array.
  const detail::CodePointer& code() const& {
    if (!code_) refuse_nothing();
    return code_;
  }
  detail::CodePointer code() && {
    if (!code_) refuse_nothing();
    return std::move(code_);
  }

 private:
  [[noreturn]] static void refuse_nothing();
  void require_dtype(DType dtype) const;

  detail::CodePointer code_;
};

/// Uninitialised elements.
Array empty(const Shape& shape, DType dtype, Device device = Device::current());
/// Elements of 0, or of one value.
Array zeros(const Shape& shape, DType dtype, Device device = Device::current());
Array full(const Shape& shape, const Scalar& value, DType dtype, Device device = Device::current());
/// The integers of a range.
Array arange(const Range& range, DType dtype = int64, Device device = Device::current());

/// Copies row-major elements from host memory.
Array asarray(const void* elements, const Shape& shape, DType dtype, Device device = Device::current());
/// Copies a std::vector, std::span or the like of numbers, Vectors or registered structs.
template <std::ranges::contiguous_range Elements>
Array asarray(const Elements& elements, Device device = Device::current()) {
  return asarray(std::ranges::data(elements), std::ranges::size(elements),
                 dtype_of<std::ranges::range_value_t<Elements>>(), device);
}
/// Copies a list, as in `asarray({1, 2, 3})`.
template <class T>
Array asarray(std::initializer_list<T> elements, Device device = Device::current()) {
  return asarray(elements.begin(), elements.size(), dtype_of<T>(), device);
}

}  // namespace treadle
