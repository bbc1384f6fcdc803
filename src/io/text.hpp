#pragma once

#include <optional>
#include <vector>

#include "io/file.hpp"
#include "treadle/core/dtype.hpp"

namespace treadle::detail {

/// Reads UTF-8 text line by line, whichever system's line ends it has.
class LineReader {
 public:
  LineReader(std::string_view operation, const std::filesystem::path& path);

  /// These two return false at the end of the file.
  bool next();
  bool next_not_blank();
  /// Valid until the next line is read.
  std::string_view line() const { return line_; }
  int64_t line_number() const { return line_number_; }
  const File& file() const { return file_; }

  /// A word of this line as a number that is finite in `dtype`. `what` names it in the error.
  double real(std::string_view word, std::string_view what, DType dtype) const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  bool refill();

  InputFile file_;
  std::string buffer_, line_;
  size_t position_ = 0;
  int64_t line_number_ = 0;
};

std::string_view trim(std::string_view text);
std::vector<std::string_view> split_words(std::string_view text);
/// Only ASCII changes, whatever the locale.
std::string upper_case(std::string_view text);

/// A whole word as C or Fortran writes a number, whatever the locale.
std::optional<double> parse_real(std::string_view word);
/// A whole word of digits.
std::optional<int64_t> parse_count(std::string_view word);

}  // namespace treadle::detail
