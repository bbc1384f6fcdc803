#include "runtime/queue_state.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "runtime/device_state.hpp"
#include "treadle/core/error.hpp"

namespace treadle::detail {

std::shared_ptr<const Buffer> QueueState::signal_memory(int64_t bytes, int64_t uses) {
  int64_t size = 4096;
  {
    const std::lock_guard lock(signal_mutex_);
    if (signals_ && signals_->size() >= bytes && (signal_uses_ += uses) < most_signal_uses) return signals_;
    // Growing by half keeps a run of ever larger calls from clearing a buffer each.
    if (signals_ && signals_->size() < bytes) size = signals_->size() + signals_->size() / 2;
  }
  auto fresh = std::make_shared<Buffer>(std::max(bytes, size), Device(device));
  fresh->block()->holds_signals = true;
  fresh->zero();
  replace_signal_memory(fresh);
  return fresh;
}

void QueueState::flush_output() {
  has_output = false;
  // A driver passes a kernel's output on only in a blocking wait, which polling is not.
  stream->record()->wait();
  std::fflush(stdout);
}

void QueueState::drop_signal_memory() { replace_signal_memory(nullptr); }

void QueueState::borrow_stream(void* other, std::shared_ptr<const void> owner) {
  stream_owner_ = std::move(owner);
  stream->as_shared()->redirect(other);
}

void QueueState::retire() noexcept {
  const auto owner = std::exchange(stream_owner_, std::nullopt);
  try {
    if (owner && !device.is_lost_to_fork) {
      // Other queues record markers on this one under that lock, and must be done before the stream may go.
      const std::lock_guard lock(device.sharing_mutex);
      stream->as_shared()->redirect(std::nullopt);
    }
  } catch (const Error&) {
    return;  // The device has failed or shut down, so the queue serves nobody again.
  }
  is_spare = true;
}

// The old buffer leaves with the parameter, after the lock.
void QueueState::replace_signal_memory(std::shared_ptr<const Buffer> buffer) {
  const std::lock_guard lock(signal_mutex_);
  signals_.swap(buffer);
  signal_uses_ = 0;
}

}  // namespace treadle::detail
