#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/backend.hpp"
#include "treadle/core/detail/small_vector.hpp"

namespace treadle::detail {

class QueueState;

/// One allocation of a backend, and the queues that may still be working on it. That record survives a stay in the
/// pool, which is what makes reuse safe.
struct Block {
  Block(DeviceState& device, int64_t capacity) : device(device), capacity(capacity) {}

  /// Orders the next work on `queue` after all work on other queues that conflicts with it.
  void acquire(QueueState& queue, bool is_written) {
    if (owner.load(std::memory_order_acquire) != &queue) acquire_from_others(queue, is_written);
  }
  /// Called once that work is enqueued. If another thread's queue has taken the block meanwhile, to work on another
  /// part of it, then only this makes later users wait for both.
  void confirm(QueueState& queue, bool is_written) { acquire(queue, is_written); }
  /// Blocks until no work on the memory is in flight.
  void wait_until_idle();
  /// Notes that another library may have work in flight on the memory, on any stream. The next use waits for it.
  void expect_outside_work();
  /// The queues that may be at work on the memory.
  SmallVector<QueueState*, 4> users() const;

  /// The only queue at work on the memory. Null while it is new, or is being read by several.
  std::atomic<QueueState*> owner = nullptr;
  /// Null for a stand-in, which only a recording may use.
  void* memory = nullptr;
  DeviceState& device;
  int64_t capacity;
  /// The Buffers that own it. There are several only if a recording keeps it.
  std::atomic<int> holders = 1;
  /// The pool's clock when the block was last freed.
  int64_t freed_at = 0;
  /// Whether it is a queue's signal memory.
  bool holds_signals = false;

 private:
  void acquire_from_others(QueueState& queue, bool is_written);

  /// The queues that share the memory, all of them ordered after `written_`.
  std::vector<QueueState*> readers_;
  std::shared_ptr<Marker> written_;
  /// While this is set, there is no owner, and `readers_` lists the queues with work in flight.
  bool has_outside_work_ = false;
};

}  // namespace treadle::detail
