#include "algorithms/sort/merge_parts.hpp"

#include <limits>

#include "core/layout.hpp"
#include "core/promotion.hpp"
#include "lang/access.hpp"

namespace treadle::detail {

LinePieces::LinePieces(Call& call, const Lines& lines, int tile_size)
    : lines_(lines), tile_size_(tile_size), bound_(call, lines), tile_count_(call.integer(most_tiles())) {}

int64_t LinePieces::most_tiles() const { return lines_.count() * divide_up(lines_.length, tile_size_); }

/// Neighbouring tiles lie in neighbouring lines where those share sectors of memory.
PieceTile LinePieces::tile(const Value& number) const {
  const Value step = bound_.step(), length = bound_.length(), tiles_in_line = (length - 1) / tile_size_ + 1;
  const Value row = number / step, block = row / tiles_in_line;
  return {{block * length * step + (number - row * step), step, length}, row - block * tiles_in_line};
}

KeyedItems::KeyedItems(Call& call, const SortJob& job, const SortPorts& ports) : ports_(ports) {
  if (job.carried.empty()) {
    dtype = job.order.dtype;
    try_reading_back(call, *job.sorted_keys);
    return;
  }
  position_type_ = job.lines.length <= std::numeric_limits<uint32_t>::max() ? uint32 : int64;
  dtype = tuple_type(std::vector{job.order.dtype, position_type_});
}

Value KeyedItems::read(const Piece& piece, const Value& position) const {
  const Value key = ports_.key(piece.flat(position));
  return position_type_ ? tuple({key, cast(position, position_type_)}) : key;
}

void KeyedItems::write(const Piece& piece, const Value& position, const Value& item) const {
  const Value origin = position_type_ ? cast(item[1], int64) : position;
  ports_.move(piece.flat(origin), origin, key_of(item), piece.flat(position));
}

void merge_sort_lines(const SortJob& job) {
  Call call(job.label, job.keys.shape);
  const SortPorts ports(call, job);
  const KeyedItems items(call, job, ports);
  const MergeTiling tiling(job.label, job.device, items.dtype);
  const LinePieces pieces(call, job.lines, tiling.size());
  Merger(call, tiling, pieces, items).run();
}

}  // namespace treadle::detail
