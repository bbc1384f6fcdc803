#include "io/table_layout.hpp"

#include <map>
#include <set>

#include "core/fail.hpp"
#include "io/delimiter.hpp"
#include "io/numerals.hpp"

namespace treadle::detail {
namespace {

using Names = std::vector<std::string>;

size_t filled_width(const Names& names) {
  size_t width = names.size();
  while (width > 0 && names[width - 1].empty()) --width;
  return width;
}

/// The body of a table is the rows of the pattern that holds most numbers. The rest is judged by its likeness to them.
class LayoutFinder {
 public:
  LayoutFinder(const RowReader& rows, const io::Dialect& dialect, char delimiter)
      : file_(rows.file()), sample_(rows.sample()), dialect_(dialect), layout_{delimiter} {
    std::map<std::string, int64_t> weights;
    int64_t heaviest = 0;
    for (const SampledRow& row : sample_) {
      const RowPattern& pattern = patterns_.emplace_back(row.text, delimiter);
      const int64_t weight = weights[pattern.kinds] +=
          2 * pattern.count(RowPattern::number) + pattern.count(RowPattern::broken);
      if (weight < heaviest) continue;
      heaviest = weight;
      first_ = std::ranges::find(patterns_, pattern.kinds, &RowPattern::kinds) - patterns_.begin();
    }
    if (heaviest == 0)
      file_.fail(sample_.empty() ? "it has no rows of numbers" : "it has only text, and no rows of numbers");
  }

  TableLayout find() && {
    if (dialect_.header != false && !take_header()) {
      skip_titles();
      if (!take_commented_header()) dialect_.header ? force_header() : refuse_numbered_header();
    }
    make_headings();
    return std::move(layout_);
  }

 private:
  const RowPattern& body() const { return patterns_[first_]; }
  bool by_blanks() const { return layout_.delimiter == ' '; }
  Names names_of(size_t row) const { return split_headings(sample_[row].text, layout_.delimiter); }
  [[noreturn]] void fail(size_t row, std::string_view cause) const { file_.fail_at(sample_[row].line, cause); }

  /// Below text, a row of dashes gives the columns no units.
  bool is_text(size_t row) const {
    if (patterns_[row].count(RowPattern::number) > 0) return false;
    if (patterns_[row].count(RowPattern::text) > 0) return true;
    return row > 0 && patterns_[row - 1].count(RowPattern::text) > 0 && are_units(names_of(row)) &&
           sample_[row].text.find_first_not_of("-,;|\" \t") == std::string::npos;
  }

  /// A spreadsheet pads a title to the table's width.
  bool fits(const Names& names) const {
    const size_t width = filled_width(names);
    return names.size() >= body().kinds.size() && width <= body().cell_count && (width > 1 || body().kinds.size() == 1);
  }

  /// The body's numeric columns, and how many of them have a number in this row.
  std::pair<size_t, size_t> likeness(size_t row) const {
    size_t columns = 0, shared = 0;
    for (size_t column = 0; column < body().kinds.size(); ++column) {
      columns += body().is_numeric(column);
      shared += body().is_numeric(column) && patterns_[row].is_numeric(column);
    }
    return {columns, shared};
  }

  bool may_be_data(size_t row) const {
    const auto [columns, shared] = likeness(row);
    const size_t words = patterns_[row].count(RowPattern::text), width = body().kinds.size();
    if (words == 0 || shared == columns) return true;
    return shared > 0 && words <= width && (2 * shared >= columns || patterns_[row].kinds.size() == width);
  }

  /// Names that hold blanks can be told apart if more blanks stand between them.
  std::optional<Names> header_in(size_t row) const {
    if (Names names = names_of(row); fits(names)) return names;
    if (!by_blanks() && layout_.delimiter != '\t') return std::nullopt;
    std::string text = sample_[row].text;
    for (size_t at = text.find("  "); at != text.npos; at = text.find("  ", at)) text[at] = '\t';
    Names names = split_headings(text, '\t');
    std::erase(names, "");
    return names.size() == body().kinds.size() ? std::optional(names) : std::nullopt;
  }

  /// Takes the last row of text above the body, or the one above that if it is a row of units.
  bool take_header() {
    size_t end = first_;
    while (end > 0 && !is_text(end - 1)) --end;
    const std::optional<Names> lower = end > 0 ? header_in(end - 1) : std::nullopt;
    if (!lower) return false;
    names_ = *lower;
    size_t top = end - 1;
    if (const std::optional<Names> upper = top > 0 && is_text(top - 1) ? header_in(top - 1) : std::nullopt) {
      if (are_units(*lower)) {
        units_ = std::exchange(names_, *upper);
        --top;
      } else if (mentions_axes(sample_[top - 1].text) && !mentions_axes(sample_[top].text)) {
        fail(top,
             fmt::format("{} follows the header, but has no numbers and no known units; correct it, or start it with #",
                         excerpt(sample_[top].text)));
      }
    }
    for (size_t row = 0; row < top; ++row) {
      const auto [columns, shared] = likeness(row);
      if (shared < columns || is_text(row)) continue;
      fail(row, fmt::format("these numbers come before the header on line {}; skip them with `skiprows`",
                            sample_[top].line));
    }
    layout_.rows_above = end;
    return true;
  }

