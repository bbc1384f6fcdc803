// The two schedules of a sum over pairs. A group owns a tile of the targets of one box, so nothing is added atomically.
// Both add sources up in stretches, which keeps the rounding of long sums small.

#include "fmm/pairs.hpp"

#include "core/layout.hpp"
#include "fmm/pair_code.hpp"
#include "fmm/settings.hpp"

namespace treadle::detail::multipole {
namespace {

using PairBox = PairCode::Box;

/// `count` elements of a fixed array or of local memory, `pitch` apart.
template <class Memory>
Values read_spaced(const Memory& memory, const Value& first, int count, int pitch) {
  Values values;
  for (int k = 0; k < count; ++k) values.push_back(memory[first + k * pitch]);
  return values;
}

template <class Memory>
void write_spaced(const Memory& memory, const Value& first, const Values& values, int pitch) {
  for (int k = 0; k < std::ssize(values); ++k) memory[first + k * pitch] = values[k];
}

/// Each work-item has one target, and the group passes the sources through local memory.
void sum_tile(const PairCode& code, const View& staged, const Value& row, const PairBox& to, const Value& first,
              int step) {
  const int tile = group_size(), sum_count = code.sum_count(),
            pitch = static_cast<int>(round_up(code.source_width(), 2));
  const Value i = first + local_index();
  const Values own = code.target(to, minimum(i, to.count - 1));
  const Var totals(DType::array(code.real, sum_count));
  code.for_each_source_box(row, [&](const PairBox& from) {
    const Values target = code.as_seen_from(from, own);
    for_(Loop::rolled, 0, from.count, tile, [&](Value begin) {
      const Values loaded = code.source(from, begin + local_index(), to);
      barrier();
      write_spaced(staged, local_index() * pitch, loaded, 1);
      barrier();
      const Var stretch(totals.dtype());
      for_(Loop::rolled, 0, minimum(from.count - begin, tile), step, [&](Value j) {
        Values sums = read_spaced(stretch, 0, sum_count, 1);
        for (int k = 0; k < step; ++k)
          sums = code.add(sums, target, read_spaced(staged, (j + k) * pitch, code.source_width(), 1), to, from);
        write_spaced(stretch, 0, sums, 1);
      });
      for (int k = 0; k < sum_count; ++k) totals[k] += stretch[k];
    });
  });
  if_(i < to.count, [&] { code.write(row, to, i, read_spaced(totals, 0, sum_count, 1)); });
}

/// One thread keeps the targets in its cache, and runs SIMD lanes across them for a few sources at a time.
void sum_chunk(const PairCode& code, int tile, int lanes, const Value& row, const PairBox& to, const Value& first,
               int step) {
  constexpr int stretch_length = 512;
  const int axes = code.dimensions(), sum_count = code.sum_count();
  const auto rows_of = [&](int count) { return Var::uninitialized(DType::array(code.real, count * tile)); };
  const Var targets = rows_of(axes), stretch = rows_of(sum_count), totals = rows_of(sum_count);
  const Value count = minimum(to.count - first, tile), padded = (count + (lanes - 1)) & -lanes;
  const auto for_each_target = [&](const LoopBody& body) { for_(cast(padded, int64), body); };
  const Values zeros(sum_count, cast(0, code.real));
  for_each_target([&](Value i) {
    write_spaced(targets, i, code.target(to, first + minimum(i, count - 1)), tile);
    write_spaced(stretch, i, zeros, tile);
    write_spaced(totals, i, zeros, tile);
  });
  Var taken = 0;
  code.for_each_source_box(row, [&](const PairBox& from) {
    for_(Loop::rolled, 0, from.count, step, [&](Value j) {
      std::vector<Values> sources;
      for (int k = 0; k < step; ++k) sources.push_back(code.source(from, j + k, to));
      for_each_target([&](Value i) {
        const Values target = code.as_seen_from(from, read_spaced(targets, i, axes, tile));
        Values sums = read_spaced(stretch, i, sum_count, tile);
        for (const Values& source : sources) sums = code.add(sums, target, source, to, from);
        write_spaced(stretch, i, sums, tile);
      });
      taken = (taken + step) & (stretch_length - 1);
      if_(taken == 0, [&] {
        for_each_target([&](Value i) {
          for (int k = 0; k < sum_count; ++k) totals[i + k * tile] += stretch[i + k * tile];
          write_spaced(stretch, i, zeros, tile);
        });
      });
    });
  });
  for_(Loop::rolled, count, [&](Value i) {
    Values sums;
    for (int k = 0; k < sum_count; ++k) sums.push_back(totals[i + k * tile] + stretch[i + k * tile]);
    code.write(row, to, first + i, sums);
  });
}

}  // namespace

void add_pairs(const PairSum& sum) {
  if (sum.boxes.size() == 0 || sum.lists.lists.size() == 0) return;
  Call call("pairs", {});
  const PairCode code(call, sum);
  const Capabilities& device = call.device().capabilities();
  const MultipoleSettings& tuning = multipole_settings();
  const int tile = device.prefers_tiles ? std::max(tuning.tiled_targets, device.subgroup_size) : tuning.chunked_targets;
  const int step = code.is_light() ? tuning.unrolled_sources : 1;
  call.mix(tile * 64 + step);

  // The groups of a box take turns at its tiles, so one that is larger than usual just takes longer.
  const int64_t turns = std::max<int64_t>(divide_up(sum.targets.usual_count, tile), 1);
  const auto groups_per_row = call.integer(turns);
  call.launch({"pairs", sum.boxes.size() * turns, device.prefers_tiles ? tile : 1}, [&] {
    const Value row = group_index() / groups_per_row(), turn = group_index() - row * groups_per_row();
    const PairBox to = code.target_box(row);
    for_(Loop::rolled, turn * tile, to.count, groups_per_row() * tile, [&](Value first) {
      if (!device.prefers_tiles) {
        const auto lanes = static_cast<int>(device.simd_bytes / code.real.size());
        return sum_chunk(code, tile, lanes, row, to, cast(first, int32), step);
      }
      const View staged = local_array(tile * round_up(code.source_width(), 2) / 4, DType::vector(code.real, 4));
      sum_tile(code, staged.reinterpret(code.real), row, to, cast(first, int32), step);
    });
  });
}

}  // namespace treadle::detail::multipole
