#include "pde/mesh.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "array/host_reals.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"

namespace treadle {
namespace detail::waves {
namespace {

constexpr int most_components = 32;

void require_box(const char* label, const pde::Box& box) {
  if (box.size() > 3) fail<ValueError>("{}: the box has {} axes, but a grid may have at most 3", label, box.size());
  for (size_t axis = 0; axis < box.size(); ++axis) {
    const auto [low, high] = box[axis];
    if (high > low && std::isfinite(high - low)) continue;
    fail<ValueError>("{}: axis {} of the box runs from {} to {}; its length must be positive and finite", label, axis,
                     low, high);
  }
}

std::vector<Array> along_each_axis(const char* label, const pde::Box& box, const Shape& grid, DType dtype,
                                   Device device, double (*entry)(const pde::Interval&, int64_t, int64_t)) {
  require_box(label, box);
  if (box.size() != grid.size() || element_count(grid) == 0)
    fail<ValueError>("{}: the box has {} axes, which does not fit a grid of shape {}", label, box.size(), grid);
  if (dtype != float32 && dtype != float64) fail<TypeError>("{}: dtype is {}, not float32 or float64", label, dtype);
  std::vector<Array> arrays;
  for (int axis = 0; axis < grid.size(); ++axis) {
    std::vector<std::complex<double>> numbers(grid[axis]);
    for (int64_t k = 0; k < grid[axis]; ++k) numbers[k] = entry(box[axis], grid[axis], k);
    arrays.push_back(upload(numbers, along_axis(grid[axis], axis, static_cast<int>(grid.size())), dtype, device));
  }
  return arrays;
}

double coordinate(const pde::Interval& interval, int64_t points, int64_t index) {
  const auto [low, high] = interval;
  const auto count = static_cast<double>(points);
  return (static_cast<double>(index) - count / 2) * ((high - low) / count) + (low + high) / 2;
}

}  // namespace

Shape joined(Shape leading, const Shape& rest) {
  for (const int64_t extent : rest) leading.push_back(extent);
  return leading;
}

Mesh::Mesh(const char* label, const Array& psi, const pde::Box& box)
    : label(label), box(box), given_shape(psi.shape()), device(psi.device()) {
  require_box(label, box);
  if (psi.dtype().kind() > Kind::complex) fail<TypeError>("{}: the state is of {}, not of numbers", label, psi.dtype());
  const auto leading = psi.ndim() - std::ssize(box);
  if (leading < 0 || leading > 2) {
    fail<ValueError>(
        "{}: the box has {} axes and the state the shape {}; it must be the grid, (components, grid) or "
        "(trajectories, components, grid)",
        label, box.size(), given_shape);
  }
  if (psi.size() == 0) fail<ValueError>("{}: the state has the shape {}, and so no points", label, given_shape);
  if (leading > 0 && given_shape[leading - 1] > most_components) {
    fail<ValueError>("{}: a state of shape {} has {} components, but the most is {}; trajectories go before them",
                     label, given_shape, given_shape[leading - 1], most_components);
  }
  if (leading == 2) trajectories = given_shape[0];
  if (leading > 0) components = static_cast<int>(given_shape[leading - 1]);
  grid = Shape(given_shape.begin() + leading, given_shape.end());
  cells = element_count(grid);
  if (cells > INT32_MAX) fail<ValueError>("{}: the grid {} has more than 2^31 - 1 points", label, grid);

  real = real_type(psi.dtype()) == float32 ? float32 : float64;
  dtype = complex_type(real);
  wide = device.capabilities().has_float64 ? float64 : float32;
  if (real.size() > wide.size())
    fail<DeviceError>("{}: {} has no float64; use complex64 or another device", label, device.id());
}

double Mesh::cell_volume() const {
  double volume = 1;
  for (int axis = 0; axis < ndim(); ++axis) volume *= spacing(axis);
  return volume;
}

Axes Mesh::grid_axes() const {
  std::vector<int> axes(ndim());
  std::iota(axes.begin(), axes.end(), 2);
  return axes;
}

Array Mesh::copy_of(const Array& psi) const {
  Array state = new_state();
  state.reshape(given_shape).assign(psi);
  return state;
}

double wavenumber(const pde::Interval& interval, int64_t points, int64_t bin) {
  const int64_t turns = 2 * bin < points ? bin : bin - points;
  return 2 * std::numbers::pi * static_cast<double>(turns) / (interval.high - interval.low);
}

Array upload(const std::vector<std::complex<double>>& numbers, const Shape& shape, DType dtype, Device device) {
  std::vector<double> parts;
  for (const std::complex<double>& number : std::span(numbers).first(element_count(shape))) {
    parts.push_back(number.real());
    if (dtype.kind() == Kind::complex) parts.push_back(number.imag());
  }
  return upload_reals(parts, std::ssize(parts), real_type(dtype), device).view(dtype).reshape(shape);
}

std::vector<std::complex<double>> download(const Array& numbers) {
  if (numbers.dtype() == complex128) return numbers.to_vector<std::complex<double>>();
  const std::vector<std::complex<float>> narrow = numbers.to_vector<std::complex<float>>();
  return {narrow.begin(), narrow.end()};
}

Shape along_axis(int64_t count, int axis, int ndim) {
  Shape shape;
  for (int other = 0; other < ndim; ++other) shape.push_back(other == axis ? count : 1);
  return shape;
}

Source tuple_source(const std::vector<Array>& parts, DType dtype) {
  return parts.empty() ? Source(Scalar(0).astype(dtype)) : zip({parts.begin(), parts.end()});
}

}  // namespace detail::waves

std::vector<Array> pde::coordinates(const Box& box, const Shape& grid, DType dtype, Device device) {
  return detail::waves::along_each_axis("coordinates", box, grid, dtype, device, detail::waves::coordinate);
}

std::vector<Array> pde::wavenumbers(const Box& box, const Shape& grid, DType dtype, Device device) {
  return detail::waves::along_each_axis("wavenumbers", box, grid, dtype, device, detail::waves::wavenumber);
}

}  // namespace treadle
