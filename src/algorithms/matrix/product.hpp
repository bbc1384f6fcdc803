#pragma once

#include "array/addressing.hpp"
#include "lang/multiply_add.hpp"
#include "treadle/lang.hpp"

// What the schedules of the matrix product share.
namespace treadle::detail::matrix {

/// The product is a batch of (rows × inner) times (inner × columns).
enum Direction { batch, rows, columns, inner };
using Directions = std::array<AxisList, 4>;

/// A number's real part, and its imaginary part if it has one. A sum's parts may be vectors.
using Parts = std::vector<Value>;

/// sum + a · b, by a form of multiply_add for their parts.
Parts multiply_add_parts(const Parts& a, const Parts& b, Parts sum, decltype(multiply_add)& form = multiply_add);

/// An operand or the result.
struct Factor {
  Port port;
  /// What decides the order in which it is best reached.
  const Track* main;
  int parts;
};

class Product {
 public:
  /// The part of the work that one group does: a matrix of the batch, and a stretch of the inner direction.
  struct Share {
    Place place;
    Value split, begin, end;
  };

  Product(Call& call, const Footprint& footprint, const Directions& directions, const Factor& left, const Factor& right,
          const Factor& out, DType dtype);

  int64_t size(Direction direction) const { return footprint_.extent(directions_[direction]); }
  /// Whether a factor's neighbours along `near` are closer than those along `far`.
  bool favours(const Factor& factor, Direction near, Direction far) const {
    return footprint_.is_closer(*factor.main, directions_[near], directions_[far]);
  }
  /// Whether a factor can step along a direction without divisions.
  bool is_even(const Factor& factor, Direction direction) const {
    return footprint_.is_even(*factor.main, directions_[direction]);
  }

  /// Cuts the inner direction into at most `count` stretches, none shorter than `least`, and returns the number of
  /// shares. A schedule calls this once. If there are several stretches, their sums go to `partials`.
  int64_t split(int64_t count, int64_t least);
  /// Empty, or of the shape (stretches, elements of the result).
  const std::optional<Array>& partials() const { return partials_; }

  // While tracing.
  Value extent(Direction direction) const { return addressing.extent(direction); }
  Share share(const Value& number) const;
  Parts read(const Factor& factor, const Index& index) const;
  void write(const Share& share, const Index& index, const Parts& sum) const;

  Call& call;
  const Capabilities& device;
  Addressing addressing;
  const Factor left, right, out;
  /// The type of parts. Integers and booleans are summed without a sign, so that they wrap.
  const DType lane;

 private:
  const Footprint& footprint_;
  const Directions& directions_;
  DType dtype_;
  Call::ScalarArgument splits_{}, stretch_{};
  std::optional<Array> partials_;
  Call::ArrayArgument traced_partials_{};
};

/// Products with a very short side, which memory limits: each element is a sum of its own.
void multiply_directly(Product& product);
/// For GPUs: tiles in local memory, and a part of each in the registers of a work-item.
void multiply_tiles(Product& product);
/// For CPUs: panels in the caches, and a part of their product in SIMD registers.
void multiply_panels(Product& product);

struct MatrixSettings {
  /// A way to divide a product among the groups of a GPU.
  struct Tile {
    /// A group's elements, and the stretch of the inner direction that it takes in one step.
    int rows, columns, depth;
    /// Those of one work-item.
    int item_rows, item_columns;
    int resident_groups;
    /// On a product that fills it, relative to the others.
    int speed;
    /// Whether subgroups multiply together, four terms at a time. That needs float64 parts.
    bool uses_matrix_units = false;

    int threads() const { return rows / item_rows * (columns / item_columns); }
  };
  /// For sums of 4, 8 and 16 bytes. The last of each fits every device.
  std::array<std::vector<Tile>, 3> tiles = {{
      {{128, 128, 8, 8, 16, 2, 100}, {64, 64, 8, 8, 8, 8, 93}, {64, 64, 16, 8, 4, 4, 89}, {32, 32, 16, 4, 4, 12, 72}},
      {{128, 128, 16, 8, 8, 1, 240, true},
       {64, 64, 8, 4, 8, 4, 210, true},
       {32, 32, 8, 4, 4, 8, 120, true},
       {64, 64, 8, 8, 8, 4, 100},
       {32, 32, 8, 4, 4, 8, 83}},
      {{64, 64, 8, 4, 8, 2, 260, true}, {32, 32, 8, 4, 4, 6, 245, true}, {32, 32, 8, 4, 4, 6, 100}},
  }};

  /// A CPU thread's block: its rows, the bytes of one of them, and the inner stretch that it packs at a time.
  int block_rows = 384, block_row_bytes = 1536, block_depth = 256;
  /// A split of the inner direction leaves each share at least this much, on a GPU and on a CPU.
  int64_t least_tiled_stretch = 128, least_chunked_stretch = 4096;
};

MatrixSettings& matrix_settings();

}  // namespace treadle::detail::matrix
