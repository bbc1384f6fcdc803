#pragma once

#include "treadle/core/axes.hpp"
#include "treadle/pde/equation.hpp"

// The solver of wave equations.
namespace treadle::detail::waves {

/// The axes of one shape, and then those of another.
Shape joined(Shape leading, const Shape& rest);

/// The layout of a state, which the solver always holds as (trajectories, components, grid).
struct Mesh {
  /// Checks that the two fit together. `label` names the operation in errors.
  Mesh(const char* label, const Array& psi, const pde::Box& box);

  int ndim() const { return static_cast<int>(grid.size()); }
  double length(int axis) const { return box[axis].high - box[axis].low; }
  double spacing(int axis) const { return length(axis) / static_cast<double>(grid[axis]); }
  double cell_volume() const;
  Shape shape() const { return joined({trajectories, components}, grid); }
  /// Those of a state.
  Axes grid_axes() const;
  Array new_state() const { return empty(shape(), dtype, device); }
  /// A new state with the values of one that the user gave.
  Array copy_of(const Array& psi) const;

  const char* label;
  pde::Box box;
  Shape given_shape, grid;
  int64_t trajectories = 1, cells = 1;
  int components = 1;
  /// The state's type, that of its parts, and the most precise real type of the device.
  DType dtype, real, wide;
  Device device;
};

/// The wavenumber of a bin.
double wavenumber(const pde::Interval& interval, int64_t points, int64_t bin);

/// As many of the numbers as the shape takes, or their real parts, in either precision.
Array upload(const std::vector<std::complex<double>>& numbers, const Shape& shape, DType dtype, Device device);

/// The elements of a complex array of either precision.
std::vector<std::complex<double>> download(const Array& numbers);

/// The shape of a list of numbers along one of `ndim` axes.
Shape along_axis(int64_t count, int axis, int ndim);

/// Arrays as one Source of tuples. Without a grid there are none, and a zero takes their place.
Source tuple_source(const std::vector<Array>& parts, DType dtype);

}  // namespace treadle::detail::waves
