#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "treadle/array/array.hpp"

// Text files of atoms. Values keep the file's units. A malformed file gives a FileError with the line and the cause.
namespace treadle::io {

struct ReadOptions {
  /// float64 or float32.
  DType dtype = float64;
  /// Which frame or model to read, from 0; negative ones count from the back. A file of several needs it.
  std::optional<int64_t> frame = {};
  Device device = Device::current();
};

struct XyzFrame {
  /// Of shape (n, 3).
  Array positions;
  std::vector<std::string> names;
  /// The frame's second line.
  std::string comment;
};

struct PqrFrame {
  /// Of shapes (n, 3), (n,) and (n,).
  Array positions, charges, radii;
  std::vector<std::string> names;
};

/// Reads a count, a comment, and a line "name x y z" for each atom. Further columns are ignored.
XyzFrame read_xyz(const std::filesystem::path& path, const ReadOptions& options = {});

/// Reads the ATOM and HETATM records, whether blanks or PDB's fixed columns separate their fields.
PqrFrame read_pqr(const std::filesystem::path& path, const ReadOptions& options = {});

}  // namespace treadle::io
