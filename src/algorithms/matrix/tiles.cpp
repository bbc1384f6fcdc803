// The matrix product on GPUs. A group takes one tile of the result, and steps through slabs of the operands: while it
// multiplies one pair out of local memory, the next is on its way into registers.

#include <bit>
#include <cmath>

#include "algorithms/matrix/product.hpp"
#include "core/layout.hpp"

namespace treadle::detail::matrix {
namespace {

using Tile = MatrixSettings::Tile;

/// The lanes of a 16-byte access.
int width_of(const Product& product) { return static_cast<int>(16 / product.lane.size()); }

/// How an operand's slabs get into local memory.
struct SlabPlan {
  SlabPlan(Product& product, const Factor& factor, Direction side, int length, const Tile& tile)
      : factor(factor),
        side(side),
        fastest(product.favours(factor, side, inner) ? side : inner),
        length(length),
        items(length * tile.depth / tile.threads()),
        run(product.addressing.find_runs(*factor.main, fastest, std::min(width_of(product) / factor.parts, items))) {
    product.call.mix(fastest);
  }

  const Factor& factor;
  /// Rows or columns; and the direction in which neighbouring work-items read.
  Direction side, fastest;
  /// The tile's extent along `side`, a work-item's share of a slab, and how many of those it reads at once.
  int length, items, run;
};

/// Two slabs of an operand in local memory, with the inner direction slow, and a work-item's share of a third.
class Slabs {
 public:
  Slabs(const Product& product, const SlabPlan& plan, int depth, const Place& matrix, const Value& first)
      : product_(product),
        plan_(plan),
        depth_(depth),
        // The padding spreads a column over the banks, and keeps rows aligned.
        pitch_(plan.length + width_of(product)),
        memory_(local_array(product.lane, 2 * plan.factor.parts * depth * pitch_)),
        matrix_(matrix),
        first_(first) {
    for (int k = 0; k < plan.items * plan.factor.parts; ++k) held_.push_back(Var::uninitialized(product.lane));
  }

  /// Reads the slab that starts at `begin` into registers. Past an edge it repeats the last elements: their sums are
  /// dropped, except from `end` on, where they must give way to zeros if the slab may be short.
  void fetch(const Value& begin, const Value& end, bool may_be_short) {
    const bool runs_inward = plan_.fastest == inner;
    auto held = held_.begin();
    for (int item = 0; item < plan_.items; item += plan_.run) {
      const auto [step, term] = position_of(item);
      const Value outer = minimum(first_ + step, product_.extent(plan_.side) - (runs_inward ? 1 : plan_.run));
      const Value k = minimum(begin + term, end - (runs_inward ? plan_.run : 1));
      const Place line = runs_inward ? matrix_.at(plan_.side, outer) : matrix_.at(inner, k);
      for (const Index& index : line.run(plan_.factor.port, plan_.fastest, runs_inward ? k : outer, plan_.run)) {
        for (const Value& part : product_.read(plan_.factor, index))
          *held++ = may_be_short ? where(begin + term < end, part, 0) : part;
      }
    }
  }

  /// Moves what was fetched to one of the two slabs.
  void stash(const Value& slab) const {
    auto held = held_.begin();
    for (int item = 0; item < plan_.items; item += plan_.run) {
      const auto [step, term] = position_of(item);
      const Value start = start_of(slab) + term * pitch_ + step;
      for (int k = 0; k < plan_.run; ++k) {
        for (int part = 0; part < plan_.factor.parts; ++part)
          memory_[start + (part * depth_ * pitch_ + k * (plan_.fastest == inner ? pitch_ : 1))] = *held++;
      }
    }
  }

