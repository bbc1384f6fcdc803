#pragma once

#include "io/numerals.hpp"
#include "io/table_layout.hpp"

namespace treadle::detail {

/// Finds the layout of a table, and then reads the columns that its user picks from the headings.
class TableReader {
 public:
  /// Columns that go into one array, in row-major order.
  struct Group {
    std::vector<size_t> columns;
    std::vector<double> values;
  };

  struct Request {
    std::vector<Group> groups;
    DType dtype;
    bool must_be_finite = false;
    /// A column to keep as text.
    std::optional<size_t> label_column;
    std::vector<std::string> labels;
  };

  /// Throws ValueError for a dialect that makes no sense.
  TableReader(LineReader& lines, const io::Dialect& dialect);

  const TableLayout& layout() const { return layout_; }
  /// Whether a column's first cells are integers that rise by 1, while the other numbers have decimals.
  bool counts_rows(size_t column) const;
  /// Fills in the values and labels. It can be called once.
  void read(Request& request);

 private:
  /// The first number that had a decimal mark, or a later one if that was doubtful.
  struct Precedent {
    Numeral numeral;
    std::string text;
    int64_t line;
  };

  void check_width() const;
  double number(size_t column, const Request& request);
  void note_decimal_mark(const Numeral& numeral, size_t column);
  [[noreturn]] void refuse_cell(size_t column, std::string_view cause) const;
  /// How to leave out the current row, if it is at an end of the table.
  std::string way_to_skip() const;

  io::Dialect dialect_;
  RowReader rows_;
  TableLayout layout_;
  Cells cells_;
  int64_t row_count_ = 0;
  std::optional<Precedent> precedent_;
};

}  // namespace treadle::detail
