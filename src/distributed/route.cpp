#include "distributed/route.hpp"

#include <bit>
#include <numeric>

#include "array/stored.hpp"
#include "core/environment.hpp"
#include "core/layout.hpp"
#include "distributed/settings.hpp"
#include "particles/sets/rows.hpp"
#include "runtime/backends/cuda/interop.hpp"
#include "runtime/block.hpp"
#include "runtime/launch.hpp"

#include "treadle/array/elementwise.hpp"
#include "treadle/array/manipulation.hpp"
#include "treadle/runtime/queue.hpp"

namespace treadle::detail {
namespace {

int64_t row_bytes(const Array& array) {
  Shape row = array.shape();
  row[0] = 1;
  return element_count(row) * array.dtype().size();
}

/// One end of an exchange: an array's memory, and the bytes in it for each rank.
struct Terminal {
  Terminal(const Array& array, const Stretches& rows) : memory(stored(array.code())), buffer(memory->storage->buffer) {
    const int64_t size = row_bytes(array);
    for (const Stretch& part : rows) parts.push_back({memory->offset + part.first * size, part.count * size});
  }

  /// What is left for each other rank after `done` bytes, up to `most`, at its place in the buffer.
  std::vector<std::pair<int, Stretch>> pieces(int rank, int64_t done, int64_t most) const {
    std::vector<std::pair<int, Stretch>> pieces;
    const auto size = static_cast<int>(parts.size());
    // Each rank starts with its neighbour, so that they do not all address rank 0 at once.
    for (int step = 1; step < size; ++step) {
      const int peer = (rank + step) % size;
      const auto [first, count] = parts[peer];
      if (count > done) pieces.push_back({peer, {first + done, std::min(most, count - done)}});
    }
    return pieces;
  }

  StoredPointer memory;
  Buffer& buffer;
  Stretches parts;
};

/// Messages go in rounds of bounded size, which keeps their lengths within an int, and the staging memory small.
class Exchange {
 public:
  Exchange(Link& link, Terminal from, Terminal to)
      : link_(link), from_(std::move(from)), to_(std::move(to)), device_(from_.buffer.device()) {
    const DistributedSettings& tuning = distributed_settings();
    piece_ = std::max(tuning.round_bytes / std::max(link.size - 1, 1), tuning.least_message_bytes);
    is_direct_ = reaches_device();
    if (!is_direct_) reserve_staging();

    to_.memory->storage->evaluate_readers();
    const Stretch own = from_.parts[link.rank];
    if (own.count > 0) to_.buffer.copy_from(from_.buffer, own.count, own.first, to_.parts[link.rank].first);
    const Queue queue = Queue::current(device_);
    if (Block* block = from_.buffer.block()) block->acquire(queue.state(), false);
    if (Block* block = to_.buffer.block()) block->acquire(queue.state(), true);
    queue.synchronize();
  }

  /// Other ranks wait for every round, so an error of the device is held until the last.
  void run() {
    for (int64_t done = 0;; done += piece_) {
      const auto sent = from_.pieces(link_.rank, done, piece_), received = to_.pieces(link_.rank, done, piece_);
      if (sent.empty() && received.empty()) break;
      auto* staged = static_cast<char*>(link_.staging.get());
      const std::vector<Message> outgoing = messages(from_, sent, staged), incoming = messages(to_, received, staged);
      for (size_t k = 0; k < sent.size(); ++k) {
        link_.bytes_sent += outgoing[k].bytes;
        stage([&] { from_.buffer.read(outgoing[k].data, outgoing[k].bytes, sent[k].second.first); });
      }
      with_driver_context(device_, [&] { link_.exchange(outgoing, incoming); });
      for (size_t k = 0; k < received.size(); ++k)
        stage([&] { to_.buffer.write(incoming[k].data, incoming[k].bytes, received[k].second.first); });
    }
    if (error_) std::rethrow_exception(error_);
  }

 private:
  bool reaches_device() const {
    const Dialect dialect = dialect_of(device_);
    if (dialect == Dialect::cpu || is_opencl(dialect)) return dialect == Dialect::cpu;
    return environment_integer("TREADLE_MPI_GPU", 0).value_or(link_.takes_gpu_memory) != 0;
  }

