#pragma once

#include "treadle/io/table.hpp"

namespace treadle::io {

/// The kinds of file that hold points.
enum class Format : uint8_t { npy, xyz, pqr, table };

/// How to find the points in a file. An option that the file's format has no use for is an error.
struct PointsOptions {
  /// By default, the file's contents decide.
  std::optional<Format> format = {};
  /// The two or three columns of coordinates, in a table or a .npy file. By default those named x, y and z, or all of
  /// them if they have no names.
  std::vector<Column> columns = {};
  /// A column, or a property of extended XYZ. By default, the one named like "charge" or "radius", if there is one.
  std::optional<Column> charges = {}, radii = {};
  /// The frame of XYZ or PQR, from 0; negative ones count from the back. A file of several needs it.
  std::optional<int64_t> frame = {};
  /// For a table.
  Dialect dialect = {};
  /// float64 or float32.
  DType dtype = float64;
  Device device = Device::current();
};

/// What a file of any format says of its points.
struct Points {
  /// Of shape (n, d), where d is 2 or 3.
  Array positions;
  /// Of shape (n,).
  std::optional<Array> charges, radii;
  /// One for each point, or none.
  std::vector<std::string> names;
  /// A row for each edge; empty if the file has no cell.
  std::vector<std::vector<double>> cell;
  /// The cell's corner, and which axes are periodic. Both have d entries.
  std::vector<double> origin;
  std::vector<bool> pbc;
};

/// Reads .npy, XYZ, extended XYZ, PQR or a table. All the numbers are finite.
Points read_points(const std::filesystem::path& path, const PointsOptions& options = {});

}  // namespace treadle::io
