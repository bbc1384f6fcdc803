#pragma once

#include "algorithms/axes/lines.hpp"

namespace treadle::detail {

/// How chunked schedules go down the columns of a patch, keeping a row of running values.
class ColumnSweep {
 public:
  /// Gives the running value that follows an item.
  using Step = std::function<Value(const Value& running, const Index& index)>;

  /// `stacked` whole rows count as one, with a running value for each of their items.
  ColumnSweep(Call& call, const Cut& cut, const Patches& patches, int64_t stacked = 1);

  /// While tracing: takes each column's items in order, from `first_row` on.
  void operator()(const Patch& patch, const Value& first_row, const Var& running, const Step& step) const;

  const Call::ScalarArgument stacked;

 private:
  const Call& call_;
  const Patches& patches_;
  bool is_narrow_;
};

}  // namespace treadle::detail