  /// Unlike names, units repeat.
  static bool are_units(Names cells) {
    std::erase(cells, "");
    const bool repeats = std::set(cells.begin(), cells.end()).size() < cells.size();
    return std::ranges::none_of(cells, axis_named) &&
           (repeats || 2 * std::ranges::count_if(cells, is_unit) > std::ssize(cells));
  }

  void skip_titles() {
    for (size_t& row = layout_.rows_above; row < first_ && !may_be_data(row); ++row) {
      const size_t width = filled_width(names_of(row));
      const bool is_last = row + 1 == first_;
      if (dialect_.header && fits(names_of(row))) return;
      if (!mentions_axes(sample_[row].text) && (by_blanks() || width < 2 || !is_last || !is_text(row))) continue;
      fail(row, fmt::format("{} looks like a header, but does not fit the {} cells between {} on line {}; set "
                            "`delimiter`, or skip it with `skiprows`",
                            excerpt(sample_[row].text), body().kinds.size(), describe_delimiter(layout_.delimiter),
                            sample_[first_].line));
    }
  }

  /// NumPy and gnuplot put the header in a comment, with a delimiter of its own.
  bool take_commented_header() {
    const std::vector<std::string>& comments = sample_[layout_.rows_above].comments;
    for (auto comment = comments.rbegin(); comment != comments.rend(); ++comment) {
      if (comment != comments.rbegin() && !mentions_axes(*comment)) continue;
      // "#" may name the first column, and a word like "columns:" may come before the names.
      const std::string_view text = comment_text(*comment), tail = text.substr(text.find(": ") + 1);
      for (const std::string_view part : {text, tail, std::string_view(*comment)}) {
        for (const char delimiter : {layout_.delimiter, ',', ';', ' '}) {
          const Names names = split_headings(trim(part), delimiter);
          const bool is_prose = part.starts_with("# ") && !mentions_axes(part);
          if (is_prose || !fits(names) || RowPattern(part, delimiter).count(RowPattern::number) > 0) continue;
          if (!layout_.is_header_a_comment || mentions_axes(part)) names_ = names;
          layout_.is_header_a_comment = true;
          if (mentions_axes(part)) return true;
        }
      }
    }
    return layout_.is_header_a_comment;
  }

  void force_header() {
    size_t& row = layout_.rows_above;
    while (row < first_ && !fits(names_of(row))) ++row;
    names_ = names_of(row++);
  }

  /// pandas numbers the columns that have no names.
  void refuse_numbered_header() const {
    const size_t row = layout_.rows_above;
    const Names names = names_of(row);
    if (names.size() < 2 || row + 1 == sample_.size()) return;
    const Names next = names_of(row + 1);
    for (size_t column = 0; column < names.size(); ++column) {
      if (names[column] != std::to_string(column) || column >= next.size() || parse_integer(next[column])) return;
    }
    fail(row,
         fmt::format("{} may be a header or a row of numbers; say which with `header`", excerpt(sample_[row].text)));
  }

  void make_headings() {
    std::vector<std::set<char>> kinds(std::max(filled_width(names_), body().kinds.size()));
    for (size_t row = layout_.rows_above; row < sample_.size(); ++row) {
      const std::string& cells = patterns_[row].kinds;
      // The body may leave its last cells empty.
      if (cells.size() <= body().cell_count) kinds.resize(std::max(kinds.size(), cells.size()));
      for (size_t column = 0; column < std::min(cells.size(), kinds.size()); ++column)
        kinds[column].insert(cells[column]);
    }
    for (size_t column = 0; column < kinds.size(); ++column) {
      Heading& heading = layout_.headings.emplace_back(Heading::parse(column < names_.size() ? names_[column] : ""));
      if (column < units_.size() && heading.unit.empty()) {
        const Heading unit = Heading::parse(units_[column]);
        heading.unit = unit.name.empty() ? unit.unit : unit.text;
      }
      // Among text, a cell like "1HB" is a label, and not a broken number.
      const std::set<char>& seen = kinds[column];
      heading.has_labels = seen.contains(RowPattern::text) && !seen.contains(RowPattern::number);
      heading.has_numbers =
          !heading.has_labels && (seen.contains(RowPattern::number) || seen.contains(RowPattern::broken));
    }
  }

  const File& file_;
  const std::deque<SampledRow>& sample_;
  const io::Dialect& dialect_;
  std::vector<RowPattern> patterns_;
  /// The first row of the body.
  size_t first_ = 0;
  Names names_, units_;
  TableLayout layout_;
};

}  // namespace

TableLayout find_table_layout(const RowReader& rows, const io::Dialect& dialect) {
  return LayoutFinder(rows, dialect, choose_delimiter(rows, dialect)).find();
}

}  // namespace treadle::detail
