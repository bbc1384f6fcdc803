// New arrays.

#include "treadle/array/creation.hpp"

#include "array.hpp"

namespace treadle::python {

void bind_creation(nb::module_& module) {
  module.def(
      "empty", [](const Shape& shape, DType dtype, DeviceLike device) { return empty(shape, dtype, device); },
      unlocked);
  module.def(
      "zeros", [](const Shape& shape, DType dtype, DeviceLike device) { return zeros(shape, dtype, device); },
      unlocked);
  module.def(
      "arange",
      [](const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype, DeviceLike device) {
        return arange(start, stop, step, dtype, device);
      },
      unlocked);
  module.def(
      "linspace",
      [](const Scalar& start, const Scalar& stop, int64_t count, bool is_closed, DType dtype, DeviceLike device) {
        return linspace(start, stop, count, is_closed ? Endpoint::included : Endpoint::excluded, dtype, device);
      },
      unlocked);
  module.def(
      "meshgrid",
      [](const std::vector<Array>& coordinates, bool is_xy) {
        return meshgrid(coordinates, is_xy ? GridIndexing::xy : GridIndexing::ij);
      },
      unlocked);
  module.def(
      "indices", [](const Shape& grid, DType dtype, DeviceLike device) { return indices(grid, dtype, device); },
      unlocked);
}

}  // namespace treadle::python
