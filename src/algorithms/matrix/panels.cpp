// The matrix product on CPUs, after Goto and van de Geijn. A thread takes one block of the result. It packs a stretch
// of the right operand into panels that stay in the second cache, and multiplies each by strips of the left operand
// that stay in the first.

#include "algorithms/matrix/product.hpp"
#include "core/layout.hpp"

namespace treadle::detail::matrix {
namespace {

constexpr int line_bytes = 64;

/// Few rows get a lower strip, if that wastes much less.
int fitting_strip(int64_t height, int tallest) {
  int best = tallest;
  for (const int strip : {tallest * 5 / 6, tallest * 4 / 6}) {
    if (10 * round_up(height, strip) < 9 * round_up(height, best)) best = strip;
  }
  return best;
}

/// The sizes that a kernel is made for, in elements.
struct Blocking {
  explicit Blocking(const Product& product) {
    const MatrixSettings& tuning = matrix_settings();
    const auto lane_bytes = static_cast<int>(product.lane.size());
    const int parts = product.out.parts;
    // Sums take three quarters of the registers, of which processors with 64-byte vectors have 32. Integers are left
    // to the compiler, which takes long over many lanes.
    const bool is_real = product.lane.kind() == Kind::real;
    lanes = std::min(product.device.simd_bytes, is_real ? 64 : 32) / lane_bytes;
    vectors = is_real && product.size(columns) > lanes ? 2 / parts : 1;
    if (2 * product.size(columns) <= lanes) lanes /= 2;
    strip = !is_real ? 4 : fitting_strip(product.size(rows), product.device.simd_bytes == 64 ? 12 : 6);
    padding = line_bytes / lane_bytes;

    height = static_cast<int>(round_up(tuning.block_rows, strip));
    width = static_cast<int>(round_up(tuning.block_row_bytes / lane_bytes / parts, panel()));
    depth = tuning.block_depth;
    const auto bytes = [&] {
      return ((depth + height) * (width + padding) + strip * (depth + padding)) * lane_bytes * parts + 3 * line_bytes;
    };
    while (bytes() > product.device.local_memory_bytes && depth > 1) {
      height = static_cast<int>(round_up(height * 3 / 4, strip));
      width = static_cast<int>(round_up(width / 2, panel()));
      depth = depth * 3 / 4;
    }
  }

  int panel() const { return vectors * lanes; }

  /// What is summed in registers: a strip of rows, by a panel of columns.
  int lanes, vectors, strip;
  /// The most that a block holds.
  int height, width, depth;
  /// A cache line, which keeps rows from sharing the cache's sets.
  int padding;
};

/// One block's memory, and the steps of its product.
class Block {
 public:
  Block(const Product& product, const Blocking& sizes, bool left_by_rows, const Product::Share& share,
        const Value& first_column, const Value& width)
      : product_(product),
        sizes_(sizes),
        left_by_rows_(left_by_rows),
        share_(share),
        first_column_(first_column),
        width_(width),
        panels_((width + (sizes.panel() - 1)) / sizes.panel()),
        pitch_(panels_ * sizes.panel() + sizes.padding),
        vector_(DType::vector(product.lane, sizes.lanes)),
        right_(aligned_array(sizes.depth * sizes.width * product.right.parts)),
        left_(aligned_array(sizes.strip * (sizes.depth + sizes.padding) * product.left.parts)),
        sums_(aligned_array(sizes.height * (sizes.width + sizes.padding) * product.out.parts)) {}

  /// The last panel is filled up with zeros, since stale numbers might be slow to multiply.
  void pack_right(const Value& begin, const Value& depth, bool by_rows) const {
    const int panel = sizes_.panel(), parts = product_.right.parts;
    const auto start_of = [&](const Value& number, const Value& k) { return (number * depth + k) * (parts * panel); };
    const auto pack = [&](const Place& place, const Value& slot) {
      const Parts value = product_.read(product_.right, place.index(product_.right.port));
      for (int part = 0; part < parts; ++part) right_[slot + part * panel] = value[part];
    };
    const Value whole = width_ / panel, rest = width_ - whole * panel;
    if_(rest > 0, [&] { for_(start_of(whole, 0), start_of(panels_, 0), [&](Value slot) { right_[slot] = 0; }); });
    if (!by_rows) {
      return for_(Loop::rolled, width_, [&](Value j) {
        const Place column = share_.place.at(columns, first_column_ + j);
        for_(depth, [&](Value k) { pack(column.at(inner, begin + k), start_of(j / panel, k) + j % panel); });
      });
    }
    for_(Loop::rolled, depth, [&](Value k) {
      const Place row = share_.place.at(inner, begin + k);
      const auto pack_line = [&](const Value& number, const Value& count) {
        for_(count,
             [&](Value j) { pack(row.at(columns, first_column_ + number * panel + j), start_of(number, k) + j); });
      };
      for_(Loop::rolled, whole, [&](Value number) { pack_line(number, cast(panel, int64)); });
      pack_line(whole, rest);
    });
  }

