#include "algorithms/matrix/patch.hpp"

#include <bit>

namespace treadle::detail::matrix {
namespace {

/// Where a work-item's element number `own` lies in the tile, if `workers` take turns at runs of `run`.
Value position_in_tile(const Value& own, const Value& worker, int workers, int run) {
  return (own & -run) * workers + worker * run + (own & (run - 1));
}

}  // namespace

Patch::Patch(const Product& product, const Tile& tile, const Slabs& left, const Slabs& right)
    : product_(product),
      tile_(tile),
      left_(left),
      right_(right),
      sums_(DType::array(product.lane, tile.item_rows * tile.item_columns * product.out.parts)) {
  // Each 32 work-items form a block.
  const int block_columns = tile.uses_matrix_units ? 4 : 8,
            blocks_across = tile.columns / tile.item_columns / block_columns;
  const Value item = local_index();
  const Value block_row = item >> std::countr_zero<unsigned>(32 * blocks_across),
              block_column = item >> 5 & (blocks_across - 1);
  if (tile.uses_matrix_units) {
    row_ = block_row * 8 + (item >> 2 & 7);
    loaded_column_ = block_column * 8 + (item >> 2 & 7);
    term_ = item & 3;
    column_ = block_column * 4 + term_;
  } else {
    // Each four of them form a square. Such pairs that load the same 16 bytes halve the work of local memory.
    row_ = block_row * 4 + (item >> 3 & 2) + (item >> 1 & 1);
    loaded_column_ = column_ = block_column * 8 + (item >> 1 & 6) + (item & 1);
    term_ = 0;
  }

  loaded_[0].resize(tile.item_rows);
  loaded_[1].resize(tile.item_columns / (tile.uses_matrix_units ? 2 : 1));
  for (const int side : {0, 1}) {
    for (std::vector<Var>& element : loaded_[side]) {
      for (int part = 0; part < (side == 0 ? product.left : product.right).parts; ++part)
        element.push_back(Var::uninitialized(product.lane));
    }
  }
}

void Patch::load(const Value& slab, int term) {
  for (const int side : {0, 1}) {
    const auto count = static_cast<int>(loaded_[side].size());
    const Operands elements =
        (side == 0 ? left_ : right_).load(slab, term, term_, side == 0 ? row_ : loaded_column_, count);
    for (int k = 0; k < count; ++k) {
      for (size_t part = 0; part < elements[k].size(); ++part) loaded_[side][k][part] = elements[k][part];
    }
  }
}

void Patch::advance(const Value& slab, int term) {
  std::array<Operands, 2> before;
  for (const int side : {0, 1}) {
    for (const std::vector<Var>& element : loaded_[side]) before[side].emplace_back(element.begin(), element.end());
  }
  load(slab, term);
  tile_.uses_matrix_units ? multiply_in_units(before[0], before[1]) : multiply(before[0], before[1]);
}

Parts Patch::sum_at(const Value& slot) const {
  Parts sum;
  for (int part = 0; part < product_.out.parts; ++part) sum.push_back(sums_[slot * product_.out.parts + part]);
  return sum;
}

void Patch::multiply(const Operands& left, const Operands& right) const {
  const int parts = product_.out.parts;
  for (int i = 0; i < tile_.item_rows; ++i) {
    for (int j = 0; j < tile_.item_columns; ++j) {
      const int first = (i * tile_.item_columns + j) * parts;
      Parts sum;
      for (int part = 0; part < parts; ++part) sum.push_back(sums_[first + part]);
      sum = multiply_add_parts(left[i], right[j], sum);
      for (int part = 0; part < parts; ++part) sums_[first + part] = sum[part];
    }
  }
}

/// A run of two rows stands for a unit's rows g and g + 8. The two columns of a run go to different multiplications,
/// whose results interleave: a work-item ends up with four neighbouring columns.
void Patch::multiply_in_units(const Operands& left, const Operands& right) const {
  const int parts = product_.out.parts;
  for (int i = 0; i < tile_.item_rows; i += 2) {
    Parts pair;
    for (size_t part = 0; part < left[i].size(); ++part)
      pair.push_back(make(DType::vector(float64, 2), {left[i][part], left[i + 1][part]}));
    for (int j = 0; j < right.size(); ++j) {
      const auto sum = [&](int k, int part) {
        return sums_[((i + k / 2) * tile_.item_columns + j / 2 * 4 + k % 2 * 2 + j % 2) * parts + part];
      };
      Parts quad;
      for (int part = 0; part < parts; ++part)
        quad.push_back(make(DType::vector(float64, 4), {sum(0, part), sum(1, part), sum(2, part), sum(3, part)}));
      quad = multiply_add_parts(pair, right[j], quad, multiply_add_matrices);
      for (int k = 0; k < 4 * parts; ++k) sum(k % 4, k / 4) = quad[k / 4][k % 4];
    }
  }
}

void Patch::write(const Product::Share& share, const Value& first_row, const Value& first_column, int run) const {
  const int row_run = width_of(product_), column_run = tile_.uses_matrix_units ? 4 : row_run;
  for_(Loop::unrolled, tile_.item_rows, [&](Value i) {
    const Value row = first_row + position_in_tile(i, row_, tile_.rows / tile_.item_rows, row_run);
    const Place line = share.place.at(rows, minimum(row, product_.extent(rows) - 1));
    for_(Loop::unrolled, 0, tile_.item_columns, run, [&](Value j) {
      const Value column = first_column + position_in_tile(j, column_, tile_.columns / tile_.item_columns, column_run);
      if_((row < product_.extent(rows)) & (column < product_.extent(columns)), [&] {
        const std::vector<Index> indices = line.run(product_.out.port, columns, column, run);
        for (int k = 0; k < run; ++k) product_.write(share, indices[k], sum_at(i * tile_.item_columns + j + k));
      });
    });
  });
}

}  // namespace treadle::detail::matrix
