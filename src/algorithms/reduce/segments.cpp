// The reduction of segments that offsets delimit. The offsets and the values are merged into one path, which is cut
// into tiles of equal length (Merrill and Garland, 2016), so the work is balanced for any mix of segments. A tile
// finishes the segments that lie within it. A scan over the tiles then carries on those that cross their edges.

#include "algorithms/axes/teams.hpp"
#include "algorithms/chunk.hpp"
#include "algorithms/faults.hpp"
#include "algorithms/reduce/marked_tile.hpp"
#include "algorithms/scan_job.hpp"
#include "core/fail.hpp"
#include "treadle/algorithms/reduce.hpp"

namespace treadle {
namespace detail {
namespace {

/// One tile of the path. Whatever the offsets hold, its values exist and fit in it.
struct PathTile {
  /// The offsets from `first_offset` up to `end_offset`, and `count` values from `first_value` on.
  Value first_offset, end_offset, first_value, count;
};

/// Combines the tile's values between two neighbouring offsets, given as places within it.
using Fold = std::function<Value(const Value& begin, const Value& end)>;

class SegmentedReduction {
 public:
  SegmentedReduction(Call& call, const Code& values, const Operator& op, const Code& offsets)
      : call_(call),
        in_(call.source(values)),
        offsets_(call.source(offsets, offsets.shape)),
        operator_(op),
        op_(call, op, values.dtype),
        offset_count_(offsets.size) {}

  void run(const Code& results) {
    const Port out = call_.sink(results, {op_.dtype}, offset_count_ - 1);
    const Capabilities& device = call_.device().capabilities();
    const Faults faults(call_, "the offset {} does not lie between the one before it and the {} values");
    const int stretch = stretch_size(op_.dtype, line_settings().segment_bytes, call_.is_heavy());
    const int threads = device.prefers_tiles ? MarkedTile::fitting_threads(op_.dtype, stretch, device) : 1;
    const int64_t steps = call_.size() + offset_count_;
    const int64_t tile_size = device.prefers_tiles
                                  ? threads * stretch
                                  : std::min(settings().stretch(steps, call_.is_heavy()), 4 * settings().chunk);
    const int64_t tiles = divide_up(steps, tile_size);

    // A head is what comes before a tile's first offset, and a tail what comes after its last.
    const Buffer cut_memory((tiles + 1) * int64.size(), call_.device());
    const Buffer head_memory(tiles * op_.dtype.size(), call_.device());
    const Array tail_array = empty(tiles, op_.dtype, call_.device()), start_array = empty(tiles, bool_, call_.device());
    const auto cuts = call_.scratch(cut_memory, int64, tiles + 1, "cuts");
    const auto heads = call_.scratch(head_memory, op_.dtype, tiles, "heads");
    const auto tails = call_.scratch(stored(tail_array.code())->storage->buffer, op_.dtype, tiles, "tails");
    const auto starts = call_.scratch(stored(start_array.code())->storage->buffer, bool_, tiles, "starts");
    const auto size = call_.integer(tile_size);
    call_.mix(stretch << 1 | device.prefers_tiles);

    call_.launch({"cut_path", divide_up(tiles + 1, threads), threads},
                 [&] { if_(index() < cuts().size(), [&] { cuts()[index()] = offsets_before(index() * size()); }); });

    call_.launch({"reduce_segments", tiles, threads}, [&] {
      const Value number = group_index();
      const PathTile tile = tile_at(number * size(), size(), cuts()[number], cuts()[number + 1]);
      const Fold fold = device.prefers_tiles ? fold_in_local_memory(tile, stretch) : fold_in_place(tile);
      for_(Loop::rolled, tile.first_offset + local_index(), tile.end_offset + 1, group_size(), [&](Value k) {
        Var begin = cast(0, int32), end = tile.count;
        if_(k > tile.first_offset, [&] { begin = place_of(k - 1, tile); });
        if_(k < tile.end_offset, [&] {
          check_offset(k, faults);
          end = place_of(k, tile);
        });
        const Value total = fold(begin, end);
        if_(k == tile.end_offset,
            [&] {
              tails()[number] = total;
              starts()[number] = k > tile.first_offset;
            })
            .elif_([&] { return k == tile.first_offset; }, [&] { heads()[number] = total; })
            .else_([&] { out.at(k - 1, {total}); });
      });
    });
    if (tiles == 1) return;

    run_scan({.label = call_.label(),
              .values = *tail_array.code(),
              .op = operator_,
              .output = *tail_array.code(),
              .segment_starts = start_array.code().get(),
              .is_sequential = !device.prefers_tiles});
    call_.launch({"finish_segments", divide_up(tiles, threads), threads}, [&] {
      if_(index() >= starts().size(), [] { return_(); });
      const Value first_offset = cuts()[index()];
      if_(starts()[index()] & (first_offset > 0),
          [&] { out.at(first_offset - 1, {op_(tails()[index() - 1], heads()[index()])}); });
    });
  }