  /// Rows past the last of the matrix repeat it, and their sums are dropped.
  void pack_left(const Value& first_row, const Value& begin, const Value& depth) const {
    const auto row_of = [&](const Value& i) { return minimum(first_row + i, product_.extent(rows) - 1); };
    const auto pack = [&](const Place& place, const Value& i, const Value& k) {
      const Parts value = product_.read(product_.left, place.index(product_.left.port));
      for (int part = 0; part < value.size(); ++part) left_[left_slot(i, k, part)] = value[part];
    };
    if (left_by_rows_) {
      return for_(Loop::rolled, cast(sizes_.strip, int64), [&](Value i) {
        const Place row = share_.place.at(rows, row_of(i));
        for_(depth, [&](Value k) { pack(row.at(inner, begin + k), i, k); });
      });
    }
    const auto pack_columns = [&](const std::function<Value(const Value&)>& row) {
      for_(Loop::rolled, depth, [&](Value k) {
        const Place column = share_.place.at(inner, begin + k);
        for_(cast(sizes_.strip, int64), [&](Value i) { pack(column.at(rows, row(i)), i, k); });
      });
    };
    if_(first_row + sizes_.strip <= product_.extent(rows), [&] {
      pack_columns([&](const Value& i) { return first_row + i; });
    }).else_([&] { pack_columns(row_of); });
  }

  /// Multiplies the packed strip by all panels, into the sums from `sum_row` on. Meanwhile it prefetches the next.
  void multiply(const Value& first_row, const Value& begin, const Value& depth, const Value& sum_row) const {
    for_(Loop::rolled, panels_, [&](Value number) {
      prefetch_left(first_row + sizes_.strip, begin, depth, number);
      multiply_panel(number, depth, sum_row, begin > share_.begin);
    });
  }

  void write(const Value& first_row, const Value& sum_row) const {
    for_(Loop::rolled, minimum(product_.extent(rows) - first_row, sizes_.strip), [&](Value i) {
      const Place row = share_.place.at(rows, first_row + i);
      for_(width_, [&](Value j) {
        Parts sum;
        for (int part = 0; part < product_.out.parts; ++part) sum.push_back(sums_[sum_line(sum_row + i, part) + j]);
        product_.write(share_, row.at(columns, first_column_ + j).index(product_.out.port), sum);
      });
    });
  }

 private:
  View aligned_array(int count) const {
    return local_array(round_up(count, sizes_.padding) / sizes_.lanes, vector_).reinterpret(product_.lane);
  }

  Value left_slot(const Value& i, const Value& k, int part) const {
    const int parts = product_.left.parts;
    return left_by_rows_ ? (i * parts + part) * (sizes_.depth + sizes_.padding) + k
                         : (k * parts + part) * sizes_.strip + i;
  }

  Value sum_line(const Value& row, int part) const { return (row * product_.out.parts + part) * pitch_; }

  /// Each panel takes its turn at the lines of the strip.
  void prefetch_left(const Value& first_row, const Value& begin, const Value& depth, const Value& turn) const {
    if (product_.left.main->role != Track::Role::array) return;
    const auto prefetch_at = [&](const Value& i, const Value& k) {
      const Value row = minimum(first_row + i, product_.extent(rows) - 1);
      prefetch(share_.place.at(rows, row).at(inner, begin + k).element(*product_.left.main));
    };
    if (!left_by_rows_)
      return for_(Loop::rolled, turn, depth, panels_, [&](Value k) { prefetch_at(sizes_.strip - 1, k); });
    for_(Loop::rolled, turn, sizes_.strip, panels_, [&](Value i) {
      for_(Loop::rolled, 0, depth, sizes_.padding / product_.left.parts, [&](Value k) { prefetch_at(i, k); });
    });
  }

