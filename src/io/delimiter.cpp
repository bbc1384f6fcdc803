#include "io/delimiter.hpp"

#include <map>
#include <set>

#include "core/fail.hpp"
#include "io/headings.hpp"
#include "io/numerals.hpp"

namespace treadle::detail {
namespace {

bool is_numeral(std::string_view cell) { return parse_numeral(cell).has_value(); }

RowPattern::Cell kind_of_cell(std::string_view cell) {
  if (cell.empty()) return RowPattern::empty;
  if (is_numeral(cell)) return RowPattern::number;
  // "Na" is sodium.
  if (cell == "NA" || is_one_of(cell, "N/A NULL NONE") ||
      (cell.size() > 1 && cell[0] == '#' && cell == upper_case(cell))) {
    return RowPattern::broken;
  }
  const auto first = std::ranges::find_if(cell, [](char c) { return is_letter(c) || is_digit(c); });
  if (first != cell.end()) return is_digit(*first) ? RowPattern::broken : RowPattern::text;
  return cell.find_first_not_of("*-?#.") == cell.npos ? RowPattern::broken : RowPattern::text;
}

/// The digits within the cells that are numbers.
int64_t digits_in_numbers(const Cells& cells) {
  int64_t digits = 0;
  for (const std::string_view cell : cells) digits += is_numeral(cell) ? std::ranges::count_if(cell, is_digit) : 0;
  return digits;
}

/// Tabs and blanks are one candidate here.
char delimiter_of_row(std::string_view row) {
  char best = ' ';
  int64_t most = 0;
  Cells cells;
  for (const char delimiter : {';', '|', '\t', ','}) {
    split_row(row, delimiter, cells);
    const int64_t digits = cells.size() > 1 ? digits_in_numbers(cells) : 0;
    if (digits <= most) continue;
    best = delimiter;
    most = digits;
  }
  if (most > 0 && best != ',') return best == '\t' ? ' ' : best;
  // In "1,5 2,5", they are decimal commas. A word with a blank was quoted.
  split_row(row, ' ', cells);
  const auto is_whole = [](std::string_view word) {
    return word.find_first_of(",;") == word.npos || is_numeral(word) || word.find(' ') != word.npos;
  };
  if (cells.size() > 1 && std::ranges::all_of(cells, is_whole)) return ' ';
  if (most > 0) return best;
  // "1.5 nm, 2 nm" is a broken row with commas, and not a sound one with blanks.
  for (const char delimiter : {';', ','}) {
    const RowPattern pattern(row, delimiter);
    if (pattern.count(RowPattern::broken) + pattern.count(RowPattern::number) > 1) return delimiter;
  }
  return ' ';
}

/// Tabs may divide cells, which can then be empty or hold blanks, or they may just align them.
bool tabs_divide_cells(const std::deque<SampledRow>& sample) {
  std::set<size_t> widths_by_tabs, widths_by_blanks;
  for (const SampledRow& row : sample) {
    const RowPattern by_tabs(row.text, '\t'), by_blanks(row.text, ' ');
    if (by_blanks.count(RowPattern::number) == 0) continue;
    for (const std::string_view cell : split_cells(row.text, '\t')) {
      const RowPattern words(cell, ' ');
      if (words.count(RowPattern::number) > 1 && words.count(RowPattern::text) == 0 && !is_numeral(cell)) return false;
    }
    if (by_tabs.cell_count < 2 || by_tabs.count(RowPattern::number) == 0) continue;
    widths_by_tabs.insert(by_tabs.cell_count);
    widths_by_blanks.insert(by_blanks.cell_count);
  }
  return widths_by_tabs.size() == 1 || widths_by_blanks.size() > 1;
}

char elect_delimiter(const std::deque<SampledRow>& sample) {
  // Titles have a vote too, but they are few, and have few numbers.
  std::map<char, int64_t> votes;
  for (const SampledRow& row : sample) {
    const char delimiter = delimiter_of_row(row.text);
    const RowPattern pattern(row.text, delimiter);
    const int64_t numbers = pattern.count(RowPattern::number) + pattern.count(RowPattern::broken);
    votes[delimiter] +=
        delimiter == ' ' && pattern.count(RowPattern::text) > numbers ? std::min<int64_t>(numbers, 1) : 2 * numbers;
  }
  char best = ' ';
  for (const char delimiter : {',', ';', '|'}) best = votes[delimiter] > votes[best] ? delimiter : best;
  return best == ' ' && tabs_divide_cells(sample) ? '\t' : best;
}

/// Rows like "1,5" are two columns of integers or one of decimals. Only a header tells.
char settle_lone_commas(const RowReader& rows) {
  const SampledRow *first = nullptr, *above = nullptr;
  for (const SampledRow& row : rows.sample()) {
    if (RowPattern(row.text, ',').count(RowPattern::number) == 0) {
      above = first ? above : &row;
    } else if (!parse_numeral(trim(row.text)) || row.text.find('.') != row.text.npos) {
      return ',';
    } else if (!first) {
      first = &row;
    }
  }
  if (!first) return ',';
  const std::string_view header = !first->comments.empty() ? first->comments.back()
                                  : above                  ? std::string_view(above->text)
                                                           : "";
  if (header.find(',') != header.npos || mentions_axes(header)) return ',';
  rows.file().fail_at(first->line,
                      fmt::format("{} may be two numbers, or one with a decimal comma; set `delimiter` or `decimal`",
                                  excerpt(first->text)));
}

}  // namespace

RowPattern::RowPattern(std::string_view row, char delimiter) {
  Cells cells;
  split_row(row, delimiter, cells);
  cell_count = cells.size();
  for (const std::string_view cell : cells) kinds.push_back(kind_of_cell(cell));
  kinds.resize(kinds.find_last_not_of(empty) + 1);
}

char choose_delimiter(const RowReader& rows, const io::Dialect& dialect) {
  if (const auto given = dialect.delimiter ? dialect.delimiter : rows.declared_delimiter()) return *given;
  const char delimiter = elect_delimiter(rows.sample());
  if (delimiter != ',' || dialect.decimal == '.') return delimiter;
  if (!dialect.decimal) return settle_lone_commas(rows);
  // Decimal commas between commas need quotes.
  return rows.sample().back().text.find('"') == std::string::npos ? ' ' : ',';
}

std::string describe_delimiter(char delimiter) {
  switch (delimiter) {
    case ' ': return "blanks";
    case '\t': return "tabs";
    case ',': return "commas";
    case ';': return "semicolons";
    default: return excerpt({&delimiter, 1});
  }
}

}  // namespace treadle::detail
