#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "treadle/array/array.hpp"
#include "treadle/core/error.hpp"

// Tables of numbers in text, as people and spreadsheets save them. An ambiguous or broken file gives a FileError with
// the line, the cause and the option that settles it.
namespace treadle::io {

/// A name in the header, in any case and with or without its unit; or a position from 0, or from the back if negative.
using Column = std::variant<int64_t, std::string>;

/// How a table is written. What is left out is worked out from the file.
struct Dialect {
  /// What separates cells. A blank stands for any run of blanks and tabs.
  std::optional<char> delimiter = {};
  /// '.' or ','. Once it is given, the other may separate thousands.
  std::optional<char> decimal = {};
  /// Whether the columns have names. If false, the table has no title either.
  std::optional<bool> header = {};
  /// Lines to pass over first, counting comments and blank ones.
  int64_t skiprows = 0;
  /// The most rows of numbers to read.
  std::optional<int64_t> max_rows = {};

  bool operator==(const Dialect&) const = default;
};

/// Which numbers to read, and into what array.
struct TableOptions {
  /// Which to read, in this order. By default, all but the empty ones and those of text.
  std::vector<Column> columns = {};
  Dialect dialect = {};
  /// float64 or float32.
  DType dtype = float64;
  Device device = Device::current();
};

/// The numbers of a table, and the headings of their columns.
struct Table {
  /// Of shape (rows, columns).
  Array values;
  /// One for each column, and "" where the file gives none.
  std::vector<std::string> names, units;
};

/// Reads CSV, or columns between tabs or blanks. Titles, comments and blank lines are skipped.
Table read_table(const std::filesystem::path& path, const TableOptions& options = {});

}  // namespace treadle::io
