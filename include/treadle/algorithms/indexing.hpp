#pragma once

#include <variant>

#include "treadle/array/source.hpp"

// Indices are integers of any type, and negative ones count from the end. Without an axis, they count elements in
// row-major order. One that is out of bounds touches no memory, and the next synchronisation raises an IndexError.
//
// Inputs that overlap an output act as if they had been copied. Where indices repeat, any one of their values is
// stored; the parts of a complex number, vector or struct may come from several.
namespace treadle {

/// `values[indices[i]]`, in the shape of the indices.
Array take(Source values, Source indices);
/// The indices' axes take the place of `axis`.
Array take(Source values, Source indices, int axis);
/// One index for each element of the result. The two have the same rank, and their other axes broadcast together.
Array take_along_axis(Source values, Source indices, int axis = -1);

/// `take` as a Source, which fuses into what reads it: `min(gather(x, subset))`.
Source gather(const Source& values, const Source& indices);
Source gather(const Source& values, const Source& indices, int axis);

/// `array[indices[i]] = values[i]`. As in NumPy, the values repeat if there are fewer of them than indices.
void put(const Array& array, Source indices, Source values);
/// The values broadcast to the shape that take_along_axis would give.
void put_along_axis(const Array& array, Source indices, Source values, int axis);

/// `put` as a Sink, in the shape that `take` would give.
Sink scatter(const Array& array, const Source& indices);
Sink scatter(const Array& array, const Source& indices, int axis);

/// `to[k][to_indices[i]] = from[k][from_indices[i] + from_offsets[k]]`, for any number of arrays, several in each
/// kernel. No offsets means zeros.
void multi_take_put(const std::vector<Array>& to, Source to_indices, const std::vector<Array>& from,
                    Source from_indices, const std::vector<int64_t>& from_offsets = {});

/// What stands between NumPy's brackets: positions, Slices, `newaxis`, `ellipsis`, arrays of indices and boolean masks.
struct Subscripts {
  /// One of them; `{}` is a whole axis.
  struct Entry {
    Entry() : value(Subscript()) {}
    Entry(Array array) : value(std::move(array)) {}
    template <std::convertible_to<Subscript> T>
    Entry(T subscript) : value(Subscript(subscript)) {}

    std::variant<Array, Subscript> value;
  };

  Subscripts(Array array) { entries.emplace_back(std::move(array)); }
  Subscripts(std::initializer_list<Entry> entries) : entries(entries) {}
  Subscripts(std::vector<Entry> entries) : entries(std::move(entries)) {}

  std::vector<Entry> entries;
};

// A mask makes these three wait for the device, to learn how many elements it selects. The exception is setitem with a
// lone mask and values that are the same for all that it selects.

/// `array[subscripts]`: a new array if any subscript is an array, and else a view.
Array getitem(Array array, Subscripts subscripts);
/// `array[subscripts] = values`.
void setitem(const Array& array, Subscripts subscripts, Source values);
/// NumPy's `add.at`, or scatter-add: `array[subscripts] += values`, where an element that is named twice gets both.
/// On a GPU, floating-point values are added in no fixed order.
void add_at(const Array& array, Subscripts subscripts, Source values);

}  // namespace treadle
