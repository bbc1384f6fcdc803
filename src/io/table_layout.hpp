#pragma once

#include "io/headings.hpp"

namespace treadle::detail {

/// Where a table's numbers are, as its first rows show.
struct TableLayout {
  char delimiter;
  /// One for each cell of a row, less the last empty ones.
  std::vector<Heading> headings;
  /// Such a header may be prose that happens to have a word for each column.
  bool is_header_a_comment = false;
  /// The rows of titles, names and units.
  size_t rows_above = 0;
};

/// Throws FileError rather than skip a row that might be data, or ignore one that might name the columns.
TableLayout find_table_layout(const RowReader& rows, const io::Dialect& dialect);

}  // namespace treadle::detail
