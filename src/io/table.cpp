#include "array/host_reals.hpp"
#include "core/fail.hpp"
#include "io/delimiter.hpp"
#include "io/frames.hpp"
#include "io/table_reader.hpp"

namespace treadle::detail {
namespace {

const io::Dialect& checked_dialect(const File& file, const io::Dialect& dialect) {
  if (const char c = dialect.delimiter.value_or(',');
      is_digit(c) || is_letter(c) || std::string_view("\"+-.#\r\n").find(c) != std::string_view::npos) {
    fail<ValueError>("{}: `delimiter` cannot be {}; use a mark like ',' or ';', a tab or a blank", file.label(),
                     excerpt({&c, 1}));
  }
  if (const char c = dialect.decimal.value_or('.'); c != '.' && c != ',') {
    fail<ValueError>("{}: `decimal` is {}; it must be '.' or ','", file.label(), excerpt({&c, 1}));
  }
  if (dialect.skiprows < 0)
    fail<ValueError>("{}: `skiprows` is {}; it cannot be negative", file.label(), dialect.skiprows);
  if (const int64_t most = dialect.max_rows.value_or(0); most < 0) {
    fail<ValueError>("{}: `max_rows` is {}; it cannot be negative", file.label(), most);
  }
  return dialect;
}

/// Whether a cell starts one of the rows that people put below a table.
bool names_a_summary(std::string_view cell) {
  if (cell.size() < 3 || !is_letter(cell[0])) return false;
  if (cell.ends_with(':')) cell.remove_suffix(1);
  const char initial = static_cast<char>(cell[0] & ~0x20);
  return std::string_view("TSMAG").find(initial) != std::string_view::npos &&
         (is_one_of(cell, "TOTAL TOTALS SUM SUMME SUBTOTAL MEAN AVERAGE") || upper_case(cell) == "GRAND TOTAL");
}

}  // namespace

TableReader::TableReader(LineReader& lines, const io::Dialect& dialect)
    : dialect_(checked_dialect(lines.file(), dialect)),
      rows_(lines, dialect.skiprows),
      layout_(find_table_layout(rows_, dialect)) {}

bool TableReader::counts_rows(size_t column) const {
  std::optional<int64_t> previous;
  const size_t end = std::min(rows_.sample().size(), layout_.rows_above + 10);
  for (size_t row = layout_.rows_above; row < end; ++row) {
    const Cells cells = split_cells(rows_.sample()[row].text, layout_.delimiter);
    const auto count = column < cells.size() ? parse_count(cells[column]) : std::nullopt;
    if (!count || (previous ? *count - 1 != *previous : *count > 1) ||
        std::ranges::count_if(cells, [](auto cell) { return parse_integer(cell).has_value(); }) > 1) {
      return false;
    }
    previous = count;
  }
  return end > layout_.rows_above + 1;
}

void TableReader::read(Request& request) {
  for (size_t row = 0; row < layout_.rows_above; ++row) rows_.next();
  for (; row_count_ != dialect_.max_rows && rows_.next(); ++row_count_) {
    split_row(rows_.text(), layout_.delimiter, cells_);
    if (cells_.size() != layout_.headings.size()) check_width();
    if (row_count_ > 0 && !dialect_.max_rows && names_a_summary(cells_[0])) {
      rows_.fail(
          fmt::format("the row {} may sum up the others; set `max_rows` to {} to stop before it, or to more to read it",
                      excerpt(cells_[0]), row_count_));
    }
    for (Group& group : request.groups) {
      for (const size_t column : group.columns) group.values.push_back(number(column, request));
    }
    if (request.label_column) request.labels.push_back(unescaped(cells_[*request.label_column]));
  }
  // Semicolons come from the places where points separate thousands.
  if (precedent_ && precedent_->numeral.is_doubtful &&
      (precedent_->numeral.decimal == ',' || layout_.delimiter == ';')) {
    rows_.file().fail_at(
        precedent_->line,
        fmt::format("{} may have decimals or thousands, and no other number shows which; set `decimal` to '.' or ','",
                    excerpt(precedent_->text)));
  }
}

void TableReader::check_width() const {
  const size_t width = layout_.headings.size();
  size_t filled = cells_.size();
  while (filled > width && cells_[filled - 1].empty()) --filled;
  if (filled == width) return;
  rows_.fail(fmt::format("{} has {} cell{} between {}, but the table has {}{}", excerpt(rows_.text()), filled,
                         filled == 1 ? "" : "s", describe_delimiter(layout_.delimiter), width, way_to_skip()));
}

double TableReader::number(size_t column, const Request& request) {
  const std::optional<Numeral> numeral = parse_numeral(cells_[column], dialect_.decimal);
  if (!numeral) {
    if (cells_[column].empty()) refuse_cell(column, "; fill it in, or leave it out of `columns`");
    if (layout_.headings[column].has_labels) refuse_cell(column, ", and that column has only text");
    if (parse_numeral(cells_[column])) refuse_cell(column, ", which is not a number with that `decimal`");
    // Among numbers, the cell is at fault rather than the row.
    const bool is_stray = RowPattern(rows_.text(), layout_.delimiter).count(RowPattern::number) == 0;
    const bool may_be_title = row_count_ == 0 && layout_.rows_above == 0;
    refuse_cell(column, ", which is not a number" + (is_stray || may_be_title ? way_to_skip() : ""));
  }
  if (request.must_be_finite && !std::isfinite(numeral->value)) refuse_cell(column, ", which is not a finite number");
  if (overflows(numeral->value, request.dtype))
    refuse_cell(column, ", which is too large for float32; read the file as float64");
  if (numeral->decimal != '\0' && !dialect_.decimal) note_decimal_mark(*numeral, column);
  return numeral->value;
}

void TableReader::note_decimal_mark(const Numeral& numeral, size_t column) {
  if (precedent_ && precedent_->numeral.decimal != numeral.decimal) {
    refuse_cell(
        column,
        fmt::format(", but line {} has {}; if one of these marks separates thousands, set `decimal` to the other",
                    precedent_->line, excerpt(precedent_->text)));
  }
  if (!precedent_ || (precedent_->numeral.is_doubtful && !numeral.is_doubtful)) {
    precedent_ = {numeral, std::string(cells_[column]), rows_.line()};
  }
}

void TableReader::refuse_cell(size_t column, std::string_view cause) const {
  const std::string_view cell = cells_[column];
  rows_.fail(fmt::format("{} is {}{}", describe_column(layout_.headings, column),
                         cell.empty() ? "empty" : excerpt(cell), cause));
}

std::string TableReader::way_to_skip() const {
  if (row_count_ == 0) return fmt::format("; if the table starts below, set `skiprows` to {}", rows_.line());
  return fmt::format("; if the table ends above, set `max_rows` to {}", row_count_);
}

}  // namespace treadle::detail

namespace treadle::io {

Table read_table(const std::filesystem::path& path, const TableOptions& options) {
  detail::LineReader lines("read_table", path);
  detail::require_real_dtype(lines.file(), options.dtype);
  detail::TableReader reader(lines, options.dialect);
  const std::vector<detail::Heading>& headings = reader.layout().headings;

  detail::TableReader::Request request{.dtype = options.dtype};
  request.groups.resize(1);
  auto& [columns, values] = request.groups[0];
  for (const Column& column : options.columns) columns.push_back(find_column(lines.file(), headings, column));
  for (size_t column = 0; options.columns.empty() && column < headings.size(); ++column) {
    if (headings[column].has_numbers) columns.push_back(column);
  }
  if (columns.empty()) lines.file().fail("it has no rows of numbers below its header");
  reader.read(request);

  const int64_t width = std::ssize(columns);
  Table table{detail::upload_reals(values, {std::ssize(values) / width, width}, options.dtype, options.device)};
  for (const size_t column : columns) {
    table.names.push_back(headings[column].name);
    table.units.push_back(headings[column].unit);
  }
  return table;
}

}  // namespace treadle::io
