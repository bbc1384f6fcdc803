#include "algorithms/axes/lines.hpp"

#include <numeric>

namespace treadle::detail {

LineSettings& line_settings() {
  static LineSettings values;
  return values;
}

Lines Lines::along(const Shape& shape, size_t first, size_t last) {
  const auto product = [&](size_t begin, size_t end) {
    return std::accumulate(shape.begin() + begin, shape.begin() + end, int64_t{1}, std::multiplies());
  };
  return {product(0, first), product(first, last), product(last, shape.size())};
}

Patches::Patches(Call& call, const Cut& cut)
    : count(call.integer(cut.patches())),
      inner(call.integer(cut.lines.inner)),
      piece_length(call.integer(cut.piece_length)),
      pieces(call, cut.pieces(), cut.patches()),
      strips_(call, cut.strips(), cut.patches()),
      length_(call.integer(cut.lines.length)),
      width_(call.integer(cut.width, int32)) {}

Patch Patches::operator[](const Value& number) const {
  const auto [row, strip] = strips_.divide(number);
  const auto [outer, piece] = pieces.divide(row);
  const Value column = cast(strip, int64) * width_(), start = piece * piece_length();
  return {.first = (outer * length_() + start) * inner() + column,
          .slot = row * inner() + column,
          .piece = piece,
          .length = minimum(length_() - start, piece_length()),
          .width = minimum(inner() - column, width_())};
}

}  // namespace treadle::detail
