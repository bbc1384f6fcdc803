// The scan of columns for CPUs. Each row of a patch is added to a row of running totals, which stays in the cache. If
// that leaves too few patches to share out, columns are cut into pieces, which are totalled first.

#include "algorithms/axes/sweep.hpp"
#include "algorithms/chunk.hpp"
#include "algorithms/scan_job.hpp"

namespace treadle::detail {
namespace {

Cut choose_cut(const ScanJob& job, int64_t room, int threads) {
  const Lines& lines = job.lines;
  const int64_t least_width =
      job.call.is_heavy() ? 1 : std::clamp<int64_t>(line_settings().least_chunked_bytes / job.dtype.size(), 1, room);
  // The width does not affect rounding, so it may follow the number of threads. The pieces must not.
  const int64_t strips =
      std::max(divide_up(lines.inner, room), std::min(divide_up(threads, lines.outer), lines.inner / least_width));
  Cut cut{lines, divide_up(lines.inner, strips)};
  constexpr int64_t enough_patches = 4, most_pieces = 64;
  const bool is_alone = threads == 1 && !is_inexact(job.dtype);
  if (!is_alone && lines.outer * divide_up(lines.inner, least_width) < enough_patches) {
    const int64_t stretches = lines.size() / settings().stretch(lines.size(), job.call.is_heavy());
    cut.split(std::min(stretches / 4, most_pieces), 1);
  }
  return cut;
}

}  // namespace

void scan_columns_chunked(const ScanJob& job) {
  Call& call = job.call;
  const int room = static_cast<int>(std::max<int64_t>(line_settings().chunked_bytes / job.dtype.size(), 1));
  const Cut cut = choose_cut(job, room, call.device().capabilities().compute_units);
  const Patches patches(call, cut);
  const int64_t slots = cut.pieces() > 1 ? job.lines.count() * cut.pieces() : 0;
  const Buffer memory(slots * job.dtype.size(), call.device());
  const auto totals = call.scratch(memory, job.dtype, slots, "totals");
  call.mix(room);

  const ColumnSweep sweep(call, cut, patches);
  const auto for_each_in_first_row = [&](const Patch& patch, const auto& body) {
    call.for_each_index(patch.first, patch.first + patch.width,
                        [&](const Index& index) { body(index, index.flat - patch.first); });
  };
  if (slots > 0) {
    launch_chunked(call, "total_columns", cut, patches, [&](const Patch& patch) {
      const Var running = Var::uninitialized(DType::array(job.dtype, room));
      for_each_in_first_row(patch, [&](const Index& index, const Value& k) { running[k] = job.read(index); });
      sweep(patch, 1, running, [&](const Value& total, const Index& index) { return job(total, job.read(index)); });
      for_(patch.width, [&](Value k) { totals()[patch.slot + k] = running[k]; });
    });
  }
  launch_chunked(call, "scan_columns", cut, patches, [&](const Patch& patch) {
    const Var running = Var::uninitialized(DType::array(job.dtype, room));
    if_(patch.piece == 0, [&] {
      for_each_in_first_row(patch, [&](const Index& index, const Value& k) {
        const Value item = job.read(index);
        job.write(index, item, item, true);
        running[k] = item;
      });
    }).else_([&] {
      for_(Loop::rolled, patch.width, [&](Value k) {
        const Value own = patch.slot + k, first = own - patch.piece * patches.inner();
        Var before = totals()[first];
        for_(first + patches.inner(), own, patches.inner(), [&](Value slot) { before = job(before, totals()[slot]); });
        running[k] = before;
      });
    });
    sweep(patch, patch.piece == 0, running, [&](const Value& previous, const Index& index) {
      Value item = job(previous, job.read(index));
      job.write(index, item, previous, false);
      return item;
    });
  });
}

}  // namespace treadle::detail
