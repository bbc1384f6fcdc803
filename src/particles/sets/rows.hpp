#pragma once

#include <span>

#include "treadle/array/source.hpp"

// Moving the rows of many arrays together.
namespace treadle::detail {

/// Two contiguous arrays with the same type and length of row, which do not overlap.
struct RowMove {
  Array to, from;
  /// Whether `from` is one row that serves for all.
  bool repeats = false;
};

/// `to[j] = from[rows[j]]` for each move. The rows are int64s that have been checked, as many as each `to` has.
/// Bytes move as they are, so a kernel depends only on the sizes of the rows. One takes as many moves as its arguments
/// have room for.
void move_rows(std::string_view operation, std::span<const RowMove> moves, const Source& rows);

}  // namespace treadle::detail
