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

struct Chunking {
  Chunking(const SelectJob& job, const Capabilities& device) {
    const int64_t bytes = std::min<int64_t>(select_settings().chunk_bytes, device.local_memory_bytes / 4);
    const int64_t most = job.call.is_heavy() ? 8 * settings().heavy_chunk : settings().chunk;
    size = static_cast<int>(std::max<int64_t>(std::min(bytes / job.staged_type.size(), most) / block, 1) * block);
    chunks = divide_up(job.call.size(), size);
    // Threads tend to take chunks in turn, so this is how far ahead a thread's next chunk probably lies.
    ahead = job.call.integer(int64_t{device.compute_units} * size);
    job.call.mix(size);
  }

  int size;
  int64_t chunks;
  Call::ScalarArgument ahead{};
};

class Chunk {
 public:
  /// Reads and packs the chunk.
  Chunk(const SelectJob& job, const Chunking& chunking, const Value& number)
      : job_(job),
        begin_(number * chunking.size),
        end_(minimum(begin_ + chunking.size, job.call.count())),
        kept_slots_(local_array(job.staged_type, chunking.size)) {
    if (job.rejected) rejected_slots_ = local_array(job.staged_type, chunking.size);
    if (job.call.is_heavy()) {
      pack_singly(begin_, end_);
      return;
    }
    const Value first = job.looks_behind() ? maximum(begin_, 1) : begin_, last = end_ - (end_ - first) % block;
    if (job.looks_behind()) pack_singly(begin_, first);
    for_(Loop::rolled, first, last, block, [&](Value start) { pack_block(start); });
    pack_singly(last, end_);
  }

  Value kept() const { return cast(kept_, job_.count_type); }

  /// Writes the chunk, given how many items the earlier ones kept.
  void write(const Value& before_chunk) const {
    const Value before = cast(before_chunk, int64);
    write_run(job_.kept, before, kept_, kept_slots_);
    if (job_.rejected && rejected_slots_) {
      write_run(*job_.rejected, begin_ - before, end_ - begin_ - kept_, *rejected_slots_);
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
    job_.call.for_each_index(first, first + block, [&](const Index& index) {
      const SelectJob::Item item = job_.read(index, false);
      items[index.flat - first] = item.staged;
      flags[index.flat - first] = item.is_kept;
    });
    if (rejected_slots_) {
      const Var others = Var::uninitialized(flags.dtype());
      for_(block, [&](Value k) { others[k] = flags[k] ^ 1; });
      compress((*rejected_slots_)[first - begin_ - kept_], items, others);
    }
    kept_ += compress(kept_slots_[kept_], items, flags);
  }

  void write_run(const SelectJob::Output& output, const Value& first, const Value& count, const View& slots) const {
    for_(cast(SelectJob::fitting(output, first, count), int64),
         [&](Value k) { job_.write(output, first + k, slots[k]); });
  }

  const SelectJob& job_;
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