  void multiply_panel(const Value& number, const Value& depth, const Value& sum_row, const Value& adds) const {
    const int vectors = sizes_.vectors, parts = product_.out.parts, right_parts = product_.right.parts;
    const View panels = right_.reinterpret(vector_), totals = sums_.reinterpret(vector_);
    std::vector<Var> sums;
    for (int k = 0; k < sizes_.strip * vectors * parts; ++k) sums.emplace_back(vector_);

    for_(Loop::rolled, depth, [&](Value k) {
      std::vector<Parts> b(vectors);
      const Value start = (number * depth + k) * (right_parts * vectors);
      for (int j = 0; j < right_parts * vectors; ++j) b[j % vectors].push_back(panels[start + j]);
      auto sum = sums.begin();
      for (int i = 0; i < sizes_.strip; ++i) {
        Parts a;
        for (int part = 0; part < product_.left.parts; ++part) a.push_back(left_[left_slot(cast(i, int64), k, part)]);
        for (int j = 0; j < vectors; ++j) {
          for (const Value& part : multiply_add_parts(a, b[j], {sum, sum + parts})) *sum++ = part;
        }
      }
    });

    const auto store = [&](bool is_added) {
      const Value start = sum_line(sum_row, 0) / sizes_.lanes + number * vectors, pitch = pitch_ / sizes_.lanes;
      for (int k = 0; k < sums.size(); ++k) {
        const Value slot = start + pitch * (k / (vectors * parts) * parts + k % parts) + k / parts % vectors;
        totals[slot] = is_added ? multiply_add(cast(1, product_.lane), totals[slot], sums[k]) : Value(sums[k]);
      }
    };
    if_(adds, [&] { store(true); }).else_([&] { store(false); });
  }

  const Product& product_;
  const Blocking& sizes_;
  bool left_by_rows_;
  const Product::Share& share_;
  Value first_column_, width_, panels_, pitch_;
  DType vector_;
  View right_, left_, sums_;
};

/// The height and width of blocks: even, as large as they can be, and yet enough for all threads. No sum depends on it.
std::pair<int64_t, int64_t> block_shape(const Product& product, const Blocking& sizes, int64_t shares) {
  constexpr int64_t least_multiplications = 1 << 20;
  const int64_t threads = product.device.compute_units;
  int64_t down = divide_up(product.size(rows), sizes.height), across = divide_up(product.size(columns), sizes.width);
  for (;;) {
    const int64_t height = round_up(divide_up(product.size(rows), down), sizes.strip);
    const int64_t width = round_up(divide_up(product.size(columns), across), sizes.panel());
    const int64_t blocks = shares * divide_up(product.size(rows), height) * divide_up(product.size(columns), width);
    const bool is_balanced = 8 * blocks >= 7 * round_up(blocks, threads);
    const bool is_small = height * width * product.size(inner) < 2 * least_multiplications ||
                          std::max(height, width) <= 2 * std::max(sizes.strip, sizes.panel());
    if (is_balanced || is_small) return {height, width};
    ++(height > width ? down : across);
  }
}

}  // namespace

void multiply_panels(Product& product) {
  Call& call = product.call;
  const Blocking sizes(product);
  const bool left_by_rows = !product.favours(product.left, rows, inner) || !product.is_even(product.left, rows);
  const bool right_by_rows = !product.favours(product.right, inner, columns) && product.is_even(product.right, columns);
  for (const int number : {sizes.lanes, sizes.vectors, sizes.strip, sizes.height, sizes.width, sizes.depth,
                           2 * left_by_rows + right_by_rows})
    call.mix(number);

  // The split changes sums, so it must not depend on the threads.
  constexpr int64_t plenty = 64, fair_side = 128;
  const int64_t pieces =
      product.size(batch) * divide_up(product.size(rows), fair_side) * divide_up(product.size(columns), fair_side);
  const int64_t shares = product.split(plenty / pieces, matrix_settings().least_chunked_stretch);
  const std::pair<int64_t, int64_t> shape = block_shape(product, sizes, shares);
  const int64_t down = divide_up(product.size(rows), shape.first);
  const int64_t across = divide_up(product.size(columns), shape.second);
  const auto height = call.integer(shape.first), width = call.integer(shape.second);
  const auto blocks_down = call.integer(down), blocks_across = call.integer(across);

  call.launch({"matmul", shares * down * across}, [&] {
    const auto [band, block_column] = divide(group_index(), blocks_across());
    const auto [number, block_row] = divide(band, blocks_down());
    const Product::Share share = product.share(number);
    const Value top = block_row * height(), bottom = minimum(top + height(), product.extent(rows));
    const Value first_column = block_column * width();
    const Block block(product, sizes, left_by_rows, share, first_column,
                      minimum(width(), product.extent(columns) - first_column));
    // With a single step, no sum outlives its strip, and all strips can use the same memory.
    const Value keeps_sums = share.end - share.begin > sizes.depth;
    for_(Loop::rolled, share.begin, share.end, sizes.depth, [&](Value begin) {
      const Value depth = minimum(share.end - begin, sizes.depth);
      block.pack_right(begin, depth, right_by_rows);
      for_(Loop::rolled, top, bottom, sizes.strip, [&](Value first_row) {
        const Value sum_row = where(keeps_sums, first_row - top, 0);
        block.pack_left(first_row, begin, depth);
        block.multiply(first_row, begin, depth, sum_row);
        if_(begin + depth == share.end, [&] { block.write(first_row, sum_row); });
      });
    });
  });
}

}  // namespace treadle::detail::matrix
