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
  /// `before` means nothing if the walk starts where a line does.
  Walk(const ScanJob& job, const Value& before) : job_(job), running_(before) {}

  void start(const Value& flat) {
    const Value item = job_.read(flat);
    job_.write(job_.call.index(flat), item, item, true);
    running_ = item;
  }

  /// The items of a run are combined among themselves first, so that the next run waits for one operation only.
  void advance(const Value& begin, const Value& end, const Operand& step, int run) {
    for_(Loop::rolled, begin, end, step, [&](Value first) {
      const Value carry = running_;
      Value within, previous = carry;
      for (int k = 0; k < run; ++k) {
        within = k == 0 ? job_.read(first) : job_(within, job_.read(first + k));
        const Value item = job_(carry, within);
        job_.write(job_.call.index(first + k), item, previous, false);
        previous = item;
      }
      running_ = previous;
    });
  }

  void advance(const Value& begin, const Value& end, int run) { advance(begin, end, run, run); }

  /// The same for any number of items.
  void finish(const Value& begin, const Value& end, int run) {
    const Value runs_end = end - (end - begin) % run;
    advance(begin, runs_end, run);
    if (run > 1) advance(runs_end, end, 1);
  }

  /// The same through rows, the next of which starts at `next_row`.
  void cross_rows(const Value& begin, const Value& end, int run, Var& next_row, const Value& length) {
    Var next = begin;
    while_([&] { return next < end; },
           [&] {
             if_(next == next_row, [&] {
               start(next);
               next += 1, next_row += length;
             });
             const Value stop = minimum(next_row, end);
             finish(next, stop, run);
             next = stop;
           });
  }

 private:
  const ScanJob& job_;
  Var running_;
};

}  // namespace

void scan_sequentially(const ScanJob& job) {
  const auto inner = job.call.integer(job.lines.inner), span = job.call.integer(job.lines.length * job.lines.inner);
  job.call.launch({"scan", 1}, [&] {
    Walk walk(job, Var(job.dtype));
    for_(0, job.call.count(), span(), [&](Value block) {
      for_(block, block + inner(), [&](Value first) {
        walk.start(first);
        walk.advance(first + inner(), first + span(), inner(), 1);
      });
    });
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
  const Signals signals(call, chunks, job.carry_type());
  // Threads tend to take chunks in turn, so this is how far ahead a thread's next chunk probably lies.
  const auto chunk = call.integer(chunk_size), ahead = call.integer(device.compute_units * usual_size);
  const auto length = call.integer(job.lines.length);
  call.want_streaming();

  call.launch({"scan", chunks}, [&] {
    const Signals::Ticket ticket = signals.take_ticket();
    const Value begin = ticket.tile * chunk(), end = minimum(begin + chunk(), call.count());
    // Nothing waits for the last chunk's total, so its first value can stand in.
    const Value totalled_end = where(end < call.count(), end, begin + 1);
    const auto read = [&](const Value& i) { return job.read(i); };
    const Value last_row = totalled_end - 1 - (totalled_end - 1) % length();
    const Value total = fold_chunk(job.has_rows() ? maximum(begin, last_row) : begin, totalled_end, read, job.dtype,
                                   job, job.is_commutative(), call.is_heavy());
    Walk walk(job, job.carried(signals.look_back(ticket, job.carry(total, last_row >= begin), job.join())));
    if (job.wants_only_total()) if_(end < call.count(), [] { return_(); });

    const int run = call.is_heavy() ? 1 : 4;
    Var next = begin, next_row = begin + (length() - begin % length()) % length();
    if (!job.has_rows()) {
      if_(begin == 0, [&] {
        next = minimum(end, 64);
        walk.start(begin);
        walk.advance(1, next, 1);
      });
    }
    next = call.stream_blocks(next, end, [&](const Value& first, const Value& last) {
      call.prefetch_inputs(first + ahead(), last - first, 0, 1, 64);
      job.has_rows() ? walk.cross_rows(first, last, run, next_row, length()) : walk.advance(first, last, run);
    });
    job.has_rows() ? walk.cross_rows(next, end, run, next_row, length()) : walk.finish(next, end, run);
  });
}

}  // namespace treadle::detail
