#pragma once

#include "io/file.hpp"
#include "treadle/core/dtype.hpp"
#include "treadle/core/shape.hpp"

namespace treadle::detail {

/// The array in a .npy file, for a reader that converts it before it goes to a device.
struct HostNpy {
  DType dtype;
  Shape shape;
  bool is_fortran;
  /// In the layout of `dtype`.
  std::string bytes;
};

HostNpy load_on_host(InputFile& file);

/// What comes before the elements, for a writer that makes them piece by piece.
std::string npy_header(DType dtype, const Shape& shape);

}  // namespace treadle::detail
