#pragma once

#include "array/footprint.hpp"

namespace treadle::detail {

/// Reads each index from `in`, if there is one, and gives it to `out`.
struct Transfer {
  Value read(const Index& index) const { return in.code != nullptr ? in(index) : Value(); }
  void write(const Index& index, const Value& value) const { out(index, std::span(&value, in.code != nullptr)); }
  void operator()(const Index& index) const { write(index, read(index)); }

  Port in, out;
};

/// An order in which to visit a Transfer's indices, such that all its arrays are reached in long stretches.
/// It goes by rectangles of the first two directions.
struct Route {
  enum Direction { along, across, outer };
  /// A CPU's inner loop should be longer than this.
  static constexpr int short_side = 8;

  /// There must be at least one index.
  Route(const Footprint& footprint, const Transfer& transfer);

  /// `along` follows the output's memory, and `across` that of the inputs which lie otherwise.
  std::array<AxisList, 3> directions;
  /// Those inputs. A flat index stands for the Source as a whole.
  SmallVector<const Track*, 4> crosswise;
  bool arrays_disagree = false;
  /// Whether row-major order does as well.
  bool is_needless = false;
};

struct RouteSettings {
  /// Elementwise work on fewer items keeps to row-major order.
  int64_t least_size = 4096;
  /// The bytes of one array in a rectangle, on a GPU and on a CPU.
  int tile_bytes = 32 << 10, chunk_bytes = 64 << 10;
  /// How far a CPU looks ahead in a rectangle.
  int prefetched_lines = 6;
};

RouteSettings& route_settings();

/// Crosswise inputs are read in their own order into local memory, from where the output takes them in its order.
void follow(const Route& route, const Footprint& footprint, const Transfer& transfer);

}  // namespace treadle::detail
