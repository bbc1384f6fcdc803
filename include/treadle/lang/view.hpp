#pragma once

#include "treadle/lang/var.hpp"

namespace treadle {

/// An array as traced code sees it. Its rank and dtype are fixed while tracing; its shape and strides are not.
/// Indices are not checked, except on sim, and negative ones do not wrap.
class View {
 public:
  /// For Treadle's own use. Strides count elements. None means dense, with the last axis fastest.
  View(const Value& address, std::vector<Value> shape, std::vector<Value> strides = {})
      : address_(address), shape_(std::move(shape)), strides_(std::move(strides)) {}

  /// The type of the elements, the number of axes, and the number of elements.
  DType dtype() const { return address_.dtype(); }
  int ndim() const { return static_cast<int>(shape_.size()); }
  Value size(Location where = Location()) const;
  /// Negative axes count from the back.
  Value shape(int axis, Location where = Location()) const;
  /// In elements.
  Value stride(int axis, Location where = Location()) const;
  /// Whether the elements are dense, with the last axis fastest.
  bool is_contiguous() const { return strides_.empty(); }

  /// The element at a position in row-major order, whatever the rank and strides.
  Ref operator[](const Operand& flat) const;
  /// The element at one index for each axis.
  Ref at(const std::vector<Operand>& indices, Location where = Location()) const;
  Ref operator()(const Operand& i) const { return at({i}, i.where); }
  Ref operator()(const Operand& i, const Operand& j) const { return at({i, j}, i.where); }
  Ref operator()(const Operand& i, const Operand& j, const Operand& k) const { return at({i, j, k}, i.where); }

  /// The memory of a contiguous view as one axis of another type, such as float4 for 16-byte loads. The caller
  /// answers for its alignment.
  View reinterpret(DType dtype, Location where = Location()) const;

  /// For Treadle's own use.
  const Value& address() const { return address_; }

 private:
  Ref element(const Value& offset, const std::vector<Value>& indices, const std::vector<Value>& extents, bool is_own,
              Location where) const;

  Value address_;
  std::vector<Value> shape_, strides_;
};

/// Asks for an element of an array in device memory to be brought into the cache: `prefetch(x[i + 1024])`.
void prefetch(Ref&& element);

/// Stores a fixed array to consecutive elements of device memory, from `first` on. Where both its size and that address
/// are multiples of 64 bytes, a CPU writes past its caches, which spares it reading the old contents.
void store_streaming(Ref&& first, const Var& elements);

}  // namespace treadle
