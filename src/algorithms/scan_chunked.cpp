// The scan for CPUs. A thread totals a chunk, learns the total of those before it, and scans the chunk from its cache.

#include "algorithms/chunk.hpp"
#include "algorithms/scan_job.hpp"
#include "algorithms/signals.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Scans at least one item in order. `before` means nothing if `begin` is 0.
void scan_stretch(const ScanJob& job, const Value& begin, const Value& end, const Value& before, int block) {
  const Value head = job.read(begin);
  Var running = where(begin == 0, head, job(before.dtype() ? before : head, head));
  job.write(begin, running, before.dtype() ? before : head);
  // The items of a block are combined among themselves first, so that the next block waits for one operation only.
  const auto scan_blocks = [&](const Value& from, const Value& to, int size) {
    for_(from, to, size, [&](Value first) {
      const Value carry = running;
      Value within, previous = carry;
      for (int k = 0; k < size; ++k) {
        within = k == 0 ? job.read(first) : job(within, job.read(first + k));
        const Value item = job(carry, within);
        job.write(first + k, item, previous);
        previous = item;
      }
      running = previous;
    });
  };
  const Value blocks_end = end - (end - begin - 1) % block;
  scan_blocks(begin + 1, blocks_end, block);
  if (block > 1) scan_blocks(blocks_end, end, 1);
}

}  // namespace

void scan_sequentially(const ScanJob& job) {
  job.call.launch({"scan", 1}, [&] { scan_stretch(job, cast(0, int64), job.call.count(), {}, 1); });
}

void scan_chunked(const ScanJob& job) {
  Call& call = job.call;
  if (!has_signals(call.device().capabilities())) return scan_sequentially(job);
  const int64_t chunk_size = call.is_heavy() ? 4 * settings().heavy_chunk : settings().chunk;
  const int64_t chunks = divide_up(call.size(), chunk_size);
  const Signals signals(call, chunks, job.dtype);
  const auto chunk = call.integer(chunk_size);

  call.launch({"scan", chunks}, [&] {
    const Signals::Ticket ticket = signals.take_ticket();
    const Value begin = ticket.tile * chunk(), end = minimum(begin + chunk(), call.count());
    const Value total = fold_chunk(
        begin, end, [&](const Value& i) { return job.read(i); }, job.dtype, job, job.is_commutative(), call.is_heavy());
    const Value before = signals.look_back(ticket, total, job);
    if (job.wants_only_total()) if_(end < call.count(), [] { return_(); });
    scan_stretch(job, begin, end, before, call.is_heavy() ? 1 : 4);
  });
}

}  // namespace treadle::detail
