#include "algorithms/sort/merger.hpp"

#include <bit>
#include <typeinfo>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {

MergeSettings& merge_settings() {
  static MergeSettings settings;
  return settings;
}

MergeTiling::MergeTiling(std::string_view label, Device on, DType dtype) : dtype(dtype), threads(1) {
  const Capabilities& device = on.capabilities();
  const MergeSettings& tuning = merge_settings();
  // A GPU keeps one tile and a split for each work-item in local memory, and a CPU two tiles.
  const auto fits = [&] {
    const int64_t tile_bytes = size() * dtype.size();
    return tile_bytes + (device.prefers_tiles ? threads * 8 + 16 : tile_bytes) <= device.local_memory_bytes;
  };
  if (device.prefers_tiles) {
    // With an odd number, neighbouring work-items start in different banks of local memory.
    items = (static_cast<int>(std::clamp<int64_t>(tuning.bytes_per_item / dtype.size(), 1, tuning.most_items)) - 1) | 1;
    threads = static_cast<int>(std::bit_floor<unsigned>(std::min(tuning.group_size, device.max_group_size)));
    while (!fits() && threads > 2) threads /= 2;
  } else {
    items = static_cast<int>(std::bit_floor<uint64_t>(std::max<int64_t>(tuning.chunk_bytes / dtype.size(), 4)));
    while (!fits() && items > 4) items /= 2;
  }
  if (!fits()) {
    fail<ValueError>("{}: items of {} bytes are too large for the local memory of {}; sort their indices instead",
                     label, dtype.size(), on.id());
  }
}

void MergeItems::try_reading_back(Call& call, const Code& sink) {
  if (sink.form == Code::Form::stored && sink.dtype == dtype) read_back = call.source(sink);
}

Merger::Merger(Call& call, const MergeTiling& tiling, const Pieces& pieces, const MergeItems& items)
    : call(call),
      tiling(tiling),
      pieces(pieces),
      items(items),
      passes_(static_cast<int>(std::bit_width<uint64_t>(std::max<int64_t>(pieces.longest() - 1, 0) / tiling.size()))),
      odd_memory_(passes_ > 0 ? call.size() * items.dtype.size() : 0, call.device()),
      even_memory_(passes_ > 1 && items.read_back.code == nullptr ? odd_memory_.size() : 0, call.device()),
      odd_(call.scratch(odd_memory_, items.dtype, call.size(), "odd_runs")),
      even_(call.scratch(even_memory_, items.dtype, call.size(), "even_runs")),
      pass_(call.integer(0, int32)) {
  call.mix(reinterpret_cast<uintptr_t>(&typeid(pieces)));
  call.mix(reinterpret_cast<uintptr_t>(&typeid(items)));
  call.mix(tiling.items);
}

void Merger::run() {
  const bool is_tiled = call.device().capabilities().prefers_tiles;
  is_tiled ? sort_tiles_tiled(*this) : sort_tiles_chunked(*this);
  for (int pass = 1; pass <= passes_; ++pass) {
    call.change(pass_, pass);
    is_tiled ? merge_runs_tiled(*this) : merge_runs_chunked(*this);
  }
}

int64_t Merger::groups_for(int64_t tasks) const {
  return std::min<int64_t>(tasks, call.device().capabilities().compute_units * merge_settings().groups_per_unit);
}

Value Merger::count_of(const PieceTile& tile) const {
  return cast(minimum(tile.piece.length - start_of(tile), tiling.size()), int32);
}

Value Merger::passes_left(const Piece& piece) const {
  return 64 - cast(clz((piece.length - 1) / tiling.size()), int32) - pass();
}

Merger::Read Merger::input(const Piece& piece) const {
  return [this, piece, is_odd = (passes_left(piece) & 1) == 0](const Value& position) -> Value {
    const Value flat = piece.flat(position);
    Var item = Var::uninitialized(items.dtype);
    if_(is_odd, [&] { item = odd_()[flat]; }).else_([&] {
      item = items.read_back.code != nullptr ? items.read_back.at(flat) : Value(even_()[flat]);
    });
    return item;
  };
}

void Merger::with_output(const Piece& piece, const std::function<void(const Write&)>& body) const {
  const auto to_buffer = [&](const Call::ArrayArgument& buffer) {
    body([&](const Value& position, const Value& item) { buffer()[piece.flat(position)] = item; });
  };
  const auto to_sink = [&] {
    body([&](const Value& position, const Value& item) { items.write(piece, position, item); });
  };
  const Value left = passes_left(piece);
  if_((left & 1) != 0, [&] { to_buffer(odd_); }).else_([&] {
    if (items.read_back.code != nullptr) return to_sink();
    if_(left == 0, to_sink).else_([&] { to_buffer(even_); });
  });
}

Merger::Runs Merger::runs_of(const PieceTile& tile) const {
  const Value run = cast(tiling.size(), int64) << (pass() - 1);
  const Value start = (tile.number >> pass() << pass()) * tiling.size();
  return {start, minimum(start + run, tile.piece.length), minimum(start + 2 * run, tile.piece.length)};
}

Value Merger::find_split(const PieceTile& tile, const Value& position) const {
  const Runs runs = runs_of(tile);
  return merge_path(input(tile.piece), items, runs.start, runs.middle, runs.end, position);
}

Merger::Parts Merger::parts_of(const PieceTile& tile, const Value& start_split, const Value& end_split) const {
  const Value count = count_of(tile);
  // Only an inconsistent order needs this clamp. Both splits lie within their runs, and so then do both parts.
  const Value from_earlier = cast(minimum(maximum(end_split - start_split, 0), count), int32);
  return {start_split, runs_of(tile).middle + (start_of(tile) - start_split), from_earlier, count};
}

Value Merger::Parts::position(const Value& k) const {
  return where(cast(k, int32) < from_earlier, earlier, later - from_earlier) + k;
}

Value merge_path(const Merger::Read& read, const MergeItems& items, const Value& start, const Value& middle,
                 const Value& end, const Value& position) {
  Var low = maximum(start, position - (end - middle)), high = minimum(position, middle);
  const Value diagonal = position + middle - 1;
  while_([&] { return low < high; },
         [&] {
           const Value probe = (low + high) >> 1;
           const Value later = read(diagonal - probe), earlier = read(probe);
           const Value is_overtaken = items.precedes(later, earlier);
           high = where(is_overtaken, probe, high);
           low = where(is_overtaken, low, probe + 1);
         });
  return low;
}

}  // namespace treadle::detail