  /// The `count` elements of one term that belong to a work-item, each part by part. See position_in_tile.
  std::vector<Value> load(const Value& slab, int term, const Value& worker, int count) const {
    const int width = width_of(product_), parts = plan_.factor.parts;
    const View runs = memory_.reinterpret(DType::vector(product_.lane, width));
    const Value start = slab * (parts * depth_ * pitch_ / width) + worker;
    std::vector<Value> values(count * parts);
    for (int k = 0; k < count; k += width) {
      for (int part = 0; part < parts; ++part) {
        const Value run = runs[start + ((part * depth_ + term) * pitch_ + k * plan_.length / count) / width];
        for (int lane = 0; lane < width; ++lane) values[(k + lane) * parts + part] = run[lane];
      }
    }
    return values;
  }

 private:
  Value start_of(const Value& slab) const { return slab * (plan_.factor.parts * depth_ * pitch_); }

  /// Where in a slab this work-item's run starts: along the side, and along the inner direction.
  std::pair<Value, Value> position_of(int item) const {
    const int line = plan_.fastest == inner ? depth_ : plan_.length;
    const Value own = local_index() * plan_.run;
    const Value fast = (own & (line - 1)) + item * group_size() % line;
    const Value slow = (own >> std::countr_zero<unsigned>(line)) + item * group_size() / line;
    return plan_.fastest == inner ? std::pair(slow, fast) : std::pair(fast, slow);
  }

  const Product& product_;
  const SlabPlan& plan_;
  int depth_, pitch_;
  View memory_;
  Place matrix_;
  Value first_;
  std::vector<Var> held_;
};

/// A work-item's part of a tile: runs of rows and of columns, which take turns with those of the others.
class Patch {
 public:
  Patch(const Product& product, const Tile& tile)
      : product_(product),
        tile_(tile),
        sums_(DType::array(product.lane, tile.item_rows * tile.item_columns * product.out.parts)) {
    // 32 work-items form 4 rows by 8 columns. Each four of them form a square, and so share all their loads in pairs.
    const Value item = local_index(), block = item >> 5;
    const int blocks_across = tile.columns / tile.item_columns / 8;
    row_ = (block >> std::countr_zero<unsigned>(blocks_across)) * 4 + (item >> 3 & 2) + (item >> 1 & 1);
    column_ = (block & (blocks_across - 1)) * 8 + (item >> 1 & 6) + (item & 1);
    for (int k = 0; k < tile.item_rows * product.left.parts + tile.item_columns * product.right.parts; ++k)
      next_.push_back(Var::uninitialized(product.lane));
  }

  /// Starts to load one term's operands, and returns those that were loaded before.
  std::vector<Value> advance(const Slabs& left, const Slabs& right, const Value& slab, int term) {
    std::vector<Value> before(next_.begin(), next_.end());
    auto next = next_.begin();
    for (const Value& part : left.load(slab, term, row_, tile_.item_rows)) *next++ = part;
    for (const Value& part : right.load(slab, term, column_, tile_.item_columns)) *next++ = part;
    return before;
  }

  void accumulate(const std::vector<Value>& operands) const {
    const int left_parts = product_.left.parts, right_parts = product_.right.parts;
    for (int i = 0; i < tile_.item_rows; ++i) {
      for (int j = 0; j < tile_.item_columns; ++j) {
        const auto a = operands.begin() + i * left_parts;
        const auto b = operands.begin() + tile_.item_rows * left_parts + j * right_parts;
        const Parts sum = Product::multiply_add({a, a + left_parts}, {b, b + right_parts}, sum_at(i, j));
        for (int part = 0; part < sum.size(); ++part) sums_[slot(i, j, part)] = sum[part];
      }
    }
  }

  void write(const Product::Share& share, const Value& first_row, const Value& first_column, int run) const {
    for_(Loop::unrolled, tile_.item_rows, [&](Value i) {
      const Value row = first_row + position_in_tile(i, row_, tile_.rows / tile_.item_rows);
      const Place line = share.place.at(rows, minimum(row, product_.extent(rows) - 1));
      for_(Loop::unrolled, 0, tile_.item_columns, run, [&](Value j) {
        const Value column = first_column + position_in_tile(j, column_, tile_.columns / tile_.item_columns);
        if_((row < product_.extent(rows)) & (column < product_.extent(columns)), [&] {
          const std::vector<Index> indices = line.run(product_.out.port, columns, column, run);
          for (int k = 0; k < run; ++k) product_.write(share, indices[k], sum_at(i, j + k));
        });
      });
    });
  }

