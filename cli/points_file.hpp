#pragma once

#include <filesystem>

#include "command.hpp"
#include "treadle/io/points.hpp"

namespace treadle::cli {

/// The finite number in an option's text. Throws UsageError.
double real_option(std::string_view name, const std::string& text);
/// A column's position, or else its name.
io::Column column_option(const std::string& text);
/// Two or three of those, or none. Throws UsageError.
std::vector<io::Column> coordinates_option(std::string_view name, const Option::List& words);

/// A file of points that a subcommand reads, and the options that say how.
class PointsFile {
 public:
  /// Adds FILE and those options, which refer to this object.
  void declare(std::vector<Option>& options);

  std::filesystem::path path() const { return path_.value_or(""); }
  /// Throws UsageError for a value that makes no sense.
  io::PointsOptions options() const;

 private:
  Option::Text path_, format_, frame_, delimiter_, decimal_, header_, skiprows_, max_rows_, dtype_;
  Option::List columns_;
};

}  // namespace treadle::cli
