// The matrix product on GPUs. A group takes one tile of the result, and steps through slabs of the operands: while it
// multiplies one pair out of local memory, the next is on its way into registers.

#include <bit>
#include <cmath>

#include "algorithms/matrix/patch.hpp"
#include "core/layout.hpp"
#include "runtime/launch.hpp"

namespace treadle::detail::matrix {
namespace {

int64_t tiles_in(const Product& product, const Tile& tile) {
  return product.size(batch) * divide_up(product.size(rows), tile.rows) *
         divide_up(product.size(columns), tile.columns);
}

/// How many shares of each tile would fill the device.
int64_t wanted_splits(const Product& product, const Tile& tile) {
  const int64_t wanted = product.device.compute_units * tile.resident_groups / tiles_in(product, tile);
  // Splitting costs a second launch, which a short sum does not repay.
  const int64_t most = product.size(inner) / matrix_settings().least_tiled_stretch;
  return wanted < 3 || most < 4 ? 1 : std::min(wanted, most);
}

bool is_possible(const Product& product, const Tile& tile) {
  const int64_t term_bytes = (tile.rows + tile.columns + 8) * product.lane.size() * product.out.parts;
  return tile.threads() <= product.device.max_group_size &&
         2 * term_bytes * tile.depth <= product.device.local_memory_bytes &&
         (!tile.uses_matrix_units || (product.lane == float64 && has_matrix_units(product.call.device())));
}

/// The tile with which the busiest multiprocessor is done first.
const Tile& best_tile(const Product& product) {
  const int64_t bytes = product.lane.size() * product.out.parts;
  const std::vector<Tile>& tiles = matrix_settings().tiles[std::countr_zero<uint64_t>(bytes / 4)];
  const auto time_of = [&](const Tile& tile) -> double {
    if (!is_possible(product, tile)) return INFINITY;
    const int64_t splits = wanted_splits(product, tile);
    const int64_t turns = divide_up(tiles_in(product, tile) * splits, product.device.compute_units);
    // Fewer work-items than this leave a multiprocessor waiting.
    constexpr double busy_threads = 192;
    const double load = std::max(static_cast<double>(turns), busy_threads / tile.threads());
    // Starting and finishing a tile takes about as long as this many terms, and more so by way of partial sums.
    const int64_t terms = product.size(inner) / splits + (splits > 1 ? 128 : 32);
    return load * tile.rows * tile.columns * static_cast<double>(terms) / tile.speed;
  };
  return *std::ranges::min_element(tiles, {}, time_of);
}

}  // namespace

void multiply_tiles(Product& product) {
  Call& call = product.call;
  const Tile& tile = best_tile(product);
  const SlabPlan left_plan(product, product.left, rows, tile);
  const SlabPlan right_plan(product, product.right, columns, tile);
  const int out_run = product.addressing.find_runs(*product.out.main, columns, width_of(product) / product.out.parts);
  for (const int number : {tile.rows, tile.columns, tile.depth, tile.item_rows, tile.item_columns}) call.mix(number);
  call.mix(tile.uses_matrix_units);

  const int64_t down = divide_up(product.size(rows), tile.rows),
                across = divide_up(product.size(columns), tile.columns);
  const DType index_type = product.addressing.index_type();
  const auto tiles_down = call.integer(down, index_type), tiles_across = call.integer(across, index_type);
  const int64_t shares = product.split(wanted_splits(product, tile), matrix_settings().least_tiled_stretch);

  call.launch({"matmul", shares * down * across, tile.threads(), tile.resident_groups}, [&] {
    const auto [strip, tile_column] = divide(cast(group_index(), index_type), tiles_across());
    const auto [number, tile_row] = divide(strip, tiles_down());
    const Product::Share share = product.share(number);
    const Value first_row = tile_row * tile.rows, first_column = tile_column * tile.columns;
    Slabs left(product, left_plan, share.place, first_row);
    Slabs right(product, right_plan, share.place, first_column);
    Patch patch(product, tile, left, right);

    // The last slab, which alone may be short, goes first, so that the loop makes no zeros. Fetches stand before the
    // barrier, and under no condition, or the compiler would put them off until they are needed.
    const Value last = (share.end - 1) & -tile.depth;
    Var slab = 0;
    const auto restock = [&](const Value& next) {
      for (Slabs* slabs : {&left, &right}) slabs->stash(slab);
      for (Slabs* slabs : {&left, &right}) slabs->fetch(next, share.end, false);
      barrier();
    };
    for (Slabs* slabs : {&left, &right}) slabs->fetch(last, share.end, true);
    restock(share.begin);
    patch.load(slab, 0);
    for_(Loop::rolled, share.begin, last + 1, tile.depth, [&](Value begin) {
      // NVIDIA's compiler ignores a hint to unroll this.
      for (int term = patch.step(); term < tile.depth; term += patch.step()) patch.advance(slab, term);
      slab ^= 1;
      restock(begin + tile.depth);
      patch.advance(slab, 0);
    });
    patch.write(share, first_row, first_column, out_run);
  });
}

}  // namespace treadle::detail::matrix