  void reserve_staging() {
    int64_t bytes = 0;
    for (const Terminal* side : {&from_, &to_}) {
      for (const auto& piece : side->pieces(link_.rank, 0, piece_)) bytes += piece.second.count;
    }
    if (bytes <= link_.staging_bytes) return;
    bytes = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(bytes)));
    link_.staging = allocate_staging(device_, bytes);
    link_.staging_bytes = bytes;
  }

  std::vector<Message> messages(const Terminal& side, std::span<const std::pair<int, Stretch>> pieces,
                                char*& staged) const {
    std::vector<Message> list;
    for (const auto& [peer, bytes] : pieces) {
      char* data = is_direct_ ? static_cast<char*>(side.buffer.native_handle()) + bytes.first
                              : std::exchange(staged, staged + bytes.count);
      list.push_back({peer, data, bytes.count});
    }
    return list;
  }

  void stage(const std::function<void()>& transfer) {
    try {
      if (!is_direct_ && !error_) transfer();
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  Link& link_;
  Terminal from_, to_;
  Device device_;
  int64_t piece_;
  bool is_direct_;
  std::exception_ptr error_;
};

/// The part of `block` that lies in `other`, counted from the start of `block`.
Stretch overlap(const Stretch& block, const Stretch& other) {
  const int64_t first = std::max(block.first, other.first), end = std::min(block.end(), other.end());
  return first < end ? Stretch{first - block.first, end - first} : Stretch();
}

}  // namespace

DistributedSettings& distributed_settings() {
  static DistributedSettings settings;
  return settings;
}

Stretches end_to_end(std::span<const int64_t> counts) {
  Stretches blocks;
  for (const int64_t count : counts) blocks.push_back({blocks.empty() ? 0 : blocks.back().end(), count});
  return blocks;
}

Stretches even_blocks(int64_t total, int ranks) {
  std::vector<int64_t> counts(ranks, total / ranks);
  std::fill_n(counts.begin(), total % ranks, total / ranks + 1);
  return end_to_end(counts);
}

bool is_lopsided(std::span<const int64_t> counts) {
  const int64_t share = divide_up(std::reduce(counts.begin(), counts.end()), std::ssize(counts));
  return std::ranges::max(counts) > share + share / 2;
}

Routing Routing::of_counts(Collective& call, std::span<const int64_t> counts) {
  std::vector<int64_t> outgoing(counts.begin(), counts.end()), incoming = outgoing;
  std::vector<Message> sent, received;
  for (int peer = 0; peer < call.size; ++peer) {
    if (peer == call.rank) continue;
    sent.push_back({peer, &outgoing[peer], sizeof(int64_t)});
    received.push_back({peer, &incoming[peer], sizeof(int64_t)});
  }
  call.numbers(0, "counts to send");
  call.link.exchange(sent, received);
  return {end_to_end(outgoing), end_to_end(incoming)};
}

Routing Routing::between(const Stretches& before, const Stretches& after, int rank) {
  Routing route;
  for (size_t peer = 0; peer < before.size(); ++peer) {
    route.sent.push_back(overlap(before[rank], after[peer]));
    route.received.push_back(overlap(after[rank], before[peer]));
  }
  return route;
}

void Routing::deliver(Collective& call, const Array& from, const Array& to) const {
  Exchange exchange(call.link, {from, sent}, {to, received});
  call.numbers(0, fmt::format("rows of {} bytes to send", row_bytes(from)));
  exchange.run();
}

Array Routing::deliver(Collective& call, const Array& from) const {
  Array to = empty_rows(arrivals(), from);
  deliver(call, from, to);
  return to;
}

int64_t Routing::arrivals() const {
  int64_t total = 0;
  for (const Stretch& part : received) total += part.count;
  return total;
}

Array dense(const Source& values) {
  if (values.code()->form == Code::Form::stored) return ascontiguousarray(Array(values.code()));
  return ascontiguousarray(evaluate(values));
}

Array empty_rows(int64_t count, const Array& like) {
  Shape shape = like.shape();
  shape[0] = count;
  return empty(shape, like.dtype(), like.device());
}

void copy_rows(std::string_view label, const Array& to, const Array& from, const Array& indices) {
  const RowMove move{to, from};
  if (to.size() > 0) move_rows(label, {&move, 1}, indices);
}

Array rows_at(std::string_view label, const Array& from, const Array& indices) {
  Array to = empty_rows(indices.size(), from);
  copy_rows(label, to, from, indices);
  return to;
}

}  // namespace treadle::detail
