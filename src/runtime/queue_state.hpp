#pragma once

#include <atomic>
#include <memory>

#include "runtime/arena.hpp"
#include "runtime/backend.hpp"
#include "runtime/fault_log.hpp"
#include "runtime/fork_safe_mutex.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle::detail {

/// What a Queue refers to. It is never destroyed: when its last handle dies, it finishes its work and serves the next
/// new Queue. So blocks may point to it, and no destructor has to wait.
class QueueState {
 public:
  QueueState(DeviceState& device, std::unique_ptr<Stream> stream) : device(device), stream(std::move(stream)) {}

  /// Runs `action` on the stream, for the calls that may report a failed kernel.
  template <class Action>
  void run(const Action& action) {
    try {
      action(*stream);
    } catch (...) {
      drop_signal_memory();
      throw;
    }
  }

  /// Runs an action that waits for the stream, unless a kernel has found a fault in its data.
  template <class Action>
  void synchronize(const Action& action) {
    run([&](Stream& stream) {
      faults.raise(stream);
      action(stream);
      if (has_output.load(std::memory_order_relaxed)) flush_output();
    });
  }

  /// See detail::signal_memory. This must be the thread's current queue for its device.
  std::shared_ptr<const Buffer> signal_memory(int64_t bytes, int64_t uses);
  void drop_signal_memory();
  /// For a forked child, in which another thread's kernel may have stopped halfway. It takes no lock.
  void distrust_signal_memory() { signal_uses_ = most_signal_uses; }

  /// Puts its work on another library's stream until it retires.
  void borrow_stream(void* other, std::shared_ptr<const void> owner);
  /// Called when its last handle dies.
  void retire() noexcept;

  DeviceState& device;
  const std::unique_ptr<Stream> stream;
  FaultLog faults;
  Arena arena;
  /// Whether a kernel may have printed since the last synchronisation.
  std::atomic<bool> has_output = false;
  /// Whether no handle refers to it.
  std::atomic<bool> is_spare = false;

 private:
  static constexpr int64_t most_signal_uses = int64_t{1} << 28;

  void flush_output();
  void replace_signal_memory(std::shared_ptr<const Buffer> buffer);

  ForkSafeMutex signal_mutex_;
  std::shared_ptr<const Buffer> signals_;
  int64_t signal_uses_ = 0;
  /// Set while the stream is borrowed.
  std::optional<std::shared_ptr<const void>> stream_owner_;
};

/// Queue::current without the handle. Throws DeviceError if a fork has made the device unusable.
QueueState& current_queue(DeviceState& device);

}  // namespace treadle::detail
