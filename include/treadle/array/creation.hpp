#pragma once

#include "treadle/array/array.hpp"

// More ways to make arrays. Where a DType may be left out, `{}` leaves it out too.
namespace treadle {

/// Elements of 1.
Array ones(const Shape& shape, DType dtype, Device device = Device::current());

/// Contiguous arrays with the shape and device of another, and by default its type.
Array empty_like(const Array& other, DType dtype = {});
Array zeros_like(const Array& other, DType dtype = {});
Array ones_like(const Array& other, DType dtype = {});
Array full_like(const Array& other, const Scalar& value, DType dtype = {});

/// Ones on one diagonal, which lies above the main one if `offset` is positive, and zeros elsewhere.
Array eye(int64_t rows, int64_t columns, int64_t offset = 0, DType dtype = float64, Device device = Device::current());
/// The identity matrix.
inline Array eye(int64_t size, DType dtype = float64, Device device = Device::current()) {
  return eye(size, size, 0, dtype, device);
}

/// The ceil((stop - start) / step) numbers start + i * step, or none. By default they are int64 if all three are
/// integers, else float64.
Array arange(const Scalar& start, const Scalar& stop, const Scalar& step = 1, DType dtype = {},
             Device device = Device::current());
/// From 0 in steps of 1.
template <std::floating_point T>
Array arange(T stop, DType dtype = {}, Device device = Device::current()) {
  return arange(0, stop, 1, dtype, device);
}

/// Whether linspace reaches its `stop`.
enum class Endpoint : uint8_t { included, excluded };

/// Evenly spaced numbers. By default they are float64 or complex128; an integer type rounds them down.
Array linspace(const Scalar& start, const Scalar& stop, int64_t count, Endpoint endpoint, DType dtype = {},
               Device device = Device::current());
/// From `start` to `stop`, both included.
inline Array linspace(const Scalar& start, const Scalar& stop, int64_t count = 50, DType dtype = {},
                      Device device = Device::current()) {
  return linspace(start, stop, count, Endpoint::included, dtype, device);
}

/// Whether the first two axes of a meshgrid are swapped, as for plots, or follow the order of the coordinates.
enum class GridIndexing : uint8_t { xy, ij };

/// For each list of coordinates, its value at each point of their grid. The results are lazy, so they take no memory.
std::vector<Array> meshgrid(const std::vector<Array>& coordinates, GridIndexing indexing = GridIndexing::xy);
/// The index along axis k of each point of a grid, as position k of a new first axis.
Array indices(const Shape& grid, DType dtype = int64, Device device = Device::current());

}  // namespace treadle
