#pragma once

#include "algorithms/matrix/slabs.hpp"

namespace treadle::detail::matrix {

/// A work-item's sums of a tile: runs of rows and of columns, which take turns with those of the others.
class Patch {
 public:
  Patch(const Product& product, const Tile& tile, const Slabs& left, const Slabs& right);

  /// The terms that one call of `advance` takes.
  int step() const { return tile_.uses_matrix_units ? 4 : 1; }
  /// Starts to load the operands of a step from local memory.
  void load(const Value& slab, int term);
  /// Does that too, and meanwhile multiplies the operands that were loaded before.
  void advance(const Value& slab, int term);

  /// `run` is what Addressing::find_runs gave for the result's columns.
  void write(const Product::Share& share, const Value& first_row, const Value& first_column, int run) const;

 private:
  using Operands = std::vector<Parts>;

  void multiply(const Operands& left, const Operands& right) const;
  void multiply_in_units(const Operands& left, const Operands& right) const;
  Parts sum_at(const Value& slot) const;

  const Product& product_;
  const Tile& tile_;
  const Slabs &left_, &right_;
  Var sums_;
  /// Its turn among the work-items down the tile and across it. With matrix units, it loads other columns than it sums,
  /// and only one term of each step.
  Value row_, column_, loaded_column_, term_;
  /// The loaded elements of the left and the right operand, part by part.
  std::array<std::vector<std::vector<Var>>, 2> loaded_;
};

}  // namespace treadle::detail::matrix
