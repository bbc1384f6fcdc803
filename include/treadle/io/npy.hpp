#pragma once

#include <filesystem>

#include "treadle/array/array.hpp"
#include "treadle/core/error.hpp"

// NumPy's .npy files. One that cannot be read or written, or is malformed, gives a FileError.
namespace treadle::io {

/// Reads numbers or structs. Structs get a type without a name, and Fortran order gives a transposed view.
Array load(const std::filesystem::path& path, Device device = Device::current());
/// Reads the elements as `dtype`, for what a file cannot name: a registered struct, whose fields are matched by name,
/// or a vector, whose lanes are the last axis. Numbers are never converted.
Array load(const std::filesystem::path& path, DType dtype, Device device = Device::current());

/// Writes any array in row-major order; the lanes of vectors become a last axis. The file is replaced whole or not at
/// all, and no suffix is added to its name.
void save(const std::filesystem::path& path, const Array& array);

}  // namespace treadle::io
