// An endless grid of cells one radius wide, which a linear hash folds into a table of about 2n buckets. So it needs no
// bounds, and an outlier costs what any point does. Cells that follow each other along x have consecutive buckets,
// which makes the 27 cells around a point 9 runs. Cells that share a bucket only add candidates that fail the test.

#include <bit>
#include <cmath>

#include "array/each.hpp"
#include "core/promotion.hpp"
#include "particles/search/structure.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/algorithms/sort.hpp"

namespace treadle::detail::search {
namespace {

/// The fractions of the table by which a step along y, along z, or to the next system moves. They are the inverse
/// golden ratio, and powers of the inverse plastic number, whose small multiples stay farthest from whole numbers.
constexpr double step_in_plane = 0.6180339887498949, steps_in_space[] = {0.7548776662466927, 0.5698402909980532};
constexpr double system_step = 0.4142135623730951;

/// A walk spans at most 5 cells on each axis. With these steps its rows are then at least 60 buckets apart, so that
/// none is met twice.
constexpr int least_table_bits = 12, most_table_bits = 29;

/// Cells are a little wider than the radius. Otherwise, with a small and round radius, points at round coordinates
/// would have cell numbers with the same low bits, and all fall into a few buckets.
constexpr double odd_stretch = 1.0007390851332152;

/// CPUs sort by this many more bits, which keep the cells of one bucket apart, and so their blocks whole.
constexpr int tiebreak_bits = 3;

struct GridShape {
  GridShape(const Lattice& lattice, const Points& points)
      : slices(schedule_for(lattice.device).slices),
        table_bits(
            std::clamp<int>(std::bit_width<uint64_t>(
                                std::max<int64_t>(points.size * schedule_for(lattice.device).buckets_per_point, 1) - 1),
                            least_table_bits, most_table_bits)),
        extra_bits(lattice.device.capabilities().prefers_tiles ? 0 : tiebreak_bits) {
    // Beyond these limits, squares underflow or overflow.
    const double limit = lattice.real == float32 ? 0x1p64 : 0x1p512;
    const double radius = std::clamp(points.radius, 4 / limit, limit);
    width =
        radius * odd_stretch + epsilon_of(lattice.real) * (8 * radius + 4 * lattice.longest_translation(points.radius));
  }

  int64_t buckets() const { return int64_t{1} << table_bits; }

  int slices, table_bits, extra_bits;
  /// The radius, and room for the rounding of separations.
  double width;
};

/// From coordinates to buckets.
class GridHash {
 public:
  GridHash(Call& call, const Lattice& lattice, const GridShape& shape)
      : real_(lattice.real), mask_(call.integer(shape.buckets() - 1, uint32)) {
    const auto step = [&](double fraction) {
      return call.integer(std::llround(fraction * static_cast<double>(shape.buckets())), uint32);
    };
    for (int axis = 0; axis < lattice.ndim; ++axis) {
      scales_.push_back(call.scalar(Scalar((axis == 0 ? shape.slices : 1) / shape.width).astype(real_)));
      if (axis > 0) steps_.push_back(step(lattice.ndim == 2 ? step_in_plane : steps_in_space[axis - 1]));
    }
    steps_.push_back(step(system_step));
  }

  /// The low 32 bits of a cell's number. The number never falls as the coordinate rises, which is all that a walk
  /// needs. Far out, where reals are sparse, a cell spans 8 of them, so that rounding cannot widen a walk.
  Value cell(const Value& x, int axis) const {
    const DType whole = integer_type(true, real_.size());
    const int dense_bits = real_ == float32 ? 20 : 49;
    const Value limit = cast(std::ldexp(1.0, dense_bits), real_), scaled = x * scales_[axis]();
    const Value size = abs(scaled), is_near = size < limit;
    const Value far = ((bit_cast(size, whole) - bit_cast(limit, whole)) >> 3) + (cast(1, whole) << dense_bits);
    return cast(where(is_near, cast(floor(scaled), whole), where(scaled < 0, -far, far)), uint32);
  }

  Components cells(const Components& x) const {
    Components result;
    for (int axis = 0; axis < std::ssize(x); ++axis) result.push_back(cell(x[axis], axis));
    return result;
  }

  /// For the axes from 1 on, and then for the system.
  Value step(size_t axis) const { return steps_[axis - 1](); }
  Value mask() const { return mask_(); }

  Value bucket(const Components& cell, const Value& system) const {
    Value sum = cell[0] + cast(system, uint32) * step(cell.size());
    for (size_t axis = 1; axis < cell.size(); ++axis) sum = sum + cell[axis] * step(axis);
    return sum & mask();
  }

 private:
  DType real_;
  Call::ScalarArgument mask_;
  std::vector<Call::ScalarArgument> scales_, steps_;
};

class GridWalker final : public Walker {
 public:
  GridWalker(Call& call, const Lattice& lattice, const GridShape& shape, const Array& starts)
      : hash_(call, lattice, shape),
        width_(call.scalar(Scalar(shape.width).astype(lattice.real))),
        starts_(pass_private(call, starts, "bucket_starts")) {}

  Value reach(const Block& /*block*/, const RadiusWeights& /*weights*/) const override { return width_(); }

