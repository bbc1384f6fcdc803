#pragma once

#include <iconv.h>

#include <optional>
#include <vector>

#include "io/file.hpp"
#include "runtime/interrupt.hpp"
#include "treadle/core/dtype.hpp"

namespace treadle::detail {

/// Reads text line by line, whichever system's line ends it has. After a byte-order mark, UTF-16 and UTF-32 become
/// UTF-8.
class LineReader {
 public:
  LineReader(std::string_view operation, const std::filesystem::path& path);

  /// The start of the text, until a line is read.
  std::string_view preview() const { return buffer_; }
  /// These two return false at the end of the file.
  bool next();
  bool next_not_blank();
  /// Valid until the next line is read.
  std::string_view line() const { return line_; }
  int64_t line_number() const { return line_number_; }
  const InputFile& file() const { return file_; }

  /// A word of this line as a number that is finite in `dtype`. `what` names it in the error.
  double real(std::string_view word, std::string_view what, DType dtype) const;
  [[noreturn]] void fail(std::string_view cause) const { file_.fail_at(line_number_, cause); }

 private:
  /// Drops what has been read, and appends more of the file.
  void refill();
  std::string decode(std::string_view bytes);

  InputFile file_;
  std::unique_ptr<void, int (*)(iconv_t)> decoder_{nullptr, iconv_close};
  InterruptTimer timer_;
  std::string buffer_, undecoded_;
  std::string_view line_;
  size_t position_ = 0;
  bool is_exhausted_ = false;
  int64_t line_number_ = 0;
};

/// The last is the end-of-file mark of DOS.
inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\x1a'; }

/// Removes no-break spaces too.
std::string_view trim(std::string_view text);
std::vector<std::string_view> split_words(std::string_view text);
/// Only ASCII changes, whatever the locale.
std::string upper_case(std::string_view text);
/// Whether `word` is in a list of upper-case words with blanks between them, in any case.
bool is_one_of(std::string_view word, std::string_view list);

}  // namespace treadle::detail
