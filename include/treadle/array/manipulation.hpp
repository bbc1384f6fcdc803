#pragma once

#include "treadle/array/source.hpp"
#include "treadle/core/axes.hpp"

// Rearranging elements, as NumPy's functions of the same names do. Negative axes count from the back.
namespace treadle {

// Views.

/// Repeats the elements to fill a shape. It is read-only, since elements may repeat.
Array broadcast_to(const Array& array, const Shape& shape);
/// Removes these axes, which must have an extent of 1; by default, all that do.
Array squeeze(const Array& array, const Axes& axes = {});
/// Inserts axes of extent 1, at these positions of the result.
Array expand_dims(const Array& array, const Axes& axes);
/// Puts the axes in this order; by default, reversed. `transpose_copy` moves the elements instead.
inline Array transpose(const Array& array, const std::vector<int>& axes = {}) { return array.transpose(axes); }
/// Exchanges two axes; or moves some to new positions, while the others keep their order.
Array swapaxes(const Array& array, int first, int second);
Array moveaxis(const Array& array, const Axes& from, const Axes& to);
/// Reverses these axes; by default, all.
Array flip(const Array& array, const Axes& axes = {});
/// The elements [i, i + offset] of two axes, as a last axis in their place. It can be written to.
Array diagonal(const Array& array, int64_t offset = 0, int row_axis = 0, int column_axis = 1);

// Views if the elements are dense in the right order already, else copies.

/// Dense with the last axis fastest, or the first.
Array ascontiguousarray(const Array& array);
Array asfortranarray(const Array& array);
/// The elements as one axis.
Array ravel(const Array& array, Layout order = Layout::c);

// New arrays.

/// The same shape, with the elements backwards.
Array reverse(const Array& array);

/// Joins parts whose shapes differ only along `axis`, in their common type.
Array concatenate(const std::vector<Source>& parts, int axis = 0);
/// Joins parts of one shape along a new axis, in their common type.
Array stack(const std::vector<Source>& parts, int axis = 0);
/// The same two for vectors of Arrays.
template <std::same_as<Array> Part>
Array concatenate(const std::vector<Part>& parts, int axis = 0) {
  return concatenate({parts.begin(), parts.end()}, axis);
}
template <std::same_as<Array> Part>
Array stack(const std::vector<Part>& parts, int axis = 0) {
  return stack({parts.begin(), parts.end()}, axis);
}

/// Moves position i of each axis to (i + shift) mod its extent. One shift serves for all the axes, and without axes the
/// elements move in row-major order. The result is lazy, and new shifts compile nothing new.
Array roll(Array array, const Shape& shifts, const Axes& axes = {});
Source roll(const Source& source, const Shape& shifts, const Axes& axes = {});

}  // namespace treadle