 private:
  Value offset(const Value& k) const { return minimum(maximum(cast(offsets_.at(k), int64), 0), call_.count()); }
  Value place_of(const Value& k, const PathTile& tile) const {
    return cast(minimum(maximum(offset(k) - tile.first_value, 0), tile.count), int32);
  }

  void check_offset(const Value& k, const Faults& faults) const {
    const Value given = offsets_.at(k);
    if_((!is_below(given, call_.count() + 1)) | (offset(k) < offset(maximum(k - 1, 0))),
        [&] { faults.report(given, call_.count()); });
  }

  /// The number of offsets among the path's first steps. Even for bad offsets, it never falls as the steps grow.
  Value offsets_before(const Value& steps) const {
    Var low = cast(0, int64), high = call_.count(offsets_.space);
    while_([&] { return low < high; },
           [&] {
             const Value middle = (low + high) >> 1;
             if_(offset(middle) + middle < steps, [&] { low = middle + 1; }).else_([&] { high = middle; });
           });
    return low;
  }

  PathTile tile_at(const Value& step, const Value& size, const Value& first_offset, const Value& end_offset) const {
    const Value first = minimum(maximum(step - first_offset, 0), call_.count());
    const Value count = minimum(maximum(size - (end_offset - first_offset), 0), call_.count() - first);
    return {first_offset, end_offset, first, cast(count, int32)};
  }

  Fold fold_in_place(const PathTile& tile) const {
    return [this, tile](const Value& begin, const Value& end) {
      const Value first = tile.first_value + begin;
      const auto read = [&](const Value& k) { return in_.at(first + k); };
      return fold_row(cast(maximum(end - begin, 0), int64), read, op_, call_.is_heavy());
    };
  }

  Fold fold_in_local_memory(const PathTile& tile, int stretch) const {
    const auto read = [&](const Value& place) { return in_.at(tile.first_value + place); };
    const auto mark_offsets = [&](const MarkedTile::Mark& mark) {
      for_(Loop::rolled, tile.first_offset + local_index(), tile.end_offset, group_size(),
           [&](Value k) { mark(place_of(k, tile)); });
    };
    return MarkedTile(op_, stretch, tile.count, read, mark_offsets);
  }

  Call& call_;
  Port in_, offsets_;
  const Operator& operator_;
  BoundOperator op_;
  int64_t offset_count_;
};

/// Gives the results to `sink`, or else returns them.
Array reduce_segments(const Code& values, const Operator& op, const Code& offsets, const Sink* sink) {
  if (!offsets.dtype.is_integer()) {
    fail<TypeError>("segmented_reduce: the offsets are {}; they must be integers", offsets.dtype);
  }
  if (offsets.shape.size() != 1 || offsets.size == 0) {
    fail<ValueError>(
        "segmented_reduce: the offsets have the shape {}; they need one axis, with one more element than "
        "there are segments",
        offsets.shape);
  }
  Call call("segmented_reduce", values.shape);
  SegmentedReduction reduction(call, values, op, offsets);
  Array results = sink == nullptr ? empty(offsets.size - 1, values.dtype, call.device()) : Array();
  reduction.run(sink == nullptr ? *results.code() : *sink->code());
  return results;
}

}  // namespace
}  // namespace detail

Array segmented_reduce(Source values, Source offsets, const Operator& op) {
  return detail::reduce_segments(*std::move(values).code(), op, *std::move(offsets).code(), nullptr);
}

void segmented_reduce(Source values, Source offsets, const Operator& op, const Sink& results) {
  detail::reduce_segments(*detail::BoundOperator::widened(std::move(values), op, results), op,
                          *std::move(offsets).code(), &results);
}

}  // namespace treadle
