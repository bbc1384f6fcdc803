// Selection for CPUs. A thread packs what it keeps of a chunk into its cache, without branches, learns how many items
// came before the chunk, and copies its run out.

#include "algorithms/select/job.hpp"
#include "algorithms/signals.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "lang/compress.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

/// The items that are read in one vectorisable loop, and then packed.
constexpr int block = 64;
constexpr int line_bytes = 64;

/// Copies runs from local memory to a Sink. A large plain array gets whole cache lines by streaming stores.
class RunWriter {
 public:
  RunWriter(const SelectJob& job, const SelectJob::Output& output) : job_(job), output_(output) {
    const Capabilities& device = job.call.device().capabilities();
    const Code& sink = *output.port.code;
    const bool may_stream = device.has_streaming_stores && sink.form == Code::Form::stored && job.stages_values() &&
                            sink.dtype == job.staged_type && line_bytes % sink.dtype.size() == 0 &&
                            static_cast<const Stored&>(sink).is_contiguous;
    job.call.mix(may_stream);
    if (!may_stream) return;
    const int64_t bytes = (job.call.size() + sink.size) * sink.dtype.size();
    array_ = job.call.element_arrays(output.port.space)[0].argument;
    streams_ = job.call.integer(bytes > std::min(device.cache_bytes, settings().largest_cached_bytes), bool_);
    skew_ = job.call.integer(static_cast<const Stored&>(sink).offset / sink.dtype.size());
  }

  void operator()(const Value& first, const Value& count, const View& slots) const {
    const Value stop = cast(SelectJob::fitting(output_, first, count), int64);
    const auto write = [&](Value k) { job_.write(output_, first + k, slots[k]); };
    if (!array_) return for_(stop, write);

    const auto line = static_cast<int>(line_bytes / slots.dtype().size());
    const Value lines_begin = where(streams_(), minimum(-(first + skew_()) & (line - 1), stop), stop);
    const Value lines_end = stop - (stop - lines_begin) % line;
    for_(lines_begin, write);
    for_(Loop::rolled, lines_begin, lines_end, line, [&](Value start) {
      const Var items = Var::uninitialized(DType::array(slots.dtype(), line));
      for_(line, [&](Value k) { items[k] = slots[start + k]; });
      store_streaming(View(array_->address(), {output_.capacity()})[first + start], items);
    });
    for_(Loop::rolled, lines_end, stop, write);
  }

 private:
  const SelectJob& job_;
  const SelectJob::Output& output_;
  /// Set if the Sink may be streamed to. The skew is the position of its first element in aligned memory.
  std::optional<Call::ArrayArgument> array_;
  Call::ScalarArgument streams_{}, skew_{};
};

struct Chunking {
  Chunking(const SelectJob& job, const Capabilities& device) : write_kept(job, job.kept) {
    if (job.rejected) write_rejected.emplace(job, *job.rejected);
    const int64_t bytes = std::min<int64_t>(select_settings().chunk_bytes, device.local_memory_bytes / 4);
    const int64_t most = job.call.is_heavy() ? 8 * settings().heavy_chunk : settings().chunk;
    size = static_cast<int>(std::max<int64_t>(std::min(bytes / job.staged_type.size(), most) / block, 1) * block);
    chunks = divide_up(job.call.size(), size);
    // Threads tend to take chunks in turn, so this is how far ahead a thread's next chunk probably lies.
    ahead = job.call.integer(int64_t{device.compute_units} * size);
    job.call.mix(size);
  }

  RunWriter write_kept;
  std::optional<RunWriter> write_rejected;
  int size;
  int64_t chunks;
  Call::ScalarArgument ahead{};
};

class Chunk {
 public:
  /// Reads and packs the chunk.
  Chunk(const SelectJob& job, const Chunking& chunking, const Value& number)
      : job_(job),
        chunking_(chunking),
        begin_(number * chunking.size),
        end_(minimum(begin_ + chunking.size, job.call.count())),
        kept_slots_(local_array(chunking.size, job.staged_type)) {
    if (job.rejected) rejected_slots_ = local_array(chunking.size, job.staged_type);
    if (job.call.is_heavy()) {
      pack_singly(begin_, end_);
      return;
    }
    const Value first = job.looks_behind() ? maximum(begin_, 1) : begin_, last = end_ - (end_ - first) % block;
    if (job.looks_behind()) pack_singly(begin_, first);
    for_(Loop::rolled, first, last, block, [&](Value start) {
      job.call.prefetch_inputs(start + chunking.ahead(), block, 0, 1, line_bytes);
      pack_block(start);
    });
    pack_singly(last, end_);
  }

  Value kept() const { return cast(kept_, job_.count_type); }

  /// Writes the chunk, given how many items the earlier ones kept.
  void write(const Value& before_chunk) const {
    const Value before = cast(before_chunk, int64);
    chunking_.write_kept(before, kept_, kept_slots_);
    if (chunking_.write_rejected && rejected_slots_) {
      (*chunking_.write_rejected)(begin_ - before, end_ - begin_ - kept_, *rejected_slots_);
    }
    if_(end_ == job_.call.count(), [&] { job_.write_count(before + kept_); });
  }

 private:
  /// Each item goes to the next free slot, which it holds only if it belongs there.
  void pack_singly(const Value& first, const Value& last) {
    for_(Loop::rolled, first, last, [&](Value flat) {
      const SelectJob::Item item = job_.read(job_.call.index(flat));
      kept_slots_[kept_] = item.staged;
      if (rejected_slots_) (*rejected_slots_)[flat - begin_ - kept_] = item.staged;
      kept_ += item.is_kept;
    });
  }

  void pack_block(const Value& first) {
    const Var items = Var::uninitialized(DType::array(job_.staged_type, block));
    const Var flags = Var::uninitialized(DType::array(uint8, block));
    for_(block, [&](Value k) {
      const SelectJob::Item item = job_.read(job_.call.index(first + k), false);
      items[k] = item.staged;
      flags[k] = item.is_kept;
    });
    if (rejected_slots_) {
      const Var others = Var::uninitialized(flags.dtype());
      for_(block, [&](Value k) { others[k] = flags[k] ^ 1; });
      compress((*rejected_slots_)[first - begin_ - kept_], items, others);
    }
    kept_ += compress(kept_slots_[kept_], items, flags);
  }

  const SelectJob& job_;
  const Chunking& chunking_;
  Value begin_, end_;
  View kept_slots_;
  std::optional<View> rejected_slots_;
  Var kept_{int64};
};

}  // namespace

void select_chunked(const SelectJob& job) {
  Call& call = job.call;
  const Capabilities& device = call.device().capabilities();
  const Chunking chunking(job, device);
  if (has_signals(device)) {
    const Signals signals(call, chunking.chunks, job.count_type);
    return call.launch({"select", chunking.chunks}, [&] {
      const Signals::Ticket ticket = signals.take_ticket();
      const Chunk chunk(job, chunking, ticket.tile);
      chunk.write(signals.count_before(ticket, chunk.kept()));
    });
  }
  const SelectJob::TileCounts counts(call, chunking.chunks);
  call.launch({"select_counts", chunking.chunks}, [&] { counts.own() = Chunk(job, chunking, group_index()).kept(); });
  counts.accumulate();
  call.launch({"select_chunks", chunking.chunks}, [&] { Chunk(job, chunking, group_index()).write(counts.own()); });
}

}  // namespace treadle::detail