 private:
  Value position_in_tile(const Value& own, const Value& worker, int workers) const {
    const int width = width_of(product_);
    return (own & -width) * workers + worker * width + (own & (width - 1));
  }

  template <class Row, class Column>
  auto slot(const Row& i, const Column& j, int part) const -> decltype(i * 1 + j) {
    return (i * tile_.item_columns + j) * product_.out.parts + part;
  }
  template <class Row, class Column>
  Parts sum_at(const Row& i, const Column& j) const {
    Parts sum;
    for (int part = 0; part < product_.out.parts; ++part) sum.push_back(sums_[slot(i, j, part)]);
    return sum;
  }

  const Product& product_;
  const Tile& tile_;
  Var sums_;
  Value row_, column_;
  std::vector<Var> next_;
};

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

/// The tile with which the busiest multiprocessor is done first.
const Tile& best_tile(const Product& product) {
  const int64_t bytes = product.lane.size() * product.out.parts;
  const std::vector<Tile>& tiles = matrix_settings().tiles[std::countr_zero<uint64_t>(bytes / 4)];
  const auto time_of = [&](const Tile& tile) -> double {
    if (tile.threads() > product.device.max_group_size ||
        2 * tile.depth * ((tile.rows + tile.columns) * bytes + 64) > product.device.local_memory_bytes) {
      return INFINITY;
    }
    const int64_t splits = wanted_splits(product, tile);
    const int64_t turns = divide_up(tiles_in(product, tile) * splits, product.device.compute_units);
    // Fewer work-items than this leave a multiprocessor waiting.
    constexpr double busy_threads = 192;
    const double load = std::max(static_cast<double>(turns), busy_threads / tile.threads());
    return load * tile.rows * tile.columns / tile.speed / static_cast<double>(splits);
  };
  return *std::ranges::min_element(tiles, {}, time_of);
}

}  // namespace

void multiply_tiles(Product& product) {
  Call& call = product.call;
  const Tile& tile = best_tile(product);
  const SlabPlan left_plan(product, product.left, rows, tile.rows, tile);
  const SlabPlan right_plan(product, product.right, columns, tile.columns, tile);
  const int out_run = product.addressing.find_runs(*product.out.main, columns, width_of(product) / product.out.parts);
  for (const int number : {tile.rows, tile.columns, tile.depth, tile.item_rows, tile.item_columns}) call.mix(number);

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
    Slabs left(product, left_plan, tile.depth, share.place, first_row);
    Slabs right(product, right_plan, tile.depth, share.place, first_column);
    Patch patch(product, tile);

    // The last slab, which alone may be short, goes first, so that the loop makes no zeros.
    const Value last = (share.end - 1) & -tile.depth;
    Var slab = 0;
    for (Slabs* slabs : {&left, &right}) slabs->fetch(last, share.end, true);
    for (Slabs* slabs : {&left, &right}) slabs->stash(slab);
    barrier();
    patch.advance(left, right, slab, 0);
    for_(Loop::rolled, share.begin, last + 1, tile.depth, [&](Value begin) {
      // The last fetch is idle, but under a branch the compiler would put all of them off until they are needed.
      for (Slabs* slabs : {&left, &right}) slabs->fetch(begin, share.end, false);
      // NVIDIA's compiler ignores a hint to unroll this.
      for (int term = 1; term < tile.depth; ++term) patch.accumulate(patch.advance(left, right, slab, term));
      slab ^= 1;
      for (Slabs* slabs : {&left, &right}) slabs->stash(slab);
      barrier();
      patch.accumulate(patch.advance(left, right, slab, 0));
    });
    patch.write(share, first_row, first_column, out_run);
  });
}

}  // namespace treadle::detail::matrix
