#pragma once

#include <span>

#include "io/rows.hpp"
#include "treadle/io/table.hpp"

// What the names of columns say.
namespace treadle::detail {

/// A column of a table, of a .npy file or of extended XYZ.
struct Heading {
  /// Takes a cell such as "x", "x (nm)", "x [nm]", "x/nm" or "x in nm".
  static Heading parse(std::string_view cell);

  std::string name, unit;
  /// As the file has it.
  std::string text;
  bool has_numbers = true;
  /// Whether it has text and no numbers.
  bool has_labels = false;
};

/// The cells of a header. Between blanks, a unit in brackets stays with its name.
std::vector<std::string> split_headings(std::string_view text, char delimiter);

/// Such as "nm" or "[m/s]".
bool is_unit(std::string_view cell);
/// 'X', 'Y' or 'Z' for a name like "x", "Pos X" or "x_nm", else 0.
char axis_named(std::string_view name);
/// Whether the text has both "x" and "y" as words.
bool mentions_axes(std::string_view text);

/// Throws FileError unless exactly one heading fits.
size_t find_column(const File& file, std::span<const Heading> headings, const io::Column& column);
/// Such as `column "x"`, for messages.
std::string describe_column(std::span<const Heading> headings, size_t column);
/// The names, or else the number, of the columns.
std::string describe_columns(std::span<const Heading> headings);

}  // namespace treadle::detail
