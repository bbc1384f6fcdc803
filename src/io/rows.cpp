#include "io/rows.hpp"

#include <algorithm>
#include <utility>

namespace treadle::detail {
namespace {

constexpr size_t sampled_rows = 1000, kept_comments = 8;
constexpr int max_lines_in_row = 100;

/// The quote that closes the one at `open`, or `end`. A doubled quote stands for itself.
const char* closing_quote(const char* open, const char* end) {
  for (const char* at = open + 1; at < end; ++at) {
    if (*at == '"' && (++at == end || *at != '"')) return at - 1;
  }
  return end;
}

bool has_open_quote(std::string_view text) {
  const char* const end = text.data() + text.size();
  for (size_t open = text.find('"'); open != text.npos; open = text.find('"', open + 1)) {
    if (open > 0 && std::string_view(",;| \t").find(text[open - 1]) == text.npos) continue;
    open = closing_quote(&text[open], end) - text.data();
    if (open == text.size()) return true;
  }
  return false;
}

/// Spreadsheets start their errors with '#' too, and those stand in rows of data.
bool is_comment_line(std::string_view text) {
  if (text[0] != '#') return text[0] == '%' || text[0] == '!' || text[0] == '@' || text.starts_with("//");
  const std::string_view word = text.substr(0, text.find_first_of(",; \t"));
  if (word.ends_with("###")) return !std::ranges::any_of(text, is_digit) || std::ranges::any_of(text, is_letter);
  const bool is_error = word.size() > 3 && (word.ends_with('!') || word.ends_with('?')) && word == upper_case(word);
  return !is_error && !is_one_of(word, "#N/A #NV #N/D #N/B");
}

/// Nothing but delimiters, as a spreadsheet saves an empty row, or a line drawn across the table.
bool is_empty_row(std::string_view text) {
  if (is_digit(text.back())) return false;
  const auto has_only = [&](std::string_view marks) { return text.find_first_not_of(marks) == text.npos; };
  return has_only(",;|\" \t") ||
         (has_only(",;|\" \t-=_+:") && (text.find("---") != text.npos || text.find("===") != text.npos));
}

}  // namespace

void split_cells(std::string_view text, char delimiter, Cells& cells) {
  cells.clear();
  const bool by_blanks = delimiter == ' ';
  const char *at = text.data(), *const end = at + text.size();
  for (;; ++at) {
    while (at < end && is_blank(*at) && (by_blanks || *at != delimiter)) ++at;
    if (by_blanks && at == end) return;
    const char* const first = at;
    const char* const quote = at < end&&* at == '"' ? at = closing_quote(at, end) : nullptr;
    while (at < end && *at != delimiter && !(by_blanks && is_blank(*at))) ++at;
    const std::string_view cell = trim({first, at});
    const bool is_quoted = quote != nullptr && quote == &cell.back();
    cells.push_back(is_quoted ? trim({first + 1, quote}) : cell);
    if (at == end) return;
  }
}

Cells split_cells(std::string_view text, char delimiter) {
  Cells cells;
  split_cells(text, delimiter, cells);
  return cells;
}

void split_row(std::string_view text, char delimiter, Cells& cells) {
  for (size_t mark = text.find('#', 1); mark != text.npos; mark = text.find('#', mark + 1)) {
    if (!is_blank(text[mark - 1]) || !is_comment_line(text.substr(mark)) || has_open_quote(text.substr(0, mark)))
      continue;
    // Between delimiters, "sample #4" is a label.
    const std::string_view rest = text.substr(mark);
    if (delimiter == ' ' || rest.starts_with("# ") || rest.find(delimiter) == rest.npos) text = text.substr(0, mark);
  }
  split_cells(text, delimiter, cells);
}

std::string unescaped(std::string_view cell) {
  std::string text(cell);
  for (size_t at = text.find("\"\""); at != text.npos; at = text.find("\"\"", at + 1)) text.erase(at, 1);
  return text;
}

std::string_view comment_text(std::string_view comment) {
  return comment.substr(std::min(comment.find_first_not_of("#%!@/"), comment.size()));
}

RowReader::RowReader(LineReader& lines, int64_t skipped) : lines_(lines) {
  while (lines.line_number() < skipped && lines.next()) continue;
  std::vector<std::string> comments;
  while (sample_.size() < sampled_rows && read_row(&comments)) {
    if (line_ == 1 && text_.size() == 5 && upper_case(text_).starts_with("SEP=")) {
      declared_ = text_.back();
    } else {
      sample_.push_back({line_, std::string(text_), std::exchange(comments, {})});
    }
  }
}

bool RowReader::next() {
  if (sample_.empty()) return read_row(nullptr);
  text_ = held_ = std::move(sample_.front().text);
  line_ = sample_.front().line;
  sample_.pop_front();
  return true;
}

bool RowReader::read_row(std::vector<std::string>* comments) {
  while (lines_.next()) {
    const std::string_view text = trim(lines_.line());
    if (text.empty() || is_empty_row(text)) continue;
    if (!is_comment_line(text)) {
      text_ = lines_.line();
      line_ = lines_.line_number();
      if (has_open_quote(text_)) join_quoted_lines();
      return true;
    }
    if (comments == nullptr) continue;
    if (comments->size() == kept_comments) comments->erase(comments->begin());
    comments->emplace_back(text);
  }
  return false;
}

void RowReader::join_quoted_lines() {
  held_ = text_;
  for (int count = 1; has_open_quote(held_); ++count) {
    if (count == max_lines_in_row || !lines_.next()) fail("a quote on this line is not closed");
    (held_ += ' ') += lines_.line();
  }
  text_ = held_;
}

}  // namespace treadle::detail
