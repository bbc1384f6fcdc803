#pragma once

#include <deque>

#include "io/text.hpp"

// The rows of a table, and their cells.
namespace treadle::detail {

using Cells = std::vector<std::string_view>;

/// Splits at `delimiter`, or at runs of blanks if it is ' ', except within quotes. The cells are trimmed, and lose
/// their outer quotes.
void split_cells(std::string_view text, char delimiter, Cells& cells);
Cells split_cells(std::string_view text, char delimiter);
/// The same, less a last comment that starts with a blank and '#'.
void split_row(std::string_view text, char delimiter, Cells& cells);
/// A cell's text with single quotes for its doubled ones.
std::string unescaped(std::string_view cell);

struct SampledRow {
  int64_t line;
  std::string text;
  /// The last few since the row before, with their marks.
  std::vector<std::string> comments;
};

/// Reads what is neither blank, a comment nor a rule. A row goes on over line ends within quotes.
class RowReader {
 public:
  /// Reads ahead, past the first `skipped` lines.
  RowReader(LineReader& lines, int64_t skipped);

  /// The first rows, until next() is called.
  const std::deque<SampledRow>& sample() const { return sample_; }
  /// What a first line like Excel's "sep=;" says.
  std::optional<char> declared_delimiter() const { return declared_; }

  /// Starts with the rows of the sample, and returns false at the end of the file.
  bool next();
  std::string_view text() const { return text_; }
  int64_t line() const { return line_; }
  const File& file() const { return lines_.file(); }
  [[noreturn]] void fail(std::string_view cause) const { file().fail_at(line_, cause); }

 private:
  bool read_row(std::vector<std::string>* comments);
  void join_quoted_lines();

  LineReader& lines_;
  std::deque<SampledRow> sample_;
  std::optional<char> declared_;
  std::string held_;
  std::string_view text_;
  int64_t line_ = 0;
};

/// A comment without the marks that start it.
std::string_view comment_text(std::string_view comment);

}  // namespace treadle::detail
