#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "treadle/array/array.hpp"
#include "treadle/core/error.hpp"

// Text files of atoms. Values keep the file's units. A malformed file gives a FileError with the line and the cause.
namespace treadle::io {

/// Which atoms to read, and into what arrays.
struct ReadOptions {
  /// float64 or float32.
  DType dtype = float64;
  /// Which frame or model to read, from 0; negative ones count from the back. A file of several needs it.
  std::optional<int64_t> frame = {};
  Device device = Device::current();
};

/// The atoms of one frame of XYZ or extended XYZ.
struct XyzFrame {
  /// Of shape (n, 3).
  Array positions;
  /// Empty if extended XYZ has no column of species.
  std::vector<std::string> names;
  /// The frame's second line.
  std::string comment;
  /// Extended XYZ's Lattice, with a row for each edge; empty if there is none.
  std::vector<std::vector<double>> cell;
  /// The cell's corner.
  std::vector<double> origin;
  /// Which axes are periodic. Unless the file says, all are if it has a cell.
  std::vector<bool> pbc;
  /// The other columns of extended XYZ: numbers and booleans of shape (n,) or (n, width), and strings in row-major
  /// order.
  std::map<std::string, Array> properties;
  std::map<std::string, std::vector<std::string>> labels;
  /// The comment's other pairs of key=value, without their quotes.
  std::map<std::string, std::string> info;
};

/// The atoms of one model of a PQR file.
struct PqrFrame {
  /// Of shapes (n, 3), (n,) and (n,).
  Array positions, charges, radii;
  std::vector<std::string> names;
  /// The CRYST1 record, with a row for each edge; empty if there is none.
  std::vector<std::vector<double>> cell;
};

/// Reads a count, a comment, and a line "name x y z" for each atom. Further columns are ignored, unless the comment
/// describes them as extended XYZ does.
XyzFrame read_xyz(const std::filesystem::path& path, const ReadOptions& options = {});

/// Reads the ATOM and HETATM records, whether blanks or PDB's fixed columns separate their fields.
PqrFrame read_pqr(const std::filesystem::path& path, const ReadOptions& options = {});

}  // namespace treadle::io
