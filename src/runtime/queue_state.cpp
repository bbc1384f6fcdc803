#include "runtime/queue_state.hpp"

#include <algorithm>

namespace treadle::detail {

std::shared_ptr<const Buffer> QueueState::signal_memory(int64_t bytes) {
  constexpr int64_t most_uses = int64_t{1} << 28;
  int64_t size = 4096;
  {
    const std::lock_guard lock(signal_mutex_);
    if (signals_ && signals_->size() >= bytes && ++signal_uses_ < most_uses) return signals_;
    // Growing by half keeps a run of ever larger calls from clearing a buffer each.
    if (signals_ && signals_->size() < bytes) size = signals_->size() + signals_->size() / 2;
  }
  auto fresh = std::make_shared<Buffer>(std::max(bytes, size), Device(device));
  fresh->zero();
  replace_signal_memory(fresh);
  return fresh;
}

void QueueState::drop_signal_memory() { replace_signal_memory(nullptr); }

// The old buffer leaves with the parameter, after the lock.
void QueueState::replace_signal_memory(std::shared_ptr<const Buffer> buffer) {
  const std::lock_guard lock(signal_mutex_);
  signals_.swap(buffer);
  signal_uses_ = 0;
}

}  // namespace treadle::detail
