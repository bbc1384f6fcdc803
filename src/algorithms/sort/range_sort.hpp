#pragma once

#include "algorithms/sort/key.hpp"

namespace treadle::detail {

/// Memory for keys and their values, in traced code. Column 0 holds the keys.
struct Rows {
  /// Dense columns, seen from row `first` on.
  static Rows in(std::span<const Call::ArrayArgument> columns, const Value& first);

  size_t columns;
  std::function<Value(size_t column, const Value& row)> read;
  std::function<void(size_t column, const Value& row, const Value& value)> write;
};

/// Traces a stable sort of some rows by one work-item, which is fastest while they fit its cache. It overwrites the
/// same rows of `scratch`. The type `counter` must hold their number.
void sort_range(const KeyCoder& coder, const Rows& rows, const Rows& scratch, const Value& begin, const Value& end,
                DType counter);

}  // namespace treadle::detail