  Value joins(const Point& first, const Point& query, const Box& /*box*/) const override {
    const Components a = hash_.cells(first.x), b = hash_.cells(query.x);
    Value is_same = a[0] == b[0];
    for (size_t k = 1; k < a.size(); ++k) is_same = is_same & (a[k] == b[k]);
    // Cell numbers wrap, so far points may share one.
    for (size_t k = 0; k < a.size(); ++k) is_same = is_same & (abs(query.x[k] - first.x[k]) <= width_());
    return is_same;
  }

  Walk walk(const Block& block, const RadiusWeights& /*weights*/, const Components& translation) const override {
    Components low, spans;
    for (int k = 0; k < std::ssize(block.box.low); ++k) {
      const Value back = translation.empty() ? cast(0, width_().dtype()) : -translation[k];
      low.push_back(hash_.cell(block.box.low[k] + (back - width_()), k));
      spans.push_back(hash_.cell(block.box.high[k] + (back + width_()), k) - low[k] + 1);
    }
    const bool has_layers = low.size() == 3;
    struct Position {
      Var bucket, rows_left, row{uint32}, is_second_part{bool_};
    };
    const auto at = std::make_shared<Position>(
        Position{hash_.bucket(low, block.system), has_layers ? spans[1] * spans[2] : spans[1]});

    // A row that passes the end of the table comes in two parts.
    const auto next = [=, this] {
      const Value first = at->bucket, last = first + spans[0], buckets = hash_.mask() + 1;
      const Value is_second = at->is_second_part;
      const Run run{starts_()[where(is_second, 0, first)],
                    starts_()[where(is_second, last - buckets, minimum(last, buckets))]};
      at->is_second_part = (last > buckets) & !is_second;
      if_(!at->is_second_part, [&] {
        at->rows_left -= 1;
        Value step = hash_.step(1);
        if (has_layers) {
          const Value ends_layer = at->row + 1 == spans[1];
          step = where(ends_layer, hash_.step(2) - at->row * step, step);
          at->row = where(ends_layer, 0, at->row + 1);
        }
        at->bucket = (first + step) & hash_.mask();
      });
      return run;
    };
    return {[at] { return at->rows_left > 0; }, next};
  }

 private:
  GridHash hash_;
  Call::ScalarArgument width_;
  Call::ArrayArgument starts_;
};

class HashedGrid final : public Structure {
 public:
  HashedGrid(const Lattice& lattice, const Points& sources)
      : lattice_(lattice), shape_(lattice, sources), starts_(zeros(shape_.buckets() + 1, int32, lattice.device)) {
    const Sorted sorted = sort_by_bucket(sources);
    points = sources.permuted(lattice, sorted.order);

    // The last point of each bucket marks where the next starts, and empty buckets take the mark before them.
    Call call(label, sources.size);
    const auto marks = call.array(*stored(starts_.code()), Pass::pointer, "bucket_starts");
    const auto keys = pass_private(call, sorted.keys, "keys");
    launch_each(call, "mark_buckets", tuning().group_size, [&](const Value& slot) {
      const auto bucket = [&](const Value& at) { return keys()[at] >> shape_.extra_bits; };
      if_(or_(slot + 1 == call.count(), [&] { return bucket(slot) != bucket(slot + 1); }),
          [&] { marks()[bucket(slot) + 1] = slot + 1; });
    });
    inclusive_scan(starts_, Operator::maximum());
  }

  Points arrange(const Points& queries) const override {
    return queries.permuted(lattice_, sort_by_bucket(queries).order);
  }

  std::unique_ptr<Walker> bind(Call& call) const override {
    return std::make_unique<GridWalker>(call, lattice_, shape_, starts_);
  }

 private:
  struct Sorted {
    Array keys, order;
  };

  Sorted sort_by_bucket(const Points& unsorted) const {
    const auto room = [&](DType dtype) { return empty(unsorted.size, dtype, lattice_.device); };
    const Array keys = room(uint32);
    Call call(label, unsorted.size);
    const BoundPoints from(call, lattice_, unsorted);
    const GridHash hash(call, lattice_, shape_);
    const auto to = pass_private(call, keys, "keys");
    launch_each(call, "hash_points", tuning().group_size, [&](const Value& slot) {
      const Point point = from[slot];
      const Components cell = hash.cells(point.x);
      // Knuth's multiplicative hash.
      Value mixed = cast(point.system, uint32);
      for (const Value& number : cell) mixed = (mixed + number) * 2654435761U;
      to()[slot] = hash.bucket(cell, point.system) << shape_.extra_bits | mixed >> (32 - shape_.extra_bits);
    });
    Sorted sorted{room(uint32), room(int32)};
    sort_by_key(keys, {keys, positions(keys.shape())}, {sorted.keys, sorted.order},
                {.key_bits = shape_.table_bits + shape_.extra_bits});
    return sorted;
  }

  const Lattice& lattice_;
  GridShape shape_;
  /// For each bucket, and for the end, its first slot.
  Array starts_;
};

}  // namespace

std::unique_ptr<Structure> make_grid(const Lattice& lattice, const Points& points) {
  return std::make_unique<HashedGrid>(lattice, points);
}

}  // namespace treadle::detail::search
