// The reduction of lines for CPUs. Loops run along the last axis, so that they vectorise and stream through memory.

#include "algorithms/axes/sweep.hpp"
#include "algorithms/chunk.hpp"
#include "algorithms/group.hpp"
#include "algorithms/reduce/lines.hpp"

namespace treadle::detail {
namespace {

struct ChunkedLines {
  /// Whether rows run along a single axis. A step then needs none of the divisions of Call::index.
  bool has_one_axis() const {
    int64_t last_extent = 1;
    for (const int64_t extent : call.space()) last_extent = extent == 1 ? last_extent : extent;
    return last_extent == lines.length;
  }

  Reader stepping_from(const Value& first) const {
    return [this, start = call.index(first)](const Value& step) {
      Index index = start;
      index.flat = start.flat + step;
      if (!index.coordinates.empty()) index.coordinates.back() = start.coordinates.back() + step;
      return in(index);
    };
  }

  /// With the length fixed while tracing, the loop over rows is the one that vectorises.
  void reduce_tiny_rows() const {
    const Port out = bind_totals(1);
    const int length = static_cast<int>(lines.length);
    const int64_t share = divide_up(settings().stretch(lines.size(), call.is_heavy()), length);
    const auto each = call.integer(share), rows = call.integer(lines.outer);
    call.mix(length << 1 | has_one_axis());
    call.launch({"reduce_tiny_rows", divide_up(lines.outer, share)}, [&] {
      const Value first = group_index() * each();
      for_(first, minimum(first + each(), rows()), [&](Value row) {
        const Reader step = stepping_from(row * length);
        std::vector<Value> values;
        for (int k = 0; k < length; ++k) values.push_back(has_one_axis() ? step(k) : in.at(row * length + k));
        out.at(row, {fold_tree(values, op)});
      });
    });
  }

  void reduce_rows() const {
    const Cut cut{lines, 1, call.is_heavy() ? settings().heavy_chunk : settings().chunk};
    const Port out = bind_totals(cut.pieces());
    const ChunkReader reader(call, in);
    call.mix(has_one_axis());
    launch_chunked(call, "reduce_rows", cut, Patches(call, cut), [&](const Patch& patch) {
      const Reader gathered = has_one_axis() ? Reader() : reader(patch.first, patch.first + patch.length);
      const Reader read =
          gathered ? [&](const Value& k) { return gathered(patch.first + k); } : stepping_from(patch.first);
      out.at(patch.slot, {fold_row(patch.length, read, op, call.is_heavy())});
    });
  }

  /// Each row of a patch is added to a row of totals, which stays in the cache.
  void reduce_columns() const {
    const LineSettings& tuning = line_settings();
    const int64_t room = std::max<int64_t>(tuning.chunked_bytes / op.dtype.size(), 1);
    Cut cut{lines, divide_up(lines.inner, divide_up(lines.inner, call.is_heavy() ? std::min<int64_t>(room, 8) : room))};
    // Where the order is free, several narrow rows count as one.
    const bool stacks = op.is_commutative && cut.width == lines.inner && lines.length >= 32;
    const int64_t stacked =
        stacks ? std::clamp<int64_t>(tuning.least_chunked_bytes / op.dtype.size() / cut.width, 1, lines.length / 4) : 1;
    // Short pieces keep rounding errors small, and long ones leave few totals.
    const int64_t steps = settings().stretch(lines.size(), call.is_heavy()) / (stacked * cut.width);
    cut.split(divide_up(lines.length, stacked * std::clamp<int64_t>(steps, 64, 256)), stacked);

    const Port out = bind_totals(cut.pieces());
    const Patches patches(call, cut);
    const ColumnSweep sweep(call, cut, patches, stacked);
    call.mix(room);
    launch_chunked(call, "reduce_columns", cut, patches, [&](const Patch& patch) {
      const Var totals = Var::uninitialized(DType::array(op.dtype, static_cast<int>(room)));
      for_(sweep.stacked() * patch.width, [&](Value k) { totals[k] = op.neutral(); });
      sweep(patch, 0, totals, [&](const Value& total, const Index& index) { return op(total, in(index)); });
      for_(Loop::rolled, 1, sweep.stacked(), [&](Value row) {
        for_(Loop::rolled, patch.width, [&](Value k) { totals[k] = op(totals[k], totals[row * patch.width + k]); });
      });
      for_(patch.width, [&](Value k) { out.at(patch.slot + k, {totals[k]}); });
    });
  }

  Call& call;
  const Port& in;
  const BoundOperator& op;
  const Lines& lines;
  const TotalsBinder& bind_totals;
};

}  // namespace

void reduce_lines_chunked(Call& call, const Port& in, const BoundOperator& op, const Lines& lines,
                          const TotalsBinder& bind_totals) {
  const ChunkedLines schedule{call, in, op, lines, bind_totals};
  if (lines.inner > 1) {
    schedule.reduce_columns();
  } else if (is_tiny(lines)) {
    schedule.reduce_tiny_rows();
  } else {
    schedule.reduce_rows();
  }
}

}  // namespace treadle::detail
