#pragma once

#include <algorithm>

#include "io/rows.hpp"
#include "treadle/io/table.hpp"

namespace treadle::detail {

/// What each cell of a row holds, without the last empty ones.
struct RowPattern {
  /// `broken` is what stands where a number should, such as "1.5 nm", "N/A" or "****".
  enum Cell : char { empty = '-', number = 'n', broken = 'b', text = 't' };

  RowPattern(std::string_view row, char delimiter);

  int64_t count(Cell kind) const { return std::ranges::count(kinds, kind); }
  bool is_numeric(size_t column) const {
    return column < kinds.size() && (kinds[column] == number || kinds[column] == broken);
  }

  std::string kinds;
  /// With the last empty ones.
  size_t cell_count;
};

/// The one that is given, or else that best divides the sample into numbers: ';', ',', '|', a tab, or ' ' for runs of
/// blanks.
char choose_delimiter(const RowReader& rows, const io::Dialect& dialect);

/// Such as "commas", for messages.
std::string describe_delimiter(char delimiter);

}  // namespace treadle::detail
