// The scan for CPUs. A thread totals a chunk, learns the total of those before it, and scans the chunk from its cache.

#include "algorithms/chunk.hpp"
#include "algorithms/scan_job.hpp"
#include "algorithms/signals.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// Scans and writes items in order.
class Walk {
 public:
  /// `before` means nothing if the walk starts at index 0.
  Walk(const ScanJob& job, const Value& before) : job_(job), running_(before) {}

  void start() {
    const Value zero = cast(0, int64), item = job_.read(zero);
    job_.write(zero, item, item);
    running_ = item;
  }

  /// The items of a run are combined among themselves first, so that the next run waits for one operation only.
  void advance(const Value& begin, const Value& end, int run) {
    for_(Loop::rolled, begin, end, run, [&](Value first) {
      const Value carry = running_;
      Value within, previous = carry;
      for (int k = 0; k < run; ++k) {
        within = k == 0 ? job_.read(first) : job_(within, job_.read(first + k));
        const Value item = job_(carry, within);
        job_.write(first + k, item, previous);
        previous = item;
      }
      running_ = previous;
    });
  }

 private:
  const ScanJob& job_;
  Var running_;
};

}  // namespace

void scan_sequentially(const ScanJob& job) {
  job.call.launch({"scan", 1}, [&] {
    Walk walk(job, Var(job.dtype));
    walk.start();
    walk.advance(1, job.call.count(), 1);
  });
}

void scan_chunked(const ScanJob& job) {
  Call& call = job.call;
  const Capabilities& device = call.device().capabilities();
  if (!has_signals(device)) return scan_sequentially(job);
  const int64_t usual_size = call.is_heavy() ? 8 * settings().heavy_chunk : settings().chunk;
  // A lone thread needs no totals, unless leaving them out would change the rounding.
  const int64_t chunk_size = device.compute_units == 1 && !is_inexact(job.dtype) ? call.size() : usual_size;
  const int64_t chunks = divide_up(call.size(), chunk_size);
  const Signals signals(call, chunks, job.dtype);
  // Threads tend to take chunks in turn, so this is how far ahead a thread's next chunk probably lies.
  const auto chunk = call.integer(chunk_size), ahead = call.integer(device.compute_units * usual_size);
  call.want_streaming();

  call.launch({"scan", chunks}, [&] {
    const Signals::Ticket ticket = signals.take_ticket();
    const Value begin = ticket.tile * chunk(), end = minimum(begin + chunk(), call.count());
    // Nothing waits for the last chunk's total, so its first value can stand in.
    const Value totalled_end = where(end < call.count(), end, begin + 1);
    const auto read = [&](const Value& i) { return job.read(i); };
    const Value total = fold_chunk(begin, totalled_end, read, job.dtype, job, job.is_commutative(), call.is_heavy());
    Walk walk(job, signals.look_back(ticket, total, job));
    if (job.wants_only_total()) if_(end < call.count(), [] { return_(); });

    const int run = call.is_heavy() ? 1 : 4;
    Var next = begin;
    if_(begin == 0, [&] {
      next = minimum(end, 64);
      walk.start();
      walk.advance(1, next, 1);
    });
    next = call.stream_blocks(next, end, [&](const Value& first, const Value& last) {
      call.prefetch_inputs(first + ahead(), last - first, 0, 1, 64);
      walk.advance(first, last, run);
    });
    const Value runs_end = end - (end - next) % run;
    walk.advance(next, runs_end, run);
    if (run > 1) walk.advance(runs_end, end, 1);
  });
}

}  // namespace treadle::detail
